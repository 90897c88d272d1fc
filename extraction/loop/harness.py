"""Take many documents through the loop, within a run's budget, concurrency and rate limit.

Only requests leave the calling thread, so a journal needs no locks, and the limits are exact.
"""

import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from queue import Empty, SimpleQueue
from typing import Protocol

from extraction.language import N_, _
from extraction.loop.conversation import Conversation, Task
from extraction.loop.prompt import Case
from extraction.loop.protocol import Model, Request, Response
from extraction.loop.results import Action, Result
from extraction.loop.settings import Policy
from extraction.loop.steps import Outcome, Step

BUDGET, CANCELLED, FAILING = "budget", "cancelled", "failing"

MAX_FAILURES_IN_A_ROW = 10
_TICK_SECONDS = 1
# The client's time-out is for each read, so a server that trickles is given up on here.
_GRACE_SECONDS = 2
_HALTS = {
    BUDGET: N_("The budget does not cover another request at its full token cap. Raise it."),
    CANCELLED: N_("The run was cancelled."),
    FAILING: N_("Ten documents in a row got nothing but errors from the server."),
}


class Journal(Protocol):
    def write(self, case: Case, step: Step) -> None:
        """Keep the step before returning. One with the same number replaces it."""

    def finish(self, case: Case, outcome: Outcome) -> None: ...

    def should_continue(self) -> bool:
        """Asked at least every second."""
        return True


@dataclass(frozen=True)
class Halt:
    """Why a run stopped early: a `Result` that pauses, or one of this module's reasons."""

    reason: str
    # The server's own words.
    detail: str = ""

    def __str__(self) -> str:
        why = _(_HALTS[self.reason]) if self.reason in _HALTS else Result(self.reason).sentence
        return f"{why} ({self.detail})" if self.detail else why


@dataclass
class Spent:
    """What a run has used of its limits, in this process or an earlier one."""

    input_tokens: int = 0
    output_tokens: int = 0
    last_request_at: float = 0

    def add(self, step: Step, sign: int = 1) -> None:
        self.input_tokens += sign * step.charge[0]
        self.output_tokens += sign * step.charge[1]
        if step.is_request:
            self.last_request_at = max(self.last_request_at, step.started_at)


class Harness:
    def __init__(
        self, task: Task, model: Model, journal: Journal, policy: Policy, spent: Spent | None = None
    ) -> None:
        self._task, self._model, self._journal, self._policy = task, model, journal, policy
        self._spent = spent or Spent()
        # The documents that are begun and not finished.
        self.active: list[Conversation] = []
        self._in_flight: dict[Conversation, Step] = {}
        self._replies: SimpleQueue[tuple[Conversation, Step, Response | Exception, float]]
        self._replies = SimpleQueue()
        self._halt: Halt | None = None
        self._busy_until = 0.0
        # Consecutive documents that got only errors. They are retried if an outage was the cause.
        self._failed: list[Conversation] = []

    def run(self, cases: Iterable[tuple[Case, Sequence[Step]]]) -> Halt | None:
        """Each case comes with its steps so far. A halt waits for the requests in flight."""
        waiting = iter(cases)
        while True:
            if not self._journal.should_continue():
                self._halt = self._halt or Halt(CANCELLED)
            has_more = not self._halt and self._start_documents(waiting)
            waits = [self._advance(c) for c in list(self.active) if c not in self._in_flight]
            if not self._in_flight and (self._halt or not (self.active or has_more)):
                is_all_done = not self.active and next(waiting, None) is None
                halt = None if is_all_done else self._halt
                self._finish_or_retry_failed(in_outage=bool(halt and halt.reason != BUDGET))
                return halt
            has_room = has_more and len(self.active) < self._policy.concurrency
            self._receive(0 if has_room and not self._halt else min([_TICK_SECONDS, *waits]))

    def _start_documents(self, waiting: Iterator[tuple[Case, Sequence[Step]]]) -> bool:
        """Start documents up to the concurrency limit. Returns False when none are left."""
        while len(self.active) < self._policy.concurrency:
            if (following := next(waiting, None)) is None:
                return False
            conversation = Conversation(self._task, following[0])
            for step in following[1]:
                if step.result is None:
                    self._record(conversation, replace(step, result=Result.LOST))
                else:
                    conversation.apply(step)
            self.active.append(conversation)
        return True

    def _advance(self, conversation: Conversation) -> float:
        """Go as far as possible without waiting. Returns how soon it is worth another try."""
        while conversation.calls and not conversation.stop:
            step = conversation.next_tool()
            self._journal.write(conversation.case, step)
            self._record(conversation, conversation.used(step))
        if conversation.stop:
            self._finish(conversation)
        elif not self._halt:
            rate = self._policy.requests_per_minute
            paced = self._spent.last_request_at + 60 / rate if rate else 0
            if (wait := max(conversation.not_before, self._busy_until, paced) - time.time()) > 0:
                return wait
            self._send(conversation)
        return _TICK_SECONDS

    def _send(self, conversation: Conversation) -> None:
        step, request = conversation.next_request()
        total = replace(self._spent)
        total.add(step)
        if not self._policy.affords(total.input_tokens, total.output_tokens):
            # A request in flight may give back most of what was set aside for it.
            if not self._in_flight:
                self._halt = Halt(BUDGET)
            return
        self._journal.write(conversation.case, step)
        # The journal may have waited for a lock, and the rate is that at which requests leave.
        total.last_request_at = time.time()
        self._spent, self._in_flight[conversation] = total, step
        # A daemon, so that a slow server cannot keep the process from stopping.
        threading.Thread(target=self._ask, args=(conversation, step, request), daemon=True).start()

    def _ask(self, conversation: Conversation, step: Step, request: Request) -> None:
        started = time.monotonic()
        response: Response | Exception
        try:
            response = self._model.send(request)
        except Exception as error:
            response = error
        self._replies.put((conversation, step, response, time.monotonic() - started))

    def _receive(self, timeout: float) -> None:
        with suppress(Empty):
            conversation, step, response, seconds = self._replies.get(timeout=timeout)
            if isinstance(response, Exception):
                raise response
            if self._in_flight.get(conversation) is step:
                self._on_response(conversation, response, seconds)
        for conversation, step in list(self._in_flight.items()):
            seconds = time.time() - step.started_at
            if seconds > self._task.settings.timeout + _GRACE_SECONDS and self._replies.empty():
                self._on_response(conversation, Response(failure=Result.TIMEOUT), seconds)

    def _on_response(self, conversation: Conversation, response: Response, seconds: float) -> None:
        begun = self._in_flight.pop(conversation)
        step = conversation.answered(begun, response, seconds)
        self._record(conversation, step)
        self._spent.add(begun, -1)
        self._spent.add(step)
        if step.result is Result.BUSY:
            # A rate limit is the account's, so the other documents wait too.
            self._busy_until = max(self._busy_until, conversation.not_before)
        if step.result and step.result.action is Action.PAUSE:
            self._halt = self._halt or Halt(step.result.value, step.note)

    def _record(self, conversation: Conversation, step: Step) -> None:
        self._journal.write(conversation.case, step)
        conversation.apply(step)

    def _finish(self, conversation: Conversation) -> None:
        self.active.remove(conversation)
        last = conversation.steps[-1]
        if last.result is not Result.TOO_LONG and all(s.is_lost for s in conversation.steps):
            self._failed.append(conversation)
            if len(self._failed) >= MAX_FAILURES_IN_A_ROW:
                self._halt = self._halt or Halt(FAILING, last.note)
            return
        if not self._halt:
            self._finish_or_retry_failed(in_outage=False)
        self._journal.finish(conversation.case, conversation.outcome())

    def _finish_or_retry_failed(self, *, in_outage: bool) -> None:
        """Retry after an outage, but only once, so that bad documents cannot stall the run."""
        for failed in self._failed:
            if not in_outage or any(step.is_forgiven for step in failed.steps):
                self._journal.finish(failed.case, failed.outcome())
                continue
            restarted = Conversation(self._task, failed.case)
            for step in failed.steps:
                self._record(restarted, replace(step, is_forgiven=True))
            self.active.append(restarted)
        self._failed = []

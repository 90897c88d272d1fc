"""The loop for one document. It does no input or output: its state is its journal, replayed."""

import json
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from extraction import jsontext
from extraction.contract.contract import Contract
from extraction.encoding import utf8_safe
from extraction.errors import shorten
from extraction.jsontext import Json
from extraction.loop import constrained_decoding, prompt, protocol
from extraction.loop.prompt import Case, Example
from extraction.loop.protocol import Completion, Request, Response, ToolCall
from extraction.loop.results import Action, Result, Stop
from extraction.loop.settings import Settings
from extraction.loop.steps import Outcome, Step
from extraction.loop.tools import Tool, Toolbox, arguments_of
from extraction.verdicts.reasoning import after_reasoning
from extraction.verdicts.syntax import Reply

_FIRST_WAIT_SECONDS = 0.5
_MAX_BACKOFF_SECONDS = 15
_MAX_CHARACTERS_REPLAYED = 4000
# Fewer than most text takes, so that the estimate errs on the high side.
_BYTES_PER_TOKEN = 3


@dataclass(frozen=True)
class Task:
    """What every document of a run shares."""

    contract: Contract
    settings: Settings
    tools: Sequence[Tool] = ()
    # More than `settings.examples`, so that any related to the current document can be skipped.
    examples: Sequence[Example] = ()

    @cached_property
    def instructions(self) -> str:
        return self.settings.instructions or prompt.default_instructions(self.contract)

    def examples_for(self, case: Case) -> list[Example]:
        others = [example for example in self.examples if not example.case.is_related_to(case)]
        return others[: self.settings.examples]


class Conversation:
    def __init__(self, task: Task, case: Case, steps: Iterable[Step] = ()) -> None:
        self.case, self._task, self._settings = case, task, task.settings
        self.steps: list[Step] = []
        self.stop: Stop | None = None
        self.calls: list[ToolCall] = []
        self.not_before = 0.0
        self._requests = self._retries = self._waits = 0
        self._attempts: list[Reply] = []
        # With one step, a tool's result could never be read.
        self._has_tools = self._settings.tools and self._settings.max_steps > 1
        self._toolbox = Toolbox(case.pages, task.tools)
        self._unread = {page for page in case.pages[1:] if self._has_tools and page.strip()}
        self._examples = task.examples_for(case)
        self._messages = [_message("system", task.instructions)]
        for example in self._examples:
            self._messages += [
                _message("user", prompt.user_text(example.case, whole=True)),
                _message(
                    "assistant", jsontext.dumps(self._task.contract.as_output(example.answer))
                ),
            ]
        self._messages.append(_message("user", prompt.user_text(case, whole=not self._has_tools)))
        self._prompt_end = len(self._messages)
        for step in steps:
            self.apply(step)

    def next_request(self) -> tuple[Step, Request]:
        settings = self._settings
        # The last step must give an answer, so it has no tools. Nor has a request with a schema.
        is_last = self._requests == settings.max_steps - 1
        is_closing = is_last or (settings.constrained and bool(self._attempts))
        offers_tools = self._has_tools and not is_closing
        has_schema = settings.constrained and not offers_tools
        body: dict[str, Json] = {"messages": list(self._messages)}
        if settings.temperature is not None:
            body["temperature"] = settings.temperature
        if offers_tools:
            body["tools"] = self._toolbox.declarations
        if has_schema:
            body["response_format"] = constrained_decoding.response_format(self._task.contract.root)
        examples = [example.case.id for example in self._examples]
        step = self._begin(
            sent={"tools": offers_tools, "schema": has_schema, "examples": examples},
            reserved_input=len(json.dumps(body, ensure_ascii=False).encode()) // _BYTES_PER_TOKEN,
            reserved_output=settings.max_tokens,
        )
        turn = sum(sent["role"] == "assistant" for sent in self._messages[self._prompt_end :])
        return step, Request(body, settings.max_tokens, settings.timeout, turn)

    def answered(self, step: Step, response: Response, seconds: float) -> Step:
        """The request's step as it ended. Pass it to `apply` once it is in the journal."""
        used = protocol.usage_in(response.body)
        step = replace(step, status=response.status, raw=response.body, seconds=seconds)
        step = replace(
            step, retry_after=response.retry_after, input_tokens=used[0], output_tokens=used[1]
        )
        completion = self._completion(step)
        if completion is None:
            result, message = protocol.failure_in(response)
            return replace(step, result=result, note=message)
        if completion.calls:
            return replace(step, result=Result.TOOL_CALLS)
        cause, feedback = prompt.fault_in(self._task.contract, completion.reply) or ("", "")
        if cause == "refused":
            return replace(step, result=Result.REFUSED)
        result = Result.BAD_SAMPLE if cause else Result.ANSWERED
        return replace(step, result=result, cause=cause, note=utf8_safe(feedback))

    def next_tool(self) -> Step:
        return self._begin(tool=self.calls[0].name, sent={"arguments": self.calls[0].arguments})

    def used(self, step: Step) -> Step:
        worked, message = self._toolbox.answer(self.calls[0])
        result = Result.TOOL_RESULT if worked else Result.TOOL_ERROR
        return replace(step, result=result, raw=message, seconds=time.time() - step.started_at)

    def apply(self, step: Step) -> None:
        self.steps.append(step)
        if step.is_forgiven:
            return
        action = (step.result or Result.LOST).action
        if not step.is_request:
            # Tools are idempotent, so one that was cut off is simply called again.
            if action is Action.CONTINUE:
                self._apply_tool(step)
            return
        self._requests += action not in (Action.PAUSE, Action.RESEND)
        self._waits = self._waits + 1 if action is Action.WAIT else 0
        if action is Action.WAIT and step.seconds is not None:
            backoff = min(_FIRST_WAIT_SECONDS * 2 ** (self._waits - 1), _MAX_BACKOFF_SECONDS)
            wait = backoff if step.retry_after is None else step.retry_after
            self.not_before = step.started_at + step.seconds + wait
        if completion := self._completion(step):
            self._apply_completion(step, completion)
        if action is Action.FINISH:
            ends = {Result.ANSWERED: Stop.ANSWERED, Result.REFUSED: Stop.REFUSED}
            self.stop = ends.get(step.result or Result.LOST, Stop.ERROR)
        elif self._retries > self._settings.max_retries:
            self.stop = Stop.MAX_RETRIES
        elif self._requests >= self._settings.max_steps:
            self.stop = Stop.MAX_STEPS

    def outcome(self, unfinished: Stop = Stop.ERROR) -> Outcome:
        stop, last = self.stop or unfinished, self.steps[-1] if self.steps else None
        reply = self._attempts[-1] if self._attempts else Reply(None)
        if last and stop is Stop.REFUSED and not self._completion(last):
            reply = Reply(None, refusal=last.note or stop.value)
        elif last and last.result and last.is_lost and stop is not Stop.BUDGET:
            reply = reply._replace(error=f"{last.result.sentence} {last.note}".strip())
        elif not self._attempts:
            reply = reply._replace(error=f"No answer was attempted: {stop.value}.")
        first = self._attempts[0] if self._attempts else None
        return Outcome(stop, reply, first, tuple(self.steps), len(self._unread))

    def _begin(self, **details: Json) -> Step:
        return Step(len(self.steps) + 1, time.time(), **details)

    def _completion(self, step: Step) -> Completion | None:
        completion = protocol.completion_in(step.raw) if step.status == 200 else None
        if completion and completion.reply.text and step.sent.get("schema"):
            text = constrained_decoding.as_contracted(self._task.contract, completion.reply.text)
            return replace(completion, reply=completion.reply._replace(text=text))
        return completion

    def _apply_completion(self, step: Step, completion: Completion) -> None:
        # Chat templates expect no reasoning in the history, and it would crowd out the answer.
        answer, _objects = after_reasoning(completion.reply.text or "") or ("", [])
        text = shorten(utf8_safe(answer), _MAX_CHARACTERS_REPLAYED)
        if completion.calls:
            self.calls = [
                replace(call, id=call.id or f"call{step.number:03}{position:02}")
                for position, call in enumerate(completion.calls)
            ]
            replayed = [_replayed(call) for call in self.calls]
            self._messages.append(_message("assistant", text) | {"tool_calls": replayed})
            return
        self._attempts.append(completion.reply)
        if step.result is Result.BAD_SAMPLE:
            # This request had tools in place of the schema, so asking again with it is not a retry.
            self._retries += not (self._settings.constrained and step.sent.get("tools"))
            self._messages += [_message("assistant", text or "…"), _message("user", step.note)]

    def _apply_tool(self, step: Step) -> None:
        call = self.calls.pop(0)
        self._messages.append(_message("tool", step.raw) | {"tool_call_id": call.id})
        if call.name == "read_page" and step.result is Result.TOOL_RESULT:
            self._unread.discard(step.raw)


def _message(role: str, content: str) -> dict[str, Json]:
    return {"role": role, "content": utf8_safe(content)}


def _replayed(call: ToolCall) -> dict[str, Json]:
    """llama.cpp answers 500 to broken arguments in the history. The tool's error quotes them."""
    function = {
        "name": call.name or "unnamed",
        "arguments": jsontext.dumps(arguments_of(call) or {}),
    }
    return {"id": call.id, "type": "function", "function": function}

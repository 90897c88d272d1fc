"""Whatever the order of answers, decisions and revisions, some things always hold."""

import random

import pytest

from annotate.domain import bulk_actions
from annotate.domain.adjudication import decisions
from annotate.domain.annotation import answers
from annotate.domain.annotation.assignment import claim_next
from annotate.domain.annotation.state import current_record, lock_records, refresh
from annotate.domain.contracts import versions
from annotate.domain.gold.rules import document_status
from annotate.forms.annotation.seat import SeatForm
from annotate.models import Gold, Seat
from extraction.answers import violations
from tests.support import cast
from tests.support.steps import stage_of
from tests.support.versions import TEXT, TEXTS, one_of, publish, schema


@pytest.fixture
def project(db):
    return cast.new_project(schema(city=TEXT, host=TEXT))


SHAPES = TEXT, TEXTS, TEXT | {"x-compare": "exact"}, one_of("Lyon", "Lima"), one_of("Lima")


class Play:
    def __init__(self, seed, annotators, manager):
        self.random, self.annotators, self.manager = random.Random(seed), annotators, manager
        self.project = manager.project
        self.documents = cast.add_documents(self.project, "One", "Two")

    def values(self, fields):
        def value(field):
            word = self.random.choice(field.options or ["Lyon", "Lyon", "LYON", "Lima"])
            return [word] if field.item else word

        return cast.entries(**{field.name: value(field) for field in fields})

    def submit(self, seat):
        form = SeatForm(current_record(seat.member.project, seat.document), seat.member, {})
        fields = [control.field for control in form.controls]
        answers.submit(seat, self.values(fields))

    def answer(self):
        if seat := claim_next(self.random.choice(self.annotators)):
            self.submit(seat)

    def hold(self):
        claim_next(self.random.choice(self.annotators))

    def correct(self):
        if seats := list(self.random.choice(self.annotators).seats.order_by("pk")):
            self.submit(self.random.choice(seats))

    def decide(self, document=None, at_fault=()):
        document = document or self.random.choice(self.documents)
        etag, entries = cast.record_of(document).etag, self.values(self.project.contract.fields)
        decisions.settle(self.manager, document, etag, entries, at_fault=at_fault)

    def blame_the_contract(self):
        self.decide(at_fault=[self.project.contract.fields[0].name])

    def send_back(self):
        bulk_actions.send_back(self.manager, self.project.documents.filter(key=self.key()), "Again")

    def reopen(self):
        bulk_actions.reopen(self.manager, self.project.documents.filter(key=self.key()), "Wrong")

    def key(self):
        return self.random.choice(self.documents).key

    def revise(self):
        fields = dict(self.project.contract.schema["properties"])
        old, new, renamed = self.random.choice(list(fields)), self.random.choice("abc"), {}
        how = self.random.choice(["set", "set", "rename", "remove", "again"])
        if how == "set":
            fields[self.random.choice([old, new])] = self.random.choice(SHAPES)
        elif how == "rename" and new not in fields:
            fields[new], renamed = fields.pop(old), {new: old}
        elif how == "remove" and len(fields) > 1:
            del fields[old]
        titled = schema(**fields) | {"title": f"After {self.project.version.number}"}
        options = {"again": [old] * (how == "again"), "asks_gold": self.random.random() < 0.7}
        publish(self.manager, titled, renamed, **options)

    def finish(self):
        versions.apply_to_documents(self.project)
        for member in self.annotators:
            while seat := claim_next(member):
                self.submit(seat)
        for document in self.project.documents.filter(stage__in=["disputed", "contract_fault"]):
            self.decide(document)


def state_of(project):
    tables = project.documents, Seat.objects, Gold.objects
    return [list(table.order_by("pk").values()) for table in tables]


def check(project):
    with lock_records(project, project.documents.values_list("pk", flat=True)) as records:
        before = state_of(project)
        refresh(project, *records)
    assert state_of(project) == before
    for record in records:
        document = record.document
        assert (document.stage == "gold") == (document.gold is not None)
        if document.gold:
            entries = record.version.unpack(document.gold.entries)
            assert entries == document_status(record).entries != {}
            assert not violations(record.version.contract, entries)
            assert not any(entry.is_marked for entry in entries.values())
        held = sum(seat.state == "held" for seat in record.seats)
        assert sum(seat.position is not None for seat in record.seats) <= document.overlap
        if document.stage == "annotating":
            assert len(record.round_authors) + held + document.open_seats == document.overlap


@pytest.mark.parametrize("seed", range(8))
def test_seats_and_gold_stay_sound_and_nothing_is_stranded(project, first, second, manager, seed):
    play = Play(seed, [first, second, cast.join(project, "Baby Doe")], manager)
    steps = [play.hold, play.correct, play.decide, play.blame_the_contract, play.send_back]
    steps += [play.reopen, *[play.answer] * 7, *[play.revise] * 3]

    for _step in range(25):
        play.random.choice(steps)()
        # Otherwise the next step meets documents that a new version has not reached.
        if play.random.random() < 0.5:
            check(project)
    play.finish()

    check(project)
    assert [stage_of(document) for document in play.documents] == ["gold", "gold"]

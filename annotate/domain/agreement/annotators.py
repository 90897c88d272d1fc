"""How each annotator's work compares with the others'."""

from dataclasses import dataclass, field
from itertools import permutations

from django.db.models import Count

from annotate.domain.access import member_names
from annotate.domain.agreement import samples
from annotate.domain.documents import records
from annotate.domain.documents.records import Record
from annotate.models import Answer, Project, Seat
from extraction.agreement.tally import disagree
from extraction.answers import as_gold, entries_agree
from extraction.statistics import Rate


@dataclass
class Annotator:
    name: str
    documents: int = 0
    skipped: int = 0
    # Of the disputed fields that a reviewer settled, those settled their way.
    upheld: Rate = field(default_factory=Rate)
    # By colleague's id: of the fields that both answered, those on which they agree.
    agrees_with: dict[int, Rate] = field(default_factory=dict)


def figures_by_annotator(project: Project) -> dict[int, Annotator]:
    people = {pk: Annotator(name) for pk, name in member_names(project).items()}
    answers = Answer.objects.filter(author__project=project).exclude(kind=Answer.Kind.LATE)
    for pk, count in answers.values_list("author").annotate(Count("document", distinct=True)):
        people[pk].documents = count
    skips = Seat.objects.filter(member__project=project).exclude(skip_reason="")
    for pk, count in skips.values_list("member").annotate(Count("pk")):
        people[pk].skipped = count
    documents = samples.of_doubly_answered(project).documents.defer("text", "metadata")
    for record in records.load(project, list(documents)):
        _compare(record, people)
    active = ((pk, person) for pk, person in people.items() if person.documents or person.skipped)
    return dict(sorted(active, key=lambda item: item[1].name))


def _compare(record: Record, people: dict[int, Annotator]) -> None:
    blind = record.blind_entries()
    decided = record.version.unpack(record.ruling.entries) if record.ruling else {}
    for asked in record.version.contract.fields:
        given = {author: said[asked.name] for author, said in blind.items() if asked.name in said}
        for one, other in permutations(given, 2):
            so_far = people[one].agrees_with.get(other, Rate())
            people[one].agrees_with[other] = so_far.plus(
                entries_agree(asked, given[one], given[other])
            )
        ruling = decided.get(asked.name)
        if ruling is None or ruling.is_marked:
            continue
        if disagree(asked, [as_gold(asked, entry) for entry in given.values()]):
            for author, entry in given.items():
                is_upheld = entries_agree(asked, entry, ruling)
                people[author].upheld = people[author].upheld.plus(is_upheld)

"""Each person's answers, which are added to and never replaced."""

from collections.abc import Iterator
from datetime import datetime

from django.db.models import F, Q
from django.utils import timezone
from django.utils.translation import gettext as _

from annotate.db.instances import unsaved
from annotate.db.lookups import one_of
from annotate.db.transactions import write_transaction
from annotate.domain.accounts import users
from annotate.domain.imports.stagers.base import Row
from annotate.domain.imports.stagers.labels import LabelStager, Subject
from annotate.models import Answer, Exposure, Membership, Role
from extraction.answers import Said, entries_in
from extraction.errors import Fault, InputError
from extraction.files.label_studio.export import LabelStudioExport
from extraction.files.label_studio.tasks import may_be_one_person
from extraction.files.labels import Labelled, read_annotations
from extraction.files.lines import AnnotationLine
from extraction.jsontext import Json, same_json


class AnnotationStager(LabelStager[AnnotationLine]):
    table = Answer

    def read(self) -> Iterator[Labelled[AnnotationLine]]:
        self._members: dict[str, Membership] = {}
        self._stay_blind = 0
        self._last: tuple[Said, dict[str, Json]] = {}, {}
        return read_annotations(self.source, self.project.contract, self.renames)

    def new_rows(self, chunk: list[Labelled[AnnotationLine]]) -> list[Row]:
        found = self.with_documents(chunk)
        known: dict[tuple[int, int], list[Answer]] = {}
        is_theirs = one_of(F("document_id"), {document.pk for _read, document in found})
        earlier_answers = Answer.with_unpublished.filter(self.visible | Q(batch=None), is_theirs)
        imported: dict[int, list[Answer]] = {}
        for answer in earlier_answers.exclude(kind=Answer.Kind.LATE).select_related("author__user"):
            known.setdefault((answer.document_id, answer.author_id), []).append(answer)
            if answer.batch_id not in (None, self.batch.pk):
                imported.setdefault(answer.document_id, []).append(answer)
        exposures = Exposure.objects.filter(is_theirs)
        seen = set(exposures.values_list("document", "round", "member"))
        cause = _("this annotator already has a different answer for “%(id)s”")
        new, now = [], timezone.now()
        for read, document in found:
            try:
                answer = self._answer(read, document, seen, now)
                if (document.pk, answer.author_id) not in known:
                    self._refuse_double(read, answer, imported.get(document.pk, []))
            except InputError as error:
                self.source.reject(read.number, Fault(str(error), field="annotator"))
                continue
            earlier = known.setdefault((document.pk, answer.author_id), [answer])
            if earlier[0] is answer:
                new.append(answer)
            elif self._answers_a_new_round(answer, earlier):
                earlier.insert(0, answer)
                new.append(answer)
            else:
                stored = [self.as_of_now(other.entries) for other in earlier]
                is_same = any(same_json(e, answer.entries) for e in (*stored, self._said(earlier)))
                if is_same:
                    self._note_repeats(answer, earlier, stored)
                self._stay_blind += read.line.prefilled and all(
                    other.is_blind and other.batch_id for other in earlier
                )
                self.met_again(
                    read.number,
                    document.key,
                    is_same=is_same,
                    batch_id=earlier[0].batch_id,
                    cause=cause,
                )
        return list(map(vars, new))

    def before_publishing(self) -> None:
        if self._stay_blind:
            notice = _(
                "Prefilled answers that an earlier import stored as blind, and that still count "
                "in agreement: %(count)d."
            )
            self.summary.notices.append(notice % {"count": self._stay_blind})

    def _note_repeats(self, answer: Answer, earlier: list[Answer], stored: list[Json]) -> None:
        """It repeats one earlier answer, or else all of them together."""
        pairs = zip(earlier, stored, strict=True)
        for same in [one for one, said in pairs if same_json(said, answer.entries)] or earlier:
            self.note_repeat(same.batch_id, answer_id=same.pk)

    def _refuse_double(
        self, read: Labelled[AnnotationLine], answer: Answer, imported: list[Answer]
    ) -> None:
        """From two kinds of export, each person would be there twice and agree with themselves."""
        if not isinstance(self.source.format, LabelStudioExport):
            return
        for other in imported:
            names = {"new": read.line.annotator, "old": other.author.user.get_username()}
            if may_be_one_person(*names.values()) and same_json(
                self.as_of_now(other.entries), answer.entries
            ):
                cause = _(
                    "this answer of “%(new)s” is already here as that of “%(old)s”, "
                    "from another kind of export. Keep to that kind"
                )
                raise InputError(cause % names)

    def _said(self, answers: list[Answer]) -> dict[str, Json]:
        in_order = sorted(answers, key=lambda answer: (answer.round, answer.pk or 0))
        return {k: e for answer in in_order for k, e in self.as_of_now(answer.entries).items()}

    def _answers_a_new_round(self, answer: Answer, earlier: list[Answer]) -> bool:
        """It adds to what its author said in earlier rounds, and contradicts none of that."""
        if any(other.round == answer.round for other in earlier):
            return False
        said = self._said(earlier)
        repeated = answer.entries.keys() & said.keys()
        is_consistent = all(same_json(answer.entries[key], said[key]) for key in repeated)
        return is_consistent and len(repeated) < len(answer.entries)

    def _answer(
        self,
        read: Labelled[AnnotationLine],
        document: Subject,
        seen: set[tuple[int, int, int]],
        now: datetime,
    ) -> Answer:
        author, version = self._member(read.line.annotator).id, self.project.version
        return unsaved(
            Answer,
            document_id=document.pk,
            version_id=version.id,
            round=document.round,
            author_id=author,
            kind=Answer.Kind.IMPORTED,
            is_blind=not (read.line.prefilled or (document.pk, document.round, author) in seen),
            entries=self._packed(read.said),
            note=_document_note(read).replace("\0", "\ufffd"),
            neighbour=read.line.neighbour or None,
            batch_id=self.batch.id,
            created_at=now,
        )

    def _packed(self, said: Said) -> dict[str, Json]:
        """A line that repeats the answer before it has the very same object."""
        if said is not self._last[0]:
            self._last = said, self.project.version.pack(entries_in(said))
        return self._last[1]

    def _member(self, name: str) -> Membership:
        if name not in self._members:
            outsider = {"role": Role.ANNOTATOR, "is_active": False}
            with write_transaction():
                members, user = self.project.members, users.get_or_create(name)
                self._members[name] = members.get_or_create(user=user, defaults=outsider)[0]
        return self._members[name]


def _document_note(read: Labelled[AnnotationLine]) -> str:
    """Notes on ambiguous fields live in their entries. The rest become one note."""
    notes = read.line.notes
    if not isinstance(notes, dict):
        return notes or ""
    others = ((name, note) for name, note in notes.items() if name not in read.line.ambiguous)
    return "\n".join(f"{name}: {note}" if name else note for name, note in others)

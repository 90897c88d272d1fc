from collections.abc import Iterator

from django.db.models import Q
from django.utils.translation import gettext as _

from annotate.domain.counts import add_outputs
from annotate.domain.imports.requests import run_for
from annotate.domain.imports.stagers.base import Row, Stager
from annotate.models import Output
from extraction.errors import InputError, shorten
from extraction.files.lines import MAX_NAME_LENGTH, OutputLine

_MAX_MODELS = 10


class OutputStager(Stager[tuple[int, OutputLine]]):
    table = Output

    def read(self) -> Iterator[tuple[int, OutputLine]]:
        self._models: set[str] = set()
        self._is_scripted = False
        self._strays, self._first_stray = 0, ""
        return self.source.records(OutputLine, self.project.contract, self.renames)

    def characters(self, item: tuple[int, OutputLine]) -> int:
        return len(item[1].output or "")

    def new_rows(self, chunk: list[tuple[int, OutputLine]]) -> list[Row]:
        batches = self.project.batches.filter(Q(pk=self.batch.pk) | Q(run__name=self.request.run))
        same_ids = Output.with_unpublished.filter(
            batch__in=list(batches), key__in=[line.id for _number, line in chunk]
        )
        known = {output.key: output for output in same_ids}
        cause = _("the run already has a different output for “%(id)s”; use a new run name")
        new = []
        for number, line in chunk:
            self._is_scripted |= line.is_scripted
            if line.model and line.model.isprintable() and len(self._models) < _MAX_MODELS:
                self._models.add(line.model)
            output = Output.of(self.batch, line.id, line.reply)
            earlier = known.setdefault(line.id, output)
            if earlier is output:
                new.append(output)
            else:
                is_same = earlier.reply == output.reply
                self.met_again(
                    number, line.id, is_same=is_same, batch_id=earlier.batch_id, cause=cause
                )
        self._count_strays([output.key for output in new])
        return list(map(vars, new))

    def _count_strays(self, keys: list[str]) -> None:
        """Their documents may come later, but more often the ids are of another kind."""
        there = set(self.project.documents.filter(key__in=keys).values_list("key", flat=True))
        strays = [key for key in keys if key not in there]
        self._strays += len(strays)
        self._first_stray = self._first_stray or next(iter(strays), "")

    def before_publishing(self) -> None:
        if not (self.summary.added or self.summary.unchanged):
            raise InputError(_("No line of the file is a valid output, so no run was made."))
        if self._strays:
            notice = _("Outputs whose id, such as “%(id)s”, is no document's yet: %(count)d.")
            self.summary.notices.append(notice % {"id": self._first_stray, "count": self._strays})
        run = run_for(self.project, self.request)
        run.is_scripted |= self._is_scripted
        run.model_name = run.model_name or shorten(", ".join(sorted(self._models)), MAX_NAME_LENGTH)
        run.save(update_fields=["is_scripted", "model_name"] if run.pk else None)
        add_outputs(run.pk, self.summary.added)
        self.batch.run = run
        self.summary.run_id = run.pk

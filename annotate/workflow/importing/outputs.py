from collections.abc import Iterator

from django.db.models import Q
from django.utils.translation import gettext as _

from annotate.models import Output
from annotate.reports import releases
from annotate.workflow.importing.staging import Stager
from extraction.errors import InputError
from extraction.files.lines import OutputLine, parse_output_line


class OutputStager(Stager[tuple[int, OutputLine]]):
    def read(self) -> Iterator[tuple[int, OutputLine]]:
        return self.source.records(OutputLine, parse_output_line)

    def write(self, chunk: list[tuple[int, OutputLine]]) -> None:
        batches = self.project.batches.filter(Q(pk=self.batch.pk) | Q(run__name=self.request.run))
        same_ids = Output.with_unpublished.filter(
            batch__in=list(batches), key__in=[line.id for _number, line in chunk]
        )
        known = {output.key: output for output in same_ids}
        cause = _("the run already has a different output for “%(id)s”; use a new run name")
        new = []
        for number, line in chunk:
            output = Output.of(self.batch, line.id, line.reply)
            earlier = known.setdefault(line.id, output)
            if earlier is output:
                new.append(output)
            else:
                is_same = earlier.reply == output.reply
                self.met_again(
                    number, line.id, is_same=is_same, batch_id=earlier.batch_id, cause=cause
                )
        self.summary.added += len(Output.with_unpublished.bulk_create(new))

    def before_publishing(self) -> None:
        if not (self.summary.added or self.summary.unchanged):
            raise InputError(_("No line of the file is a valid output, so no run was made."))
        request = self.request
        release = releases.named(self.project, request.release) if request.release else None
        version = release.version if release else self.project.versions.latest("number")
        options = {"scope": request.scope, "repair": request.repair, "release": release}
        run, _is_new = self.project.runs.get_or_create(
            defaults=options | {"version": version}, name=request.run
        )
        if options != {name: getattr(run, name) for name in options}:
            message = _(
                "The run “%(name)s” exists with another scope, repair or release. Use a new name."
            )
            raise InputError(message % {"name": run.name})
        self.batch.run = run
        self.summary.run_id = run.pk

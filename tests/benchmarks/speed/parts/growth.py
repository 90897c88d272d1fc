"""Two team servers on PostgreSQL, one with ten times as much of everything as the other."""

import json
import math
from statistics import median

from tests.benchmarks.speed import cotejo
from tests.benchmarks.speed.cotejo import listed, number
from tests.benchmarks.speed.figures import Baseline, Figure, GrowsAtMost
from tests.benchmarks.speed.measurements import require, run
from tests.benchmarks.speed.payslips import Payslip, is_disputed, right_among
from tests.benchmarks.speed.plan import announce
from tests.support.installation import COTEJO

_PAGE_SIZE = 50
_FLAT = GrowsAtMost(1.25)


def measure(plan):
    with cotejo.serving(plan, team=True) as one, cotejo.serving(plan, team=True) as other:
        small = _Site(one, plan.size(100_000))
        large = _Site(other, plan.size(1_000_000))
        at_small, at_large = f"At {small.size:,}", f"at {large.size:,}"
        for work, (lines, cost) in large.commands.items():
            baseline = Baseline(at_small, small.commands[work][1].mebibytes)
            counted = {"lines": lines, "seconds": round(cost.seconds)}
            title = f"{work}, {at_large}: memory"
            yield Figure(title, cost.mebibytes, "MiB", _FLAT, baseline, counted=counted)
        for work, page in _PAGES.items():
            announce(f"Growth: {work}")
            # Turn by turn, so that whatever else the machine does slows both.
            pairs = plan.series(lambda page=page: (small.time(page), large.time(page)))
            before, after = map(list, zip(*pairs, strict=True))
            baseline, counted = Baseline.median_of(at_small, before), {"documents": large.size}
            title = f"{work}, {at_large}"
            yield Figure(title, median(after), "ms", GrowsAtMost(2), baseline, after, counted)


class _Site:
    """A project whose first tenth has two answers and an output. Pages return milliseconds."""

    def __init__(self, server, size):
        self.size, self.commands, self._installation = size, {}, server.installation
        self._project, files = server.new_project("payslips"), server.files
        tenth = range(size // 10)
        self._agreed = [n for n in tenth if not is_disputed(n)]
        self._disputes = len(tenth) - len(self._agreed)
        self._import("documents", files.documents(range(size)), size)
        self._import("annotations", files.annotations(tenth), 2 * len(tenth))
        self._import("outputs", files.outputs(tenth), len(tenth), "--run", "a")
        self._export("documents", size)
        self._export("annotations", 2 * len(tenth))
        self._export("gold", len(self._agreed))
        self._run = f"runs/{self._project.fetch('runs')['items'][0]['id']}/"
        for annotator in self._project.annotators:
            annotator.begin()

    def time(self, page):
        """Both annotators first answer one more document, so no page can come from a cache."""
        self._submits = [annotator.submit() for annotator in self._project.annotators]
        return page(self)

    @property
    def _gold(self):
        first, second = (set(annotator.answered) for annotator in self._project.annotators)
        return len(self._agreed) + len(first & second)

    def home(self):
        page = self._project.page("")
        require("Documents", number("<b>#</b> documents", page), self.size)
        require("Gold", number("<b>#</b> gold", page), self._gold)
        return page.milliseconds

    def annotate(self):
        return sum(self._submits) / len(self._submits)

    def first_page(self):
        return self._project.list_documents(range(self.size))

    def last_page(self):
        page = self._project.page("documents/", page=math.ceil(self.size / _PAGE_SIZE))
        require("The last in the list", listed(page)[1][-1:], [Payslip(self.size - 1).id])
        return page.milliseconds

    def disputed_documents(self):
        return self._list("documents/", self._disputes, stage="disputed")

    def waiting_documents(self):
        waiting = self.size - self._gold - self._disputes
        return self._list("documents/", waiting, stage="annotating")

    def verdicts(self):
        return self._list(f"{self._run}verdicts/", self._gold)

    def agreement(self):
        page = self._project.page("agreement/")
        compared = number(r"Disagreed on [\d,]+ of # documents", page)
        require("Documents in the agreement", compared, self._gold + self._disputes)
        return page.milliseconds

    def run_report(self):
        page = self._project.page(self._run)
        require("Verdicts", number(r"wholly right: [\d,]+ of #", page), self._gold)
        right = number("wholly right: # of", page)
        require("Right outputs", right, right_among(self._agreed))
        return page.milliseconds

    def adjudicate(self):
        return sum(self._project.settle_next_dispute())

    def _list(self, path, rows, **filters):
        page = self._project.page(path, **filters)
        total, ids = listed(page)
        require(f"Rows of {page.url}", (total, len(ids)), (rows, min(rows, _PAGE_SIZE)))
        return page.milliseconds

    def _import(self, kind, file, lines, *options):
        printed = self._command("import", kind, lines, file, "--json", *options)
        require(f"Imported {kind}", json.loads(printed)["added"], lines)

    def _export(self, kind, lines):
        path = self._installation.folder / "export.jsonl"
        self._command("export", kind, lines, "--out", path)
        with path.open("rb") as file:
            require(f"Exported {kind}", sum(1 for _line in file), lines)
        path.unlink()

    def _command(self, verb, kind, lines, *arguments):
        announce(f"Growth: {verb} {kind}, {lines:,} lines")
        command = *COTEJO, verb, kind, self._project.slug, *arguments
        cost, printed = run(*command, env=self._installation.environment)
        self.commands[f"`{verb} {kind}`"] = lines, cost
        return printed


_PAGES = {
    "Home": _Site.home,
    "Annotate: submit and get the next": _Site.annotate,
    "Documents: first page": _Site.first_page,
    "Documents: last page": _Site.last_page,
    "Documents: those waiting for answers": _Site.waiting_documents,
    "Documents: those in dispute": _Site.disputed_documents,
    "A run's verdicts": _Site.verdicts,
    "Agreement": _Site.agreement,
    "Run report": _Site.run_report,
    # Last, because its decisions change the counts that the others check.
    "Adjudicate: open, settle and get the next": _Site.adjudicate,
}

"""Backup, erasure and restore of a SQLite installation. They have no targets."""

from contextlib import nullcontext

from tests.benchmarks.speed import cotejo
from tests.benchmarks.speed.figures import Figure, NoTarget
from tests.benchmarks.speed.measurements import require, run
from tests.benchmarks.speed.payslips import Payslip
from tests.benchmarks.speed.plan import announce
from tests.support.installation import COTEJO, Installation, own_services


def measure(plan):
    size, backup = plan.size(100_000), plan.new_folder() / "backup.zip"
    with cotejo.serving(plan) as server:
        announce(f"Keeping: importing {size:,} documents and their answers")
        project = server.new_project("payslips")
        project.import_annotated(range(size))
        yield from _command("`backup`", server.installation, size, "backup", backup)
        erasure = "erase", project.slug, Payslip(0).id, "--yes"
        yield from _command("`erase` of one document", server.installation, size - 1, *erasure)

    databases = {"SQLite": nullcontext({})}
    if cotejo.has_team_services():
        databases["PostgreSQL"] = own_services()
    for name, services in databases.items():
        with services as variables:
            empty = Installation(plan.new_folder(), variables)
            yield from _command(f"`restore` into {name}", empty, size, "restore", backup)


def _command(work, installation, documents_after, *arguments):
    announce(f"Keeping: {work}")
    cost, _printed = run(*COTEJO, *arguments, env=installation.environment)
    counted = {
        f"{table}s": installation.sql(f"SELECT count(*) FROM annotate_{table}")[0][0]
        for table in ("document", "answer")
    }
    require(work, counted, {"documents": documents_after, "answers": 2 * documents_after})
    yield Figure(work, cost.seconds, "s", NoTarget(), counted=counted)
    yield Figure(f"{work}: memory", cost.mebibytes, "MiB", NoTarget(), counted=counted)

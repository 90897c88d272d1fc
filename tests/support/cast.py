"""Short ways to act out a project's life, through the real workflow."""

from decimal import Decimal
from pathlib import Path

from annotate.domain.accounts import roles, users
from annotate.domain.adjudication import decisions
from annotate.domain.annotation import answers, assignment
from annotate.domain.documents import records
from annotate.domain.imports import uploads
from annotate.domain.imports.requests import ImportRequest, ImportSummary, queue_import
from annotate.domain.projects.configuration import create_project
from annotate.jobs import runner
from annotate.models import Role
from extraction import Contract, jsontext
from extraction.answers import Entry

CASES = Path(__file__).parents[1] / "cases"
PASSWORD = "not-a-real-password"

PAYSLIP_TEXT = (
    "ACME S.A.C.   RUC 20481234567\n"
    "Boleta de setiembre de 2026\n"
    "Empleado: JOHN DOE\n"
    "Sueldo          4,200.00\n"
    "Bruto           4,302.50\n"
    "Descuentos        548.55\n"
    "Neto            3,753.95"
)
PAYSLIP = {
    "ruc": "20481234567",
    "trabajador": "JOHN DOE",
    "periodo": "2026-09",
    "bruto": Decimal("4302.50"),
    "descuentos": Decimal("548.55"),
    "neto": Decimal("3753.95"),
}


def new_project(contract="meeting", slug="acme", **options):
    """From the name of a contract among the cases, or from a schema."""
    if isinstance(contract, str):
        return create_project(slug, Contract.load(CASES / f"contracts/{contract}.json"), **options)
    return create_project(slug, Contract.from_schema(contract), **options)


def join(project, name, role=Role.ANNOTATOR):
    return roles.set_role(project, users.add_user(name, password=PASSWORD), role)


def upload(project, kind, lines, requester=None, **options):
    """Import lines (objects, or bytes as they are) and return the summary. Bad input raises."""
    encoded = (line if isinstance(line, bytes) else as_json(line).encode() for line in lines)
    path = uploads.save(line + b"\n" for line in encoded)
    asked = ImportRequest(kind=kind, path=path, file_name=f"{kind}.jsonl", **options)
    job = runner.run(queue_import(project, requester, asked).pk)
    return ImportSummary.model_validate(job.result)


def add_documents(project, *texts):
    """Documents with the ids d1, d2 and so on."""
    first = project.documents.count() + 1
    lines = [{"id": f"d{number}", "text": text} for number, text in enumerate(texts, first)]
    upload(project, "documents", lines)
    return list(project.documents.order_by("pk"))[first - 1 :]


def as_json(value):
    return jsontext.dumps(jsontext.from_python(value))


def entries(**values):
    return {
        name: value if isinstance(value, Entry) else Entry.of(jsontext.from_python(value))
        for name, value in values.items()
    }


def answer(member, **values):
    """Answer the member's next document, and return its seat."""
    seat = assignment.claim_next(member)
    answers.submit(seat, entries(**values))
    return seat


def record_of(document):
    document.refresh_from_db()
    return records.load_one(document.project, document)


def decide(reviewer, document, **values):
    decisions.settle(reviewer, document, record_of(document).etag, entries(**values))


def gold_of(document):
    """The values of the document's gold, or None."""
    record = record_of(document)
    if document.gold is None:
        return None
    return {name: e.value for name, e in record.version.unpack(document.gold.entries).items()}

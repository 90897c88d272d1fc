import pytest

from annotate.domain.agreement.figures import agreement
from annotate.domain.derived import rebuild
from annotate.models import (
    AgreementSums,
    Disagreement,
    Document,
    DocumentCount,
    GivenValue,
    GroupTotal,
    Rebuild,
    Role,
    Run,
    Verdict,
    VerdictCount,
    VerdictSum,
    WrongValue,
)
from tests.support import cast, full_installation
from tests.support.inspection import every_row

pytestmark = pytest.mark.usefixtures("home")


class KilledError(Exception):
    pass


def kill(*_progress):
    raise KilledError


def everything():
    """Rows that are made again get new ids."""
    rows = every_row()
    for name in "Verdict", "WrongValue", "Disagreement":
        rows[name] = sorted(repr(row | {"id": None}) for row in rows[name])
    # An earlier version's sums are left empty, and a rebuild makes no such row.
    rows["AgreementSums"] = [row for row in rows["AgreementSums"] if any(row["sums"].values())]
    return rows


def test_it_repairs_all_that_is_derived_and_changes_nothing_else(db):
    full_installation.build()
    before = everything()
    for table in DocumentCount, VerdictCount:
        table.objects.update(amount=99)
    Verdict.objects.update(fidelity=True, cause="", review=None, overruled={})
    VerdictSum.objects.update(terms=[99])
    GroupTotal.objects.update(total=[[], 99])
    Run.objects.update(output_count=99)
    AgreementSums.objects.update(sums={})
    GivenValue.objects.create(digest=1, by_annotator={"1": 5})
    Document.objects.update(stage="annotating", excluded_annotators="")
    for table in Disagreement, WrongValue:
        table.objects.all().delete()

    rebuild.request()

    assert rebuild.finish() == 0
    assert everything() == before


def test_an_interrupted_rebuild_goes_on_from_where_it_stopped(db, monkeypatch):
    full_installation.build()
    cast.add_documents(cast.new_project(slug="later"), "One", "Two", "Three")
    before, total, reports = everything(), Document.objects.count(), []
    monkeypatch.setattr("annotate.db.chunks.CHUNK_SIZE", 2)
    rebuild.request()
    with pytest.raises(KilledError):
        rebuild.finish(kill)
    assert rebuild.is_pending()

    rebuild.request()
    rebuild.finish(lambda _phase, *counts: reports.append(counts))

    assert reports[-1] == (total - 2, total - 2)
    assert everything() == before


def test_a_later_release_starts_an_unfinished_rebuild_afresh(project, monkeypatch):
    cast.add_documents(project, "One", "Two", "Three")
    monkeypatch.setattr("annotate.db.chunks.CHUNK_SIZE", 2)
    rebuild.request()
    with pytest.raises(KilledError):
        rebuild.finish(kill)
    reports = []

    Rebuild.objects.create()
    rebuild.finish(lambda _phase, *counts: reports.append(counts))

    assert reports == [(2, 3), (3, 3)]
    assert not rebuild.is_pending()


def test_a_stricter_comparison_reopens_agreed_gold_but_no_decision(db):
    project = cast.new_project({"properties": {"city": {"type": "string", "x-compare": "loose"}}})
    agreed, decided = cast.add_documents(project, "One", "Two")
    for name, city in ("John Doe", "Lyon"), ("Jane Doe", "Lyón"):
        annotator = cast.join(project, name)
        cast.answer(annotator, city=city)
        cast.answer(annotator, city=city)
    cast.decide(cast.join(project, "Richard Roe", Role.REVIEWER), decided, city="Lyon")
    assert cast.gold_of(agreed)
    # As if a release had changed what `loose` forgives.
    project.versions.update(schema=project.version.schema.replace("loose", "exact"))
    del project.version

    rebuild.request()

    assert rebuild.finish() == 1
    assert (cast.gold_of(agreed), agreed.stage) == (None, "disputed")
    assert cast.gold_of(decided) == {"city": "Lyon"}
    assert agreement(project).to_dict()["fields"]["city"]["agreed"] == 0

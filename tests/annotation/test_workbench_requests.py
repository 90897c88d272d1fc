"""What the annotation page's requests may and may not do, whatever order they arrive in."""

import re

import pytest

from annotate.domain.annotation import answers, assignment, drafts
from annotate.models import Answer
from tests.support import cast


@pytest.fixture
def project(db):
    return cast.new_project("payslip")


@pytest.fixture
def seat(client, project, first):
    cast.add_documents(project, cast.PAYSLIP_TEXT)
    client.force_login(first.user)
    return assignment.claim_next(first)


def post(client, seat, path="", *, tab="a", sequence=1, revision=0, **inputs):
    stamp = {"tab-id": tab * 16, "tab-sequence": sequence, "tab-revision": revision}
    return client.post(f"/p/acme/annotate/{seat.pk}/{path}", stamp | inputs)


def test_an_autosave_that_was_overtaken_is_dropped(client, seat):
    post(client, seat, "draft/", sequence=2, f2="JOHN DOE")
    post(client, seat, "draft/", sequence=1, f2="JO")

    assert drafts.current(seat).inputs == {"f2": ["JOHN DOE"]}


def test_a_reloaded_tab_carries_on_from_a_save_that_was_still_on_its_way(client, seat):
    post(client, seat, "draft/", f2="JO")
    reloaded = post(client, seat, "draft/", tab="b", f2="JOHN", **{"tab-continues": "a" * 16})
    straggler = post(client, seat, "draft/", sequence=2, f2="JOH")

    assert (reloaded.status_code, straggler.status_code) == (200, 409)
    assert drafts.current(seat).inputs == {"f2": ["JOHN"]}


def test_typing_keeps_the_seat_from_going_idle(client, seat):
    claimed_at = seat.touched_at
    post(client, seat, "draft/", f2="JO")
    seat.refresh_from_db()

    assert seat.touched_at > claimed_at


def test_confirming_a_failed_check_holds_only_for_the_values_that_were_shown(client, seat):
    typed = {f"f{number}": str(value) for number, value in enumerate(cast.PAYSLIP.values(), 1)}
    (confirmed,) = re.findall(r'name="confirmed" value="(\w+)"', post(client, seat, **typed).text)

    post(client, seat, confirmed=confirmed, **typed | {"f6": "1.00"})
    assert not Answer.objects.exists()
    post(client, seat, confirmed=confirmed, **typed)
    assert Answer.objects.count() == 1


def test_answering_what_one_skipped_takes_the_seat_back(seat):
    answers.skip(seat, "Illegible")

    assert answers.submit(seat, cast.entries(**cast.PAYSLIP)).kind == Answer.Kind.SEATED


def test_a_blank_form_has_its_readers_language_and_nobody_elses_values(client, seat, second):
    def opened(member, language):
        client.force_login(member.user)
        headers = {"Accept-Language": language}
        return client.get("/p/acme/annotate/", headers=headers, follow=True).text

    post(client, seat, "draft/", f2="Typed by the first")
    assert "Give a value" in post(client, seat, tab="b", revision=1).text
    assert "Typed by the first" in opened(seat.member, "en")

    english, spanish = opened(second, "en"), opened(second, "es")
    assert 'name="f2"' in english
    assert "Typed by the first" not in english
    assert "Give a value" not in english
    assert (">Ausente</label>" in english, ">Ausente</label>" in spanish) == (False, True)

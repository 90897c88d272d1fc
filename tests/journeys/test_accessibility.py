"""Every page, under axe for WCAG 2.2 AA: light in English, dark and narrow in Spanish."""

import re
from decimal import Decimal
from urllib.parse import urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.urls import get_resolver, resolve

from annotate.domain import bulk_actions
from annotate.domain.accounts import identities, invitations, mail, recovery, tokens, users
from annotate.domain.annotation import assignment, pilots
from annotate.domain.contracts import drafts, examples, versions
from annotate.domain.contracts.revisions import Revision
from annotate.domain.contracts.starters import starter
from annotate.domain.exports import files, releases
from annotate.domain.model_runs import plans
from annotate.domain.runs import held_out_scores, order_tests
from annotate.jobs import runner
from annotate.models import Mail, ModelServer, Release, Role
from annotate.runtime import sealing
from extraction import Contract, InputError
from extraction.answers import Entry, State
from extraction.loop.settings import Policy
from tests.support import cast
from tests.support.sign_in import use_provider

# These take a POST, or send a file.
NOT_PAGES = {
    *("sign-out", "demo-sign-in", "language", "skip", "draft", "look", "bulk", "export"),
    *("valid-lines", "retry", "download", "contract-file", "invite", "withdraw", "role"),
    *("discard", "remedy", "audit", "start-pilot", "end-pilot", "add-example", "remove-example"),
    *("pin", "export-release", "compare", "loosen", "alias", "export-verdicts", "open"),
    *("unseal", "search-held-out"),
    "export-values",
    "variants-file",
    *("upload-originals", "original", "original-page", "page-words", "whole-text"),
    *("decision-draft", "erase-many", "end-duel"),
    *("revoke-token", "steer-run"),
    *("archive", "unarchive", "export-history", "resend"),
    # These need a provider or a code, and are made of the same parts as the pages beside them.
    *("provider", "provider-callback", "sign-in-code", "link-account", "two-step-off"),
}
TEXT = "Order A-17\nACME, Lyon\nPen  2  4.00\fInk  1  5.50\nTotal EUR 9.50"
PEN = {"name": "Pen", "quantity": 2, "amount": 4}
ORDER = {
    "number": "A-17",
    "placed": None,
    "buyer": {"name": "ACME", "city": "Lyon"},
    "currency": "EUR",
    "items": [PEN],
    "total": Decimal("9.50"),
}
OTHER_READING = {
    "number": "A-71",
    "currency": Entry(State.AMBIGUOUS, note="No currency for the ink"),
    "items": [PEN | {"amount": 2}, {"name": "Ink", "quantity": 1, "amount": Decimal("5.50")}],
}


@pytest.fixture
def project(db):
    return cast.new_project(starter("order").schema)


def revise(manager, example):
    """Two versions, each with a release, and a draft of a third. Returns their paths."""
    project = manager.project
    examples.add(manager, example, "total", "The last line.")
    for name in ("v1", "v2"):
        runner.run(releases.request(project, manager, name, accepts_ill_defined=True).pk)
        drafts.save(project, Contract(project.contract.schema | {"description": name}))
        if name == "v1":
            draft = drafts.current(project)
            revision = Revision(project.version, draft.contract, draft.origins)
            runner.run(versions.publish(manager, revision, "Shorter guidelines").pk)
    return [
        *("contract/versions/2/", "contract/draft/", "contract/draft/source/"),
        "contract/draft/check/?name=items_add_up",
        *("contract/draft/publish/", "agreement/annotators/", "agreement/pilots/", "releases/"),
        *(f"agreement/field/?path={path}" for path in ("currency", "items[].name")),
        f"releases/{Release.objects.latest('pk').pk}/?against=v1",
    ]


def compare_and_hold_out(manager, run, wrong, broken):
    """A second run, a variant and a scoring of the held-out split. Returns their paths."""
    project = manager.project
    bulk_actions.vary_order(manager, project.documents.filter(pk=wrong.pk))
    wrong.refresh_from_db()
    variant = wrong.variants.first()
    order_tests.confirm_or_reject(manager, variant, holds=True, shown=variant.document.gold.digest)
    outputs = [
        {"id": wrong.key, "output": ORDER | {"total": 4}},
        {"id": variant.key, "output": ORDER},
        {"id": "apart", "output": ORDER},
    ]
    cast.upload(project, "documents", [{"id": "apart", "text": "Order", "split": "test"}])
    cast.upload(project, "references", [{"id": "apart", "answer": ORDER}])
    later = cast.upload(project, "outputs", outputs, run="Made up too").run_id
    held_out_scores.score(manager, project.runs.get(pk=later))
    both, apart = f"runs/{run}/compare/{later}/", project.documents.get(key="apart")
    return [
        *(both, f"{both}documents/", f"{both}documents/{broken.pk}/", "runs/suspects/"),
        *("runs/held-out/", f"runs/{later}/held-out/", f"runs/{later}/verdicts/{apart.pk}/"),
        *("runs/variants/", f"runs/variants/{variant.pk}/", f"runs/{later}/variants/{variant.pk}/"),
    ]


def run_the_loop(manager, document):
    """A scripted run that its budget has paused. Returns its paths."""
    asked = plans.RunRequest("Scripted", policy=Policy(budget_tokens=12_000))
    plan = plans.start(manager, asked)
    runner.run(plan.job_id)
    journal = f"runs/{plan.run_id}/journal/"
    return [
        journal,
        f"{journal}{document.pk}/",
        f"runs/{plan.run_id}/copy/",
        "runs/registries/",
        "runs/new/",
    ]


def own_account(manager, settings):
    use_provider(settings, "https://login.example.org")
    settings.EMAIL_HOST = "mail.example.org"
    user, invitation = manager.user, invitations.invite(manager, Role.ANNOTATOR)
    identities.link(user, identities.Identity("1", "mary@example.org"))
    mail.invitation(invitation, "baby@example.org")
    body = sealing.opened(mail.confirmation(user, "mary@example.org", "").sealed_body)
    Mail.objects.update(state=Mail.State.FAILED, error="451 Try later")
    return [
        *(f"/account/{page}" for page in ("", "two-step/", "unlink/", "address/")),
        *("/password/forgotten/", re.search(r"/account/address/\S+", body)[0]),
        f"/sign-in/once/{(other := users.add_user('Jane Roe')).pk}/"
        f"{recovery.sign_in_token(other.name)[1]}/",
    ]


@pytest.fixture
def pages(project, first, second, manager, settings):
    """Each page's path, and a key to press there for a state that the path alone does not show."""
    users.add_user(manager.user.name, is_administrator=True)
    cast.upload(
        project, "documents", [{"id": f"d{n}", "text": TEXT, "family": "a"} for n in range(6)]
    )
    pilots.start(project, 6)
    wrong, broken, disputed, half_done, *_rest = project.documents.order_by("pk")
    for reading in ({}, {}, OTHER_READING):
        cast.answer(first, **ORDER)
        cast.answer(second, **ORDER | reading)
    cast.answer(manager, **ORDER)
    cast.answer(first, **ORDER)
    blind_to = cast.answer(first, **ORDER).document
    outputs = [
        {"id": wrong.key, "output": ORDER | {"total": 4}},
        {"id": broken.key, "output": "{,"},
    ]
    run = cast.upload(project, "outputs", outputs, manager, run="Made up").run_id
    with pytest.raises(InputError):
        cast.upload(project, "documents", [{"id": "no text"}], manager)
    runner.run(files.request(manager, files.Kind.GOLD).pk)
    imported = project.jobs.filter(kind="import").earliest("pk")
    seat = f"annotate/{manager.seats.get(document=half_done).pk}/"
    in_project = [
        *("", "contract/", "agreement/", "settings/", "answers/", "documents/", "runs/", "team/"),
        *("adjudicate/", f"documents/{disputed.pk}/", f"documents/{blind_to.pk}/", "nowhere/"),
        *(f"runs/{run}/", f"runs/{run}/verdicts/", "data/", "data/upload/outputs/", seat),
        f"runs/{run}/values/",
        *("data/jobs/", "data/imports/", f"data/imports/{imported.pk}/undo/", "settings/delete/"),
        *(f"runs/{run}/rename/", f"runs/{run}/delete/", f"runs/{run}/unread/", "runs/duels/"),
        *(f"runs/{run}/verdicts/{document.pk}/" for document in (wrong, broken)),
        *(f"data/jobs/{job.pk}/" for job in manager.jobs.all()),
    ]
    in_project += ["history/", f"team/{first.pk}/remove/", f"documents/{wrong.pk}/erase/"]
    in_project += compare_and_hold_out(manager, run, wrong, broken)
    in_project += run_the_loop(manager, wrong)
    in_project += revise(manager, wrong)
    assignment.claim_next(manager)
    paths = ["/", "/new/", "/sign-in/", f"/join/{invitations.invite(manager, Role.REVIEWER)}/"]
    tokens.create(manager.user, "Nightly")
    forgetful = users.add_user("John Roe")
    reset = f"/password/{forgetful.pk}/{recovery.reset_token(forgetful, manager.user)}/"
    paths += ["/tokens/", "/accounts/", f"/accounts/{forgetful.pk}/lock/", "/password/", reset]
    paths += own_account(manager, settings)
    server = ModelServer.objects.create(name="local", url="http://127.0.0.1/v1")
    paths += ["/model-servers/", f"/model-servers/{server.pk}/"]
    states = [("annotate/", key) for key in ("a", "Control+Enter", "Alt+g", "Alt+k", "Escape ?")]
    return [
        *((path, "") for path in paths),
        *((f"/p/acme/{path}", keys) for path, keys in [*((p, "") for p in in_project), *states]),
    ]


def route_names(patterns):
    for pattern in (p for p in patterns if getattr(p, "namespace", None) != "api"):
        yield from (
            route_names(pattern.url_patterns)
            if hasattr(pattern, "url_patterns")
            else [pattern.name]
        )


@pytest.mark.parametrize(
    "options",
    [
        {"color_scheme": "light"},
        {"color_scheme": "dark", "locale": "es-PE", "viewport": {"width": 768, "height": 1024}},
    ],
    ids=["light", "dark, Spanish, tablet"],
)
def test_no_page_has_a_serious_fault_or_scrolls_sideways(visit, manager, pages, options):
    page, axe, faults, seen = visit(manager, **options), Axe(), [], set()
    tags = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"]
    for path, keys in pages:
        status = page.goto(path).status
        assert status == (404 if "nowhere" in path else 200), path
        for key in keys.split():
            page.keyboard.press(key)
        page.wait_for_function("() => !document.querySelector('.htmx-request')")
        result = axe.run(page, options={"runOnly": tags, "resultTypes": ["violations"]}).response
        faults += [
            f"{path} {keys}: {found['id']} {found['nodes'][0]['html'][:120]}"
            for found in result["violations"]
            if found["impact"] in ("serious", "critical")
        ]
        if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            faults.append(f"{path} {keys}: scrolls sideways")
        if "nowhere" not in path:
            seen |= {resolve(urlsplit(p).path).url_name for p in (path, page.url)}

    assert faults == []
    assert set(route_names(get_resolver().url_patterns)) - seen == NOT_PAGES

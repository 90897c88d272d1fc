"""Every route, with who may use it and what to send it. A new route needs one line here.

`{names}` in the arguments and the posted form stand for the ids in `planted.plant`.
"""

from dataclasses import dataclass, field

ANYONE, SIGNED_IN, ADMINISTRATOR = "anyone", "signed in", "administrator"
ANNOTATOR, REVIEWER, MANAGER = "annotator", "reviewer", "manager"


@dataclass(frozen=True)
class Route:
    least: str
    # One set of arguments for each visit, after the project's slug, separated by spaces.
    visits: tuple[str, ...] = ("",)
    posts: tuple[dict[str, str], ...] = field(default=({},))
    # Posting to it is how a person agrees to stop being blind.
    ends_blindness: bool = False
    query: str = ""

    @property
    def is_in_project(self):
        return self.least in (ANNOTATOR, REVIEWER, MANAGER)


_SEATS = "{own_seat}", "{own_disputed_seat}", "{other_seat}", "{drafted_seat}", "{skipped_seat}"
_DOCUMENTS = "{open}", "{disputed}", "{gold}", "{untouched}", "{reopened}"
_TWO_RUNS = "{pinned_run} {run}", "{pinned_run} {pinned_run}"
_JOBS = "{own_job}", "{other_export}"
_ON_ALL = {"all_matching": "on", "text": "Again"}

ROUTES = {
    "projects": Route(SIGNED_IN),
    "new-project": Route(ADMINISTRATOR, posts=({"name": "A", "starter": "order", "overlap": "2"},)),
    "sign-in": Route(ANYONE),
    "sign-in-code": Route(ANYONE, posts=({"code": "000000"},)),
    "sign-in-once": Route(ANYONE, ("1 made-up",)),
    "provider": Route(ANYONE),
    "provider-callback": Route(ANYONE, query="?code=made-up&state=made-up"),
    "forgotten-password": Route(ANYONE, posts=({"address": "john@example.org"},)),
    "demo-sign-in": Route(ANYONE, posts=({"name": "Mary Major"},)),
    "sign-out": Route(SIGNED_IN),
    "language": Route(ANYONE, posts=({"language": "en", "next": "/p/acme/"},)),
    "join": Route(ANYONE, ("{used_token}",), ({"name": "A", "password": "not-a-real-one"},)),
    "password": Route(SIGNED_IN),
    "reset-password": Route(ANYONE, ("1 made-up",), ({"new": "not-real", "again": "not-real"},)),
    "account": Route(SIGNED_IN),
    "two-step-on": Route(SIGNED_IN),
    "two-step-off": Route(SIGNED_IN),
    "link-account": Route(SIGNED_IN),
    "unlink-account": Route(SIGNED_IN),
    "address": Route(SIGNED_IN),
    "confirm-address": Route(SIGNED_IN, ("made-up",)),
    "accounts": Route(ADMINISTRATOR, posts=({"name": "Mary Major"},)),
    "lock-account": Route(ADMINISTRATOR, ("{other_user}",)),
    "tokens": Route(SIGNED_IN),
    "revoke-token": Route(SIGNED_IN, ("{other_token}",)),
    "home": Route(ANNOTATOR),
    "contract": Route(ANNOTATOR),
    "contract-file": Route(ANNOTATOR),
    "version": Route(ANNOTATOR, ("1", "2")),
    "contract-edit": Route(MANAGER),
    "contract-source": Route(
        MANAGER, posts=({"source": "properties:\n  town:\n    type: string"},)
    ),
    "contract-check": Route(
        MANAGER, posts=({"pattern": "formula", "formula": "True", "action": "save"},)
    ),
    "discard": Route(MANAGER),
    "publish": Route(MANAGER, posts=({"publish": "", "etag": "stale"},)),
    "add-example": Route(
        REVIEWER, _DOCUMENTS, ({"field": "meeting_city", "explanation": "Plain"},)
    ),
    "remove-example": Route(REVIEWER, ("{example}",)),
    "field": Route(REVIEWER, query="?path=meeting_city"),
    "remedy": Route(MANAGER, posts=({"remedy": "none"},), query="?path=meeting_city"),
    "annotators": Route(REVIEWER),
    "audit": Route(MANAGER, posts=({"percent": "100"},)),
    "pilots": Route(REVIEWER),
    "start-pilot": Route(MANAGER, posts=({"size": "1"},)),
    "end-pilot": Route(MANAGER),
    "duels": Route(REVIEWER, posts=({"first": "{run}", "second": "{made_run}", "labels": "12"},)),
    "end-duel": Route(MANAGER, posts=({"duel": "1"},)),
    "releases": Route(MANAGER, posts=({"name": "v3", "accepts_ill_defined": "on"},)),
    "release": Route(MANAGER, ("{release}",), query="?against=v2"),
    "export-release": Route(MANAGER, ("{release}", "{later_release}")),
    "pin": Route(MANAGER, ("{run}",), ({"release": "v1"},)),
    "annotate": Route(ANNOTATOR),
    "seat": Route(ANNOTATOR, _SEATS, ({"f1": "Lima"},)),
    "draft": Route(ANNOTATOR, _SEATS, ({"f1": "Li"},)),
    "skip": Route(ANNOTATOR, _SEATS, ({"reason": "Torn"},)),
    "answers": Route(ANNOTATOR),
    "agreement": Route(REVIEWER),
    "adjudicate-next": Route(REVIEWER),
    "adjudicate": Route(REVIEWER, _DOCUMENTS, ({"etag": "2.0.0", "f1.pick": "0"},)),
    "decision-draft": Route(REVIEWER, _DOCUMENTS, ({"f1.pick": "0"},)),
    "documents": Route(REVIEWER),
    "bulk": Route(
        REVIEWER,
        posts=(
            {"action": "send_back"} | _ON_ALL,
            {"action": "reopen", "documents": "{gold}", "text": "Again"},
            {"action": "test", "documents": "{open}"},
        ),
    ),
    "document": Route(REVIEWER, _DOCUMENTS),
    "look": Route(REVIEWER, ("{open}",), ends_blindness=True),
    "unseal": Route(REVIEWER, ("{open}",), ends_blindness=True),
    "search-held-out": Route(REVIEWER, query="?search=goldtext"),
    "runs": Route(REVIEWER),
    "run": Route(REVIEWER, ("{run}", "{pinned_run}")),
    "verdicts": Route(REVIEWER, ("{run}", "{pinned_run}")),
    "review": Route(
        REVIEWER,
        ("{run} {open}", "{run} {gold}", "{pinned_run} {reopened}"),
        ({"kind": "confirmed", "shown": "{shown}"},),
    ),
    "compare": Route(REVIEWER),
    "comparison": Route(REVIEWER, _TWO_RUNS),
    "changes": Route(REVIEWER, _TWO_RUNS),
    "pair": Route(REVIEWER, ("{run} {run} {gold}", "{pinned_run} {pinned_run} {reopened}")),
    "loosen": Route(MANAGER, ("{run}",)),
    "alias": Route(
        MANAGER, ("{run} {gold}", "{pinned_run} {reopened}"), ({"path": "meeting_city"},)
    ),
    "export-verdicts": Route(REVIEWER, ("{run}", "{pinned_run}"), ({}, {"format": "csv"})),
    "values": Route(REVIEWER, ("{run}", "{pinned_run}")),
    "export-values": Route(REVIEWER, ("{run}", "{pinned_run}"), ({}, {"format": "csv"})),
    "unread": Route(REVIEWER, ("{run}", "{pinned_run}")),
    "suspects": Route(REVIEWER),
    "split": Route(REVIEWER),
    "held-out": Route(REVIEWER, ("{run}", "{pinned_run}")),
    "open": Route(REVIEWER, ("{run} {open}", "{run} {gold}", "{pinned_run} {reopened}")),
    "variants": Route(REVIEWER),
    "variants-file": Route(MANAGER),
    "variant": Route(REVIEWER, ("{variant}",), ({"holds": "yes", "shown": "stale"},)),
    "flip": Route(REVIEWER, ("{pinned_run} {variant}",)),
    "new-run": Route(MANAGER),
    "copy-run": Route(MANAGER, ("{made_run}",)),
    "steer-run": Route(MANAGER, ("{made_run}",), ({"cancel": ""},)),
    "progress": Route(REVIEWER, ("{made_run}",)),
    "journal": Route(REVIEWER, ("{made_run} {open}", "{made_run} {gold}")),
    "registries": Route(MANAGER),
    "model-servers": Route(ADMINISTRATOR, posts=({"name": "A", "url": "http://127.0.0.1/v1"},)),
    "model-server": Route(ADMINISTRATOR, ("1",), ({"remove": ""},)),
    "settings": Route(MANAGER, posts=({"name": "A", "overlap": "1"},)),
    "data": Route(MANAGER),
    "upload": Route(MANAGER, ("documents", "outputs", "label-studio")),
    "export": Route(MANAGER, ("gold", "annotations", "documents")),
    "jobs": Route(MANAGER),
    "job": Route(MANAGER, _JOBS),
    "valid-lines": Route(MANAGER, _JOBS),
    "retry": Route(MANAGER, _JOBS),
    "download": Route(MANAGER, _JOBS),
    "upload-originals": Route(MANAGER),
    "original": Route(ANNOTATOR, _DOCUMENTS),
    "original-page": Route(ANNOTATOR, ("{open} 1",)),
    "page-words": Route(ANNOTATOR, ("{open} 1",)),
    "whole-text": Route(ANNOTATOR, _DOCUMENTS),
    "history": Route(MANAGER),
    "export-history": Route(MANAGER, posts=({"looks": "on"}, {"format": "csv"})),
    "archive": Route(MANAGER),
    "unarchive": Route(MANAGER),
    "remove-member": Route(MANAGER, ("{member}",)),
    # Unconfirmed, since the files that an erasure deletes would not come back with the rows.
    "erase": Route(MANAGER, ("{open}", "{gold}")),
    "erase-many": Route(MANAGER, posts=({"all_matching": "on"}, {"documents": "{gold}"})),
    "delete-project": Route(MANAGER, posts=({"slug": "another"},)),
    "imports": Route(MANAGER),
    "undo": Route(MANAGER, ("{own_job}",)),
    "rename-run": Route(MANAGER, ("{run}",), ({"name": "Another name"},)),
    "delete-run": Route(MANAGER, ("{run}",), ({"confirmed": "on"},)),
    "team": Route(MANAGER),
    "invite": Route(MANAGER, posts=({"role": "manager"},)),
    "resend": Route(MANAGER, ("{invitation}",)),
    "withdraw": Route(MANAGER, ("{invitation}",)),
    "role": Route(MANAGER, ("{member}",), ({"role": "manager"},)),
}

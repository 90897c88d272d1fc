"""Every page's address, grouped by feature."""

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView
from django.urls import include, path
from django.views.i18n import set_language

from annotate.api import root
from annotate.views import (
    adjudication,
    agreement,
    documents,
    history,
    imports,
    jobs,
    projects,
    retention,
)
from annotate.views.accounts import (
    administration,
    joining,
    own_account,
    passwords,
    provider,
    sign_in,
    team,
    tokens,
)
from annotate.views.annotation import pilots, workbench
from annotate.views.common import errors
from annotate.views.contracts import checks, editor, examples, publishing, versions
from annotate.views.exports import files, releases
from annotate.views.model_runs import plans, servers
from annotate.views.runs import (
    comparisons,
    duels,
    held_out,
    lifecycle,
    reports,
    reviews,
    thresholds,
    values,
    variants,
)

handler400 = errors.bad_request
handler404 = errors.not_found
handler500 = errors.server_error

_DOCUMENT = "documents/<int:document_id>/"
_RUN = "runs/<int:run_id>/"
_VERDICT = _RUN + "verdicts/<int:document_id>/"
_TWO_RUNS = _RUN + "compare/<int:later_id>/"

_in_project = [
    # Projects
    path("", projects.home, name="home"),
    path("settings/", projects.settings, name="settings"),
    path("settings/archive/", projects.archive, name="archive"),
    path("settings/unarchive/", projects.unarchive, name="unarchive"),
    # Accounts
    path("team/", team.team, name="team"),
    path("team/invitations/", team.invite, name="invite"),
    path("team/invitations/<int:invitation_id>/resend/", team.resend, name="resend"),
    path("team/invitations/<int:invitation_id>/withdraw/", team.withdraw, name="withdraw"),
    path("team/<int:member_id>/role/", team.change_role, name="role"),
    path("team/<int:member_id>/remove/", team.remove_member, name="remove-member"),
    # Contracts
    path("contract/", versions.contract, name="contract"),
    path("contract.json", versions.contract_file, name="contract-file"),
    path("contract/versions/<int:number>/", versions.version, name="version"),
    path("contract/draft/", editor.edit, name="contract-edit"),
    path("contract/draft/source/", editor.source, name="contract-source"),
    path("contract/draft/check/", checks.check, name="contract-check"),
    path("contract/draft/discard/", editor.discard, name="discard"),
    path("contract/draft/publish/", publishing.publish, name="publish"),
    path("contract/examples/<int:example_id>/remove/", examples.remove, name="remove-example"),
    path(_DOCUMENT + "example/", examples.add, name="add-example"),
    # Documents
    path("documents/", documents.document_list, name="documents"),
    path("documents/bulk/", documents.bulk_action, name="bulk"),
    path("documents/search-held-out/", documents.search_held_out, name="search-held-out"),
    path(_DOCUMENT, documents.document, name="document"),
    path(_DOCUMENT + "look/", documents.look_anyway, name="look"),
    path(_DOCUMENT + "unseal/", documents.unseal, name="unseal"),
    path(_DOCUMENT + "original/", documents.download_original, name="original"),
    path(_DOCUMENT + "original/text/", documents.whole_text, name="whole-text"),
    path(_DOCUMENT + "original/<int:number>/", documents.page_picture, name="original-page"),
    path(_DOCUMENT + "original/<int:number>/words/", documents.words_on_page, name="page-words"),
    # Annotation
    path("annotate/", workbench.annotate, name="annotate"),
    path("annotate/<int:seat_id>/", workbench.seat, name="seat"),
    path("annotate/<int:seat_id>/skip/", workbench.skip, name="skip"),
    path("annotate/<int:seat_id>/draft/", workbench.draft, name="draft"),
    path("answers/", workbench.own_answers, name="answers"),
    path("agreement/pilots/", pilots.pilot_list, name="pilots"),
    path("agreement/pilots/start/", pilots.start_pilot, name="start-pilot"),
    path("agreement/pilots/end/", pilots.end_pilot, name="end-pilot"),
    # Agreement
    path("agreement/", agreement.overview, name="agreement"),
    path("agreement/field/", agreement.field, name="field"),
    path("agreement/field/remedy/", agreement.remedy, name="remedy"),
    path("agreement/annotators/", agreement.annotators, name="annotators"),
    # Adjudication
    path("adjudicate/", adjudication.adjudicate_next, name="adjudicate-next"),
    path("adjudicate/<int:document_id>/", adjudication.adjudicate, name="adjudicate"),
    path("adjudicate/<int:document_id>/draft/", adjudication.draft, name="decision-draft"),
    path("agreement/annotators/audit/", adjudication.audit, name="audit"),
    # Imports
    path("data/upload/<slug:kind>/", imports.upload, name="upload"),
    path("data/originals/", imports.upload_originals, name="upload-originals"),
    path("data/jobs/<int:job_id>/valid-lines/", imports.import_valid_lines, name="valid-lines"),
    path("data/imports/", imports.import_list, name="imports"),
    path("data/imports/<int:job_id>/undo/", imports.undo_import, name="undo"),
    # Exports
    path("data/export/<slug:kind>/", files.export, name="export"),
    path("data/jobs/<int:job_id>/download/", files.download, name="download"),
    path("releases/", releases.release_list, name="releases"),
    path("releases/<int:release_id>/", releases.release, name="release"),
    path("releases/<int:release_id>/export/", releases.export, name="export-release"),
    # Jobs
    path("data/", jobs.data, name="data"),
    path("data/jobs/", jobs.job_list, name="jobs"),
    path("data/jobs/<int:job_id>/", jobs.job, name="job"),
    path("data/jobs/<int:job_id>/retry/", jobs.retry, name="retry"),
    # Runs
    path("runs/", reports.run_list, name="runs"),
    path(_RUN, reports.report, name="run"),
    path(_RUN + "rename/", lifecycle.rename, name="rename-run"),
    path(_RUN + "delete/", lifecycle.delete, name="delete-run"),
    path(_RUN + "pin/", reports.pin, name="pin"),
    path(_RUN + "loosen/", reports.loosen, name="loosen"),
    path(_RUN + "verdicts/", reviews.verdict_list, name="verdicts"),
    path(_RUN + "verdicts/export/", reviews.export, name="export-verdicts"),
    path(_RUN + "unread/", thresholds.unread, name="unread"),
    path(_RUN + "values/", values.value_list, name="values"),
    path(_RUN + "values/export/", values.export, name="export-values"),
    path(_VERDICT, reviews.review, name="review"),
    path(_VERDICT + "alias/", reviews.alias, name="alias"),
    path("runs/suspects/", reviews.suspect_list, name="suspects"),
    path("runs/compare/", comparisons.pick, name="compare"),
    path(_TWO_RUNS, comparisons.comparison, name="comparison"),
    path(_TWO_RUNS + "documents/", comparisons.changes, name="changes"),
    path(_TWO_RUNS + "documents/<int:document_id>/", comparisons.pair, name="pair"),
    path("runs/duels/", duels.duel_page, name="duels"),
    path("runs/duels/end/", duels.end_duel, name="end-duel"),
    path("runs/held-out/", held_out.split, name="split"),
    path(_RUN + "held-out/", held_out.report, name="held-out"),
    path(_VERDICT + "open/", held_out.open_anyway, name="open"),
    path("runs/variants/", variants.variant_list, name="variants"),
    path("runs/variants.jsonl", variants.download, name="variants-file"),
    path("runs/variants/<int:variant_id>/", variants.check, name="variant"),
    path(_RUN + "variants/<int:variant_id>/", variants.flip, name="flip"),
    # Model runs
    path("runs/new/", plans.new_run, name="new-run"),
    path("runs/registries/", servers.registry_list, name="registries"),
    path(_RUN + "copy/", plans.new_run, name="copy-run"),
    path(_RUN + "steer/", plans.steer, name="steer-run"),
    path(_RUN + "journal/", plans.progress, name="progress"),
    path(_RUN + "journal/<int:document_id>/", plans.journal, name="journal"),
    # History
    path("history/", history.event_list, name="history"),
    path("history/export/", history.export, name="export-history"),
    # Retention
    path(_DOCUMENT + "erase/", retention.erase, name="erase"),
    path("documents/erase/", retention.erase_many, name="erase-many"),
    path("settings/delete/", retention.delete_project, name="delete-project"),
]

urlpatterns = [
    path("", projects.project_list, name="projects"),
    path("new/", projects.new_project, name="new-project"),
    path("sign-in/", sign_in.SignInView.as_view(), name="sign-in"),
    path("sign-in/code/", sign_in.code, name="sign-in-code"),
    path("sign-in/once/<int:user_id>/<slug:token>/", sign_in.once, name="sign-in-once"),
    path("sign-in/oidc/", provider.leave, name="provider"),
    path("sign-in/oidc/callback/", provider.callback, name="provider-callback"),
    path("sign-in/demo/", sign_in.demo_sign_in, name="demo-sign-in"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("language/", login_not_required(set_language), name="language"),
    path("join/<slug:token>/", joining.join, name="join"),
    path("password/", passwords.change, name="password"),
    path("password/forgotten/", passwords.forgotten, name="forgotten-password"),
    path("password/<int:user_id>/<slug:token>/", passwords.reset, name="reset-password"),
    path("account/", own_account.overview, name="account"),
    path("account/two-step/", own_account.turn_two_step_on, name="two-step-on"),
    path("account/two-step/off/", own_account.turn_two_step_off, name="two-step-off"),
    path("account/link/", own_account.link, name="link-account"),
    path("account/unlink/", own_account.unlink, name="unlink-account"),
    path("account/address/", own_account.change_address, name="address"),
    path("account/address/<str:token>/", own_account.confirm_address, name="confirm-address"),
    path("accounts/", administration.account_list, name="accounts"),
    path("accounts/<int:user_id>/lock/", administration.lock, name="lock-account"),
    path("tokens/", tokens.token_list, name="tokens"),
    path("tokens/<int:token_id>/revoke/", tokens.revoke, name="revoke-token"),
    path("model-servers/", servers.server_list, name="model-servers"),
    path("model-servers/<int:server_id>/", servers.server_list, name="model-server"),
    path(root.PREFIX, root.urls()),
    path("p/<slug:slug>/", include(_in_project)),
]

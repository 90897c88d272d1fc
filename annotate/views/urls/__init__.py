from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView
from django.urls import include, path
from django.views.i18n import set_language

from annotate.views import (
    accounts,
    adjudicating,
    agreement,
    annotating,
    documents,
    editing,
    errors,
    examples,
    passwords,
    projects,
    releases,
    team,
    versions,
)
from annotate.views.urls import api, data, extracting, keeping, originals, runs

handler404 = errors.not_found
handler500 = errors.server_error

_in_project = [
    path("", projects.home, name="home"),
    path("contract/", versions.contract, name="contract"),
    path("contract.json", versions.contract_file, name="contract-file"),
    path("contract/versions/<int:number>/", versions.version, name="version"),
    path("contract/draft/", editing.edit, name="contract-edit"),
    path("contract/draft/source/", editing.source, name="contract-source"),
    path("contract/draft/discard/", editing.discard, name="discard"),
    path("contract/draft/publish/", versions.publish, name="publish"),
    path("contract/examples/<int:example_id>/remove/", examples.remove, name="remove-example"),
    path("agreement/", agreement.overview, name="agreement"),
    path("agreement/field/", agreement.field, name="field"),
    path("agreement/field/remedy/", agreement.remedy, name="remedy"),
    path("agreement/annotators/", agreement.annotators, name="annotators"),
    path("agreement/annotators/audit/", agreement.audit, name="audit"),
    path("agreement/pilots/", agreement.pilot_list, name="pilots"),
    path("agreement/pilots/start/", agreement.start_pilot, name="start-pilot"),
    path("agreement/pilots/end/", agreement.end_pilot, name="end-pilot"),
    path("settings/", projects.settings, name="settings"),
    path("annotate/", annotating.annotate, name="annotate"),
    path("annotate/<int:seat_id>/", annotating.seat, name="seat"),
    path("annotate/<int:seat_id>/skip/", annotating.skip, name="skip"),
    path("annotate/<int:seat_id>/draft/", annotating.draft, name="draft"),
    path("answers/", annotating.own_answers, name="answers"),
    path("adjudicate/", adjudicating.adjudicate_next, name="adjudicate-next"),
    path("adjudicate/<int:document_id>/", adjudicating.adjudicate, name="adjudicate"),
    path("documents/", documents.document_list, name="documents"),
    path("documents/bulk/", documents.bulk_action, name="bulk"),
    path("documents/<int:document_id>/", documents.document, name="document"),
    path("documents/<int:document_id>/look/", documents.look_anyway, name="look"),
    path("documents/<int:document_id>/example/", examples.add, name="add-example"),
    *runs.in_project,
    path("releases/", releases.release_list, name="releases"),
    path("releases/<int:release_id>/", releases.release, name="release"),
    path("releases/<int:release_id>/export/", releases.export, name="export-release"),
    *data.in_project,
    *extracting.in_project,
    *originals.in_project,
    *keeping.in_project,
    path("team/", team.team, name="team"),
    path("team/invitations/", team.invite, name="invite"),
    path("team/invitations/<int:invitation_id>/withdraw/", team.withdraw, name="withdraw"),
    path("team/<int:member_id>/role/", team.change_role, name="role"),
]

urlpatterns = [
    path("", projects.project_list, name="projects"),
    path("new/", projects.new_project, name="new-project"),
    path("sign-in/", accounts.SignInView.as_view(), name="sign-in"),
    path("sign-in/demo/", accounts.demo_sign_in, name="demo-sign-in"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("language/", login_not_required(set_language), name="language"),
    path("join/<slug:token>/", accounts.join, name="join"),
    path("password/", passwords.change, name="password"),
    path("password/<int:user_id>/<slug:token>/", passwords.reset, name="reset-password"),
    path("accounts/", passwords.account_list, name="accounts"),
    path("accounts/<int:user_id>/lock/", passwords.lock, name="lock-account"),
    *api.elsewhere,
    *extracting.elsewhere,
    *originals.elsewhere,
    path("p/<slug:slug>/", include(_in_project)),
]

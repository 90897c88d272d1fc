from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView
from django.urls import include, path
from django.views.i18n import set_language

from annotate.views import accounts, adjudicating, annotating, data, documents, projects, runs, team

_in_project = [
    path("", projects.home, name="home"),
    path("contract/", projects.contract, name="contract"),
    path("contract.json", projects.contract_file, name="contract-file"),
    path("agreement/", projects.agreement, name="agreement"),
    path("settings/", projects.settings, name="settings"),
    path("annotate/", annotating.annotate, name="annotate"),
    path("annotate/<int:seat_id>/", annotating.seat, name="seat"),
    path("annotate/<int:seat_id>/skip/", annotating.skip, name="skip"),
    path("annotate/<int:seat_id>/draft/", annotating.draft, name="draft"),
    path("answers/", annotating.answers, name="answers"),
    path("adjudicate/", adjudicating.adjudicate_next, name="adjudicate-next"),
    path("adjudicate/<int:document_id>/", adjudicating.adjudicate, name="adjudicate"),
    path("documents/", documents.document_list, name="documents"),
    path("documents/bulk/", documents.bulk_action, name="bulk"),
    path("documents/<int:document_id>/", documents.document, name="document"),
    path("documents/<int:document_id>/look/", documents.look_anyway, name="look"),
    path("runs/", runs.run_list, name="runs"),
    path("runs/<int:run_id>/", runs.report, name="run"),
    path("runs/<int:run_id>/verdicts/", runs.verdict_list, name="verdicts"),
    path("runs/<int:run_id>/verdicts/<int:document_id>/", runs.review, name="review"),
    path("data/", data.data, name="data"),
    path("data/upload/<slug:kind>/", data.upload, name="upload"),
    path("data/export/<slug:kind>/", data.export, name="export"),
    path("data/jobs/<int:job_id>/", data.job, name="job"),
    path("data/jobs/<int:job_id>/valid-lines/", data.import_valid_lines, name="valid-lines"),
    path("data/jobs/<int:job_id>/download/", data.download, name="download"),
    path("team/", team.team, name="team"),
    path("team/invitations/", team.invite, name="invite"),
    path("team/invitations/<int:invitation_id>/withdraw/", team.withdraw, name="withdraw"),
    path("team/<int:member_id>/role/", team.change_role, name="role"),
]

urlpatterns = [
    path("", projects.project_list, name="projects"),
    path("new/", projects.new_project, name="new-project"),
    path("sign-in/", accounts.sign_in, name="sign-in"),
    path("sign-in/demo/", accounts.demo_sign_in, name="demo-sign-in"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("language/", login_not_required(set_language), name="language"),
    path("join/<slug:token>/", accounts.join, name="join"),
    path("p/<slug:slug>/", include(_in_project)),
]

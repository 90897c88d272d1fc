from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from annotate.domain.accounts import invitations, mail
from annotate.forms.accounts import SignUpForm
from annotate.jobs import tasks
from annotate.models import Invitation, User
from annotate.views.accounts import provider
from annotate.views.common.pages import showing_refusal


@login_not_required
@require_http_methods(["GET", "POST"])
def join(request: HttpRequest, token: str) -> HttpResponse:
    invitation = invitations.find(token)
    if invitation is None:
        return render(request, "accounts/link_expired.html", status=404)
    identity = provider.proved(request)
    form = SignUpForm(request.POST if request.method == "POST" else None, invitation, identity)
    with showing_refusal(request):
        if request.method == "POST" and isinstance(request.user, User):
            invitations.accept(invitation, request.user)
            return _welcome(invitation)
        if form.is_valid():
            credential = identity or form.cleaned_data["password"]
            if invitation.account:
                user = invitations.claim(invitation, credential)
            else:
                user = invitations.sign_up(invitation, form.cleaned_data["name"], credential)
            login(request, user)
            if identity:
                provider.limit_session(request)
            if form.cleaned_data.get("keeps_address"):
                # The link may have been passed on by hand, so it proves nothing about the address.
                with showing_refusal(request):
                    address, visitor = invitation.mail.address, request.META["REMOTE_ADDR"]
                    tasks.dispatch_mail(mail.confirmation(user, address, visitor))
            return _welcome(invitation)
    context = {"invitation": invitation, "form": form, "identity": identity}
    return render(request, "accounts/join.html", context)


def _welcome(invitation: Invitation) -> HttpResponse:
    project = invitation.project
    return redirect("home", project.slug) if project else redirect("projects")

from typing import cast

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from annotate.domain.accounts import identities, mail, passwords, recovery, two_step
from annotate.domain.accounts.recovery import Link
from annotate.forms.accounts import ChangePasswordForm, ForgottenPasswordForm, NewPasswordForm
from annotate.jobs import tasks
from annotate.models import User
from annotate.views.accounts import provider
from annotate.views.common.pages import showing_refusal


@require_http_methods(["GET", "POST"])
def change(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    form = ChangePasswordForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        typed = form.cleaned_data
        with showing_refusal(form):
            passwords.change(user, typed["current"], typed["new"], request.META["REMOTE_ADDR"])
            update_session_auth_hash(request, user)
            return _changed(request)
    return render(request, "accounts/password.html", {"form": form, "owner": user})


@login_not_required
@require_http_methods(["GET", "POST"])
def forgotten(request: HttpRequest) -> HttpResponse:
    if not mail.resets_passwords():
        raise Http404
    form = ForgottenPasswordForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        address = form.cleaned_data["address"]
        with showing_refusal(form):
            tasks.dispatch_mail(mail.forgotten_password(address, request.META["REMOTE_ADDR"]))
            notice = _(
                "If an account has the address %(address)s, a link is on its way. If none comes, "
                "ask an administrator for one."
            )
            messages.success(request, notice % {"address": address})
            return redirect("sign-in")
    return render(request, "accounts/forgotten.html", {"form": form})


@login_not_required
@require_http_methods(["GET", "POST"])
def reset(request: HttpRequest, user_id: int, token: str) -> HttpResponse:
    if (found := recovery.find_reset(user_id, token)) is None:
        return render(request, "accounts/link_expired.html", status=404)
    owner, is_mailed = found[0], found[1] is Link.BY_MAIL
    identity = None if is_mailed else provider.proved(request)
    is_linking = request.method == "POST" and "link" in request.POST
    if is_linking and identity:
        with showing_refusal(request):
            login(request, recovery.reset(user_id, token, identity))
            provider.limit_session(request)
            notice = _("From now on, you sign in with %(provider)s.")
            messages.success(request, notice % {"provider": settings.OIDC_NAME})
            return redirect("projects")
    has_code = two_step.is_on(owner)
    posted = request.POST if request.method == "POST" and not is_linking else None
    form = NewPasswordForm(posted, needs_code=is_mailed and has_code)
    if form.is_valid():
        typed = form.cleaned_data
        with showing_refusal(form):
            login(request, recovery.reset(user_id, token, typed["new"], typed.get("code", "")))
            provider.forget_proof(request)
            return _changed(request)
    context = {
        "form": form,
        "owner": owner,
        "identity": identity,
        "is_mailed": is_mailed,
        "has_code": has_code,
        "linked": identities.label_of(owner),
    }
    return render(request, "accounts/reset.html", context)


def _changed(request: HttpRequest) -> HttpResponse:
    messages.success(request, _("Password saved. Your other browsers are signed out."))
    return redirect("projects")

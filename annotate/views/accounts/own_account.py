"""How the person who is signed in gets into their account."""

from typing import cast

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_http_methods

from annotate.domain.accounts import identities, mail, passwords, two_step, users
from annotate.forms.accounts import AddressForm, OwnerForm, TwoStepForm
from annotate.jobs import tasks
from annotate.models import User
from annotate.views.accounts import provider
from annotate.views.common.pages import showing_refusal

_SECRET = "two_step_secret"


@require_GET
def overview(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    context = {
        "linked": identities.label_of(user),
        "can_unlink": identities.can_unlink(user),
        "has_code": two_step.is_on(user),
        "codes_left": two_step.recovery_codes_left(user),
        "resets_passwords": mail.resets_passwords(),
        "mail": mail.awaiting_confirmation(user),
    }
    return render(request, "accounts/own_account.html", context)


@require_http_methods(["GET", "POST"])
def turn_two_step_on(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    if two_step.is_on(user):
        return redirect("account")
    # The same one until it is confirmed, since their app may have scanned it before a reload.
    secret = request.session.setdefault(_SECRET, two_step.new_secret())
    form = TwoStepForm(request)
    if form.is_valid():
        with showing_refusal(form):
            codes = two_step.turn_on(user, secret, form.cleaned_data["first_code"])
            del request.session[_SECRET]
            context = {"codes": "\n".join(codes)}
            return render(request, "accounts/recovery_codes.html", context, status=201)
    shown = {"form": form, "secret": secret, "qr_code": two_step.qr_code(user, secret)}
    return render(request, "accounts/two_step.html", shown)


@require_http_methods(["GET", "POST"])
def turn_two_step_off(request: HttpRequest) -> HttpResponse:
    form = OwnerForm(request)
    if not two_step.is_on(form.user):
        return redirect("account")
    if form.is_valid():
        two_step.turn_off(form.user)
        return _done(request, _("Two-step sign-in is off."))
    return _confirmation(request, form, _("Turn two-step sign-in off"), _("Turn it off"))


@require_http_methods(["GET", "POST"])
def link(request: HttpRequest) -> HttpResponse:
    """The provider sends them back here."""
    if (identity := provider.proved(request)) is None:
        return redirect("account")
    form, names = OwnerForm(request), {"identity": identity.label, "provider": settings.OIDC_NAME}
    with showing_refusal(request):
        # Before the form, which would use up a code.
        identities.require_free(identity, form.user)
        if not form.is_valid():
            title = _("Link your account to %(identity)s") % names
            return _confirmation(request, form, title, _("Link"))
        identities.link(form.user, identity)
        messages.success(request, _("You can now sign in with %(provider)s.") % names)
    provider.forget_proof(request)
    return redirect("account")


@require_http_methods(["GET", "POST"])
def unlink(request: HttpRequest) -> HttpResponse:
    form = OwnerForm(request)
    if (label := identities.label_of(form.user)) is None:
        return redirect("account")
    if form.is_valid():
        with showing_refusal(form):
            passwords.use_only(form.user, form.cleaned_data["current"])
            update_session_auth_hash(request, form.user)
            return _done(request, _("You now sign in only with your password."))
    title = _("Unlink your account from %(identity)s") % {"identity": label}
    return _confirmation(request, form, title, _("Unlink"))


@require_http_methods(["GET", "POST"])
def change_address(request: HttpRequest) -> HttpResponse:
    if not mail.resets_passwords():
        raise Http404
    form = AddressForm(request)
    form.initial["address"] = form.user.email
    if form.is_valid():
        with showing_refusal(form):
            if (address := form.cleaned_data["address"]) in ("", form.user.email):
                users.set_address(form.user, address, form.user)
            else:
                tasks.dispatch_mail(mail.confirmation(form.user, address, form.visitor))
            return redirect("account")
    return _confirmation(request, form, _("Your mail address"), _("Save"))


@require_http_methods(["GET", "POST"])
def confirm_address(request: HttpRequest, token: str) -> HttpResponse:
    user = cast(User, request.user)
    if (address := mail.address_in(user, token)) is None:
        return render(request, "accounts/link_expired.html", status=404)
    if request.method == "POST":
        users.set_address(user, address, user)
        return _done(request, _("Address saved."))
    title = _("Use %(address)s to reset your password") % {"address": address}
    return _confirmation(request, None, title, _("Confirm"))


def _confirmation(
    request: HttpRequest, form: OwnerForm | None, title: str, action: str
) -> HttpResponse:
    context = {"form": form, "title": title, "action": action}
    return render(request, "accounts/confirm.html", context)


def _done(request: HttpRequest, notice: str) -> HttpResponse:
    messages.success(request, notice)
    return redirect("account")

from typing import Any, cast

from django import forms
from django.conf import settings
from django.contrib.auth.forms import AuthenticationForm
from django.http import HttpRequest, QueryDict
from django.utils.translation import gettext_lazy as _

from annotate.domain.accounts import passwords, throttle, two_step
from annotate.domain.accounts.identities import Identity
from annotate.models import Invitation, Role, User
from extraction.errors import InputError
from extraction.files.lines import MAX_NAME_LENGTH


class SignInForm(AuthenticationForm):
    error_messages = AuthenticationForm.error_messages | {
        "invalid_login": _("That name and password do not match. Capital letters count in both.")
    }
    # Seconds, once there have been too many wrong passwords.
    wait = 0

    def clean(self) -> dict[str, Any]:
        assert self.request is not None
        if not settings.PASSWORD_SIGN_IN:
            raise forms.ValidationError(_("Passwords are turned off here."))
        if self.errors:
            return self.cleaned_data
        try:
            with throttle.attempt(self.cleaned_data["username"], self.request.META["REMOTE_ADDR"]):
                return super().clean()
        except throttle.ThrottledError as error:
            self.wait = error.seconds
            raise forms.ValidationError(str(error)) from None


class SignUpForm(forms.Form):
    name = forms.CharField(
        label=_("Name"),
        max_length=MAX_NAME_LENGTH,
        help_text=_("You sign in with it, and your team sees it."),
        widget=forms.TextInput({"autocomplete": "username", "autofocus": True}),
    )
    password = forms.CharField(
        label=_("Password"),
        strip=False,
        help_text=_("At least 8 characters."),
        widget=forms.PasswordInput({"autocomplete": "new-password"}, render_value=True),
    )

    def __init__(
        self, data: QueryDict | None, invitation: Invitation, identity: Identity | None
    ) -> None:
        super().__init__(data)
        if identity:
            self.initial["name"] = identity.name
            self.fields["name"].help_text = _("Your team sees it.")
            del self.fields["password"]
        elif mail := getattr(invitation, "mail", None):
            label = _("Let me reset my password through %(address)s") % {"address": mail.address}
            self.fields["keeps_address"] = forms.BooleanField(
                label=label,
                initial=True,
                required=False,
                help_text=_("A mail will ask you to confirm it."),
            )
        if invitation.account:
            # It is shown, so that a password manager saves it, but it cannot be changed.
            self.initial["name"] = invitation.account.name
            self.fields["name"].disabled = True
            self.fields.get("password", self.fields["name"]).widget.attrs["autofocus"] = True


def _current_password() -> forms.CharField:
    return forms.CharField(
        label=_("Current password"),
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password", "autofocus": True}),
    )


def _code() -> forms.CharField:
    return forms.CharField(
        label=_("Code"),
        help_text=_("Six digits from your authenticator app, or a recovery code."),
        widget=forms.TextInput({"autocomplete": "one-time-code", "spellcheck": "false"}),
    )


class CodeForm(forms.Form):
    code = _code()
    code.widget.attrs["autofocus"] = True


class NewPasswordForm(forms.Form):
    new = forms.CharField(
        label=_("New password"),
        strip=False,
        help_text=_("At least 8 characters."),
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    again = forms.CharField(
        label=_("New password, again"),
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )

    def __init__(self, data: QueryDict | None, *, needs_code: bool = False) -> None:
        super().__init__(data)
        if needs_code:
            self.fields["code"] = _code()

    def clean_again(self) -> str:
        again: str = self.cleaned_data["again"]
        if again != self.cleaned_data.get("new", again):
            raise forms.ValidationError(_("The two new passwords differ."))
        return again


class ChangePasswordForm(NewPasswordForm):
    current = _current_password()

    field_order = ["current", "new", "again"]


class OwnerForm(forms.Form):
    """Changing a way in takes all that signing in does, since a browser may be left open."""

    current = _current_password()

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request.POST if request.method == "POST" else None)
        self.user, self.visitor = cast(User, request.user), request.META["REMOTE_ADDR"]
        if two_step.is_on(self.user):
            self.fields["code"] = _code()

    def clean(self) -> None:
        if self.errors:
            return
        try:
            passwords.confirm(self.user, self.cleaned_data["current"], self.visitor)
            two_step.require_code(self.user, self.cleaned_data.get("code", ""))
        except InputError as error:
            raise forms.ValidationError(str(error)) from None


class TwoStepForm(OwnerForm):
    first_code = _code()
    first_code.help_text = _("The six digits that the app now shows.")


class AddressForm(OwnerForm):
    address = forms.EmailField(
        label=_("Mail address"),
        max_length=254,
        required=False,
        help_text=_("Leave it empty to remove your address."),
        widget=forms.EmailInput({"autocomplete": "email", "autofocus": True}),
    )

    field_order = ["address"]


class ForgottenPasswordForm(forms.Form):
    address = forms.EmailField(
        label=_("Mail address"),
        max_length=254,
        widget=forms.EmailInput({"autocomplete": "email", "autofocus": True}),
    )


class RoleForm(forms.Form):
    role = forms.TypedChoiceField(label=_("Role"), choices=Role.choices, coerce=Role)


class InvitationForm(RoleForm):
    author = forms.IntegerField(required=False)
    address = forms.EmailField(max_length=254, required=False)

"""Create accounts, and give them a way in."""

import hashlib

from django.conf import settings
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.forms import EmailField
from django.utils.translation import gettext as _

from annotate.db.transactions import write_transaction
from annotate.domain.accounts import identities, throttle
from annotate.domain.accounts.identities import Identity
from annotate.domain.accounts.roles import set_role
from annotate.domain.history import events
from annotate.models import Invitation, Project, Role, User
from annotate.models.accounts import NO_PASSWORD
from annotate.models.history import AccountChange
from extraction.errors import InputError
from extraction.files.lines import MAX_NAME_LENGTH

# A password, or who someone has just proved to be at the provider.
Credential = str | Identity


def clean_name(name: str) -> str:
    """Signing in trims and normalises a name, so every other way in must do the same."""
    name = User.normalize_username(name).strip()
    if not name or len(name) > MAX_NAME_LENGTH or not name.isprintable():
        message = _("A name has 1 to %(limit)d characters, all of them printable.")
        raise InputError(message % {"limit": MAX_NAME_LENGTH})
    return name


def get_or_create(name: str) -> User:
    """The account of this name. A new one cannot sign in until it has a password."""
    return User.objects.get_or_create(name=clean_name(name), defaults={"password": NO_PASSWORD})[0]


def require_unchanged(user: User) -> None:
    """Lock their row. A lock or a reset since they were read must not be undone."""
    same = User.objects.filter(pk=user.pk, password=user.password)
    if not same.select_for_update(no_key=True):
        raise InputError(_("Your account has just changed. Sign in again."))


def require_good_password(user: User, password: str) -> None:
    try:
        validate_password(password, user)
    except ValidationError as error:
        raise InputError(" ".join(error.messages)) from None


def set_password(user: User, password: str) -> None:
    require_good_password(user, password)
    user.set_password(password)
    _save_password(user)


def give(user: User, credential: Credential) -> None:
    """Make this the account's only way in, and sign it out everywhere."""
    if isinstance(credential, Identity):
        user.set_unusable_password()
        _save_password(user)
        identities.link(user, credential)
    elif settings.PASSWORD_SIGN_IN:
        set_password(user, credential)
        identities.forget(user)
    else:
        raise InputError(_("Passwords are turned off here."))


def _save_password(user: User) -> None:
    user.is_locked = False
    with write_transaction():
        user.save(update_fields=["password", "is_locked"])
        throttle.reset(user.name)
        # Their links were signed with the old one.
        user.mails.all().delete()


def set_address(user: User, address: str, by: User | None) -> None:
    with write_transaction():
        if User.objects.filter(pk=user.pk).exclude(email=address).update(email=address):
            events.on_account(user, by, AccountChange.ADDRESS)
        user.mails.all().delete()
    user.email = address


def add_user(
    name: str,
    *,
    password: str | None = None,
    address: str | None = None,
    project: Project | None = None,
    role: Role = Role.ANNOTATOR,
    is_administrator: bool = False,
) -> User:
    """Create an account, or give an existing one a password or a role."""
    with write_transaction():
        user = get_or_create(name)
        if password is not None:
            if user.is_locked:
                # Whoever it was locked against may have added these.
                identities.forget(user)
                set_address(user, "", None)
            set_password(user, password)
            events.on_account(user, None, AccountChange.PASSWORD)
        if address is not None:
            set_address(user, _clean_address(address), None)
        if is_administrator:
            make_administrator(user)
        if project:
            set_role(project, user, role)
    return user


def _clean_address(address: str) -> str:
    try:
        return str(EmailField(max_length=254, required=False).clean(address))
    except ValidationError as error:
        raise InputError(" ".join(error.messages)) from None


def role_of(name: str, project: Project) -> Role | None:
    member = project.members.filter(user__name=clean_name(name), is_active=True).first()
    return Role(member.role) if member else None


def make_administrator(user: User) -> None:
    user.is_administrator = True
    user.save()
    Invitation.objects.open().filter(project=None).delete()
    for project in Project.objects.all():
        set_role(project, user, Role.MANAGER)


def hashed(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()

"""Who someone is at the provider of single sign-on, and which account that opens.

Only the issuer and its subject count. A name or an address can be given to someone else.
"""

from dataclasses import dataclass

from allauth.socialaccount.models import SocialAccount
from django.conf import settings
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from annotate.db.transactions import write_transaction
from annotate.domain.history import events
from annotate.models import User
from annotate.models.accounts import HAS_PASSWORD
from annotate.models.history import AccountChange
from extraction.errors import InputError


@dataclass(frozen=True)
class Identity:
    subject: str
    # By which its owner can tell it from their others, usually an address.
    label: str
    # A suggestion for a new account.
    name: str = ""


def owner_of(identity: Identity) -> User | None:
    return User.objects.filter(pk__in=_links().filter(uid=identity.subject).values("user")).first()


def label_of(user: User) -> str | None:
    link = _links().filter(user=user).first()
    return link.extra_data["label"] if link else None


def labels() -> dict[int, str]:
    return {link.user_id: link.extra_data["label"] for link in _links()}


def able_to_sign_in() -> QuerySet[User]:
    has_way_in = Q(Exists(_links().filter(user=OuterRef("pk"))))
    if settings.PASSWORD_SIGN_IN:
        has_way_in |= HAS_PASSWORD
    return User.objects.filter(has_way_in, is_locked=False)


def require_free(identity: Identity, user: User) -> None:
    if owner_of(identity) not in (None, user):
        raise _taken(identity)


def link(user: User, identity: Identity) -> None:
    """In place of any other. The caller has made sure that the account is this person's."""
    with write_transaction():
        forget(user)
        _link, is_new = SocialAccount.objects.get_or_create(
            provider=settings.OIDC_ISSUER,
            uid=identity.subject,
            defaults={"user": user, "extra_data": {"label": identity.label}},
        )
        if not is_new:
            raise _taken(identity)
        events.on_account(user, user, AccountChange.LINK)


def can_unlink(user: User) -> bool:
    return bool(settings.PASSWORD_SIGN_IN) and user.has_usable_password()


def unlink(user: User) -> None:
    if not can_unlink(user):
        raise InputError(_("You would have no way left to sign in."))
    with write_transaction():
        if forget(user):
            events.on_account(user, user, AccountChange.UNLINK)


def forget(user: User) -> bool:
    """At any provider, or going back to an earlier one would open the account again."""
    return bool(SocialAccount.objects.filter(user=user).delete()[0])


def _taken(identity: Identity) -> InputError:
    message = _("%(identity)s is already linked to another account.")
    return InputError(message % {"identity": identity.label})


def _links() -> QuerySet[SocialAccount]:
    links: QuerySet[SocialAccount] = SocialAccount.objects.filter(provider=settings.OIDC_ISSUER)
    return links

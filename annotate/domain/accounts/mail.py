"""The three mails that Cotejo writes. Each holds a link, and nothing from any document."""

from datetime import timedelta

from django.conf import settings
from django.core import signing
from django.db.models import QuerySet
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone

from annotate.domain.accounts import invitations, throttle
from annotate.domain.accounts.recovery import Link
from annotate.jobs import outbox
from annotate.models import Mail, User
from annotate.models.accounts import HAS_PASSWORD


def is_set_up() -> bool:
    return bool(settings.EMAIL_HOST)


def resets_passwords() -> bool:
    return is_set_up() and settings.PASSWORD_SIGN_IN


def invitation(token: str, address: str) -> Mail:
    found, link = invitations.find(token), _absolute("join", token)
    words = _written("invitation", invitation=found, link=link, days=invitations.INVITATION_DAYS)
    return outbox.enqueue(address, *words, link=link, invitation=found)


def forgotten_password(address: str, visitor: str) -> Mail:
    """The same steps are taken whether or not the address has an account."""
    throttle.count_mail(address, visitor)
    owners = list(User.objects.filter(HAS_PASSWORD, email__iexact=address).order_by("pk"))
    owner = min(owners, key=lambda each: each.email != address, default=None)
    # Only those spelt alike, since to a mail server another letter case can be another person.
    links = [
        (each.name, _absolute("reset-password", each.pk, Link.BY_MAIL.token_for(each)))
        for each in owners
        if owner and each.email == owner.email
    ]
    words = _written("reset", links=links)
    return outbox.enqueue(owner.email if owner else "", *words, owner=owner)


def confirmation(user: User, address: str, visitor: str) -> Mail:
    """The address counts only once its link is opened, so a typing slip gives nothing away."""
    throttle.count_mail(address, visitor)
    link = _absolute("confirm-address", signing.dumps(address, salt=_salt(user)))
    return outbox.enqueue(address, *_written("address", name=user.name, link=link), owner=user)


def address_in(user: User, token: str) -> str | None:
    try:
        age = settings.PASSWORD_RESET_TIMEOUT
        return str(signing.loads(token, salt=_salt(user), max_age=age))
    except signing.BadSignature:
        return None


def awaiting_confirmation(user: User) -> Mail | None:
    recent = user.mails.filter(created_at__gt=timezone.now() - _lifetime())
    return recent.exclude(address=user.email).order_by("pk").last()


def failed_for_accounts() -> QuerySet[Mail]:
    """Whoever asked for a reset cannot be told, so administrators are."""
    recent = Mail.objects.filter(created_at__gt=timezone.now() - _lifetime())
    failed = recent.filter(state=Mail.State.FAILED, owner__isnull=False)
    return failed.select_related("owner").order_by("-pk")


def _lifetime() -> timedelta:
    return timedelta(seconds=settings.PASSWORD_RESET_TIMEOUT)


def _salt(user: User) -> str:
    """A link ends with the password or the address that the account had when it was sent."""
    return f"address {user.pk} {user.password} {user.email}"


def _absolute(route: str, *arguments: object) -> str:
    return settings.PUBLIC_URL + reverse(route, args=arguments)


def _written(template: str, **context: object) -> tuple[str, str]:
    """A template's first line is the subject."""
    context["hours"] = settings.PASSWORD_RESET_TIMEOUT // 3600
    text = render_to_string(f"accounts/mail/{template}.txt", context)
    subject, _break, body = text.partition("\n")
    return subject, body.strip() + "\n"

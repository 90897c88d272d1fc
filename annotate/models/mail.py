from django.db import models
from django.utils import timezone

from annotate.models.accounts import Invitation, User
from annotate.runtime import sealing


class Mail(models.Model):
    """A job that sends one link. It is no `Job`, since a forgotten password has no project."""

    class State(models.TextChoices):
        QUEUED = "queued"
        SENDING = "sending"
        SENT = "sent"
        FAILED = "failed"

    # Empty if there is nobody to write to, which must take as long to find out as if there were.
    address = models.EmailField(blank=True)
    subject = models.TextField()
    # Both are emptied once it is sent.
    sealed_body = models.TextField()
    sealed_link = models.TextField()
    # What it is about: an invitation, or an account.
    invitation = models.OneToOneField(Invitation, models.CASCADE, null=True, related_name="mail")
    owner = models.ForeignKey(User, models.CASCADE, null=True, related_name="mails")
    state = models.CharField(max_length=16, choices=State, default=State.QUEUED)
    error = models.TextField(blank=True)
    lease_ends_at = models.DateTimeField()
    created_at = models.DateTimeField(default=timezone.now)

    @property
    def link(self) -> str:
        return sealing.opened(self.sealed_link)

    @property
    def is_finished(self) -> bool:
        return self.state in (Mail.State.SENT, Mail.State.FAILED)

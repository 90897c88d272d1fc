from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotate.models.accounts import User
from annotate.models.columns import JsonText
from annotate.models.projects import Project


class AccountChange(models.TextChoices):
    PASSWORD = "password", _("set a new password")
    RESET_LINK = "reset_link", _("made a link to reset the password")
    RESET = "reset", _("chose a new password through a reset link")
    LOCK = "lock", _("locked the account")
    SIGN_IN_LINK = "sign_in_link", _("made a link to sign in once")
    LINK = "link", _("linked the account to single sign-on")
    UNLINK = "unlink", _("unlinked the account from single sign-on")
    TWO_STEP_ON = "two_step_on", _("turned two-step sign-in on")
    TWO_STEP_OFF = "two_step_off", _("turned two-step sign-in off")
    ADDRESS = "address", _("changed the mail address")


class Event(models.Model):
    """An event that leaves no row of its own. The rest of the history is read from those rows."""

    class Kind(models.TextChoices):
        ROLE = "role"
        INVITATION = "invitation"
        REMOVAL = "removal"
        ACCOUNT = "account"
        SETTINGS = "settings"
        ARCHIVING = "archiving"
        UNARCHIVING = "unarchiving"
        ERASURE = "erasure"
        EXPORT = "export"
        PILOT = "pilot"
        DUEL = "duel"
        MOVE = "move"
        RUN_RENAMING = "run_renaming"
        RUN_DELETION = "run_deletion"
        PROJECT_DELETION = "project_deletion"

    # None for the deletion of a project, which takes the rest of its history along.
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="events")
    # None for the command line.
    actor = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    kind = models.CharField(max_length=16, choices=Kind)
    # The person, document or file that it was about. Never a document's text or an answer.
    subject = models.TextField(blank=True)
    details = JsonText(default=dict)
    created_at = models.DateTimeField(default=timezone.now)

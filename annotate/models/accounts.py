"""People, their roles, and the ways in: invitations, password attempts and API tokens."""

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from extraction.files.lines import MAX_NAME_LENGTH

MAX_TOKEN_NAME_LENGTH = 80
MAX_KEY_LENGTH = 255
NO_PASSWORD = "!"
# A locked account has none.
HAS_PASSWORD = ~models.Q(password__startswith=NO_PASSWORD)


class User(AbstractBaseUser):
    name = models.CharField(_("name"), max_length=MAX_NAME_LENGTH, unique=True)
    is_administrator = models.BooleanField(default=False)
    is_locked = models.BooleanField(default=False)
    # Only for resetting the password. Nobody is ever recognised by it.
    email = models.EmailField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    objects = BaseUserManager["User"]()

    USERNAME_FIELD = "name"

    @property
    def is_unclaimed(self) -> bool:
        """It has never had a way in, unlike a locked account or one with single sign-on."""
        return self.password == NO_PASSWORD and self.last_login is None


class Role(models.TextChoices):
    """Each role may do all that the ones before it may."""

    ANNOTATOR = "annotator", _("annotator")
    REVIEWER = "reviewer", _("reviewer")
    MANAGER = "manager", _("manager")


class Membership(models.Model):
    project = models.ForeignKey("Project", models.CASCADE, related_name="members")
    user = models.ForeignKey(User, models.PROTECT, related_name="memberships")
    role = models.CharField(max_length=16, choices=Role)
    # False grants no access: they were removed, or are only the author of imported answers.
    is_active = models.BooleanField(default=True)
    removed_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_each")]

    def __str__(self) -> str:
        return self.user.name

    def is_at_least(self, role: str) -> bool:
        return Role.values.index(self.role) >= Role.values.index(role)

    @property
    def is_reviewer(self) -> bool:
        return self.is_at_least(Role.REVIEWER)

    @property
    def is_manager(self) -> bool:
        return self.is_at_least(Role.MANAGER)


class InvitationManager(models.Manager["Invitation"]):
    def open(self) -> models.QuerySet["Invitation"]:
        return self.filter(used_by=None, expires_at__gt=timezone.now())


class Invitation(models.Model):
    """A link that works once. Without a project, it makes the first administrator."""

    token_hash = models.CharField(max_length=64, unique=True)
    project = models.ForeignKey("Project", models.CASCADE, null=True, related_name="invitations")
    role = models.CharField(max_length=16, choices=Role)
    # The one account that it admits, which an import of answers named. None admits anyone.
    account = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    expires_at = models.DateTimeField()
    used_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    objects = InvitationManager()


class Attempt(models.Model):
    """A recent try of a password, which was wrong or is still being checked."""

    # Keyed, since people do type their password where their name should go.
    name_hash = models.CharField(max_length=64, db_index=True)
    network = models.CharField(max_length=64, db_index=True)
    made_at = models.DateTimeField(default=timezone.now, db_index=True)


class Token(models.Model):
    """Acts as its owner. Only its hash is stored, so the database cannot leak a usable one."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens", db_index=False)
    name = models.CharField(max_length=MAX_TOKEN_NAME_LENGTH)
    secret_hash = models.CharField(max_length=64, unique=True)
    # Its last characters, by which its owner can tell which one a script holds.
    ending = models.CharField(max_length=4)
    created_at = models.DateTimeField(default=timezone.now)
    last_used_on = models.DateField(null=True)
    # None for all its owner's projects.
    project = models.ForeignKey("Project", models.CASCADE, null=True, related_name="+")
    is_read_only = models.BooleanField(default=False)
    expires_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "name"], name="one_token_per_name")]

    def __str__(self) -> str:
        return self.name

    @property
    def has_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()


class IdempotencyKey(models.Model):
    """A request that came with an idempotency key, and the id of the row that it made."""

    user = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    key = models.CharField(max_length=MAX_KEY_LENGTH)
    fingerprint = models.CharField(max_length=64)
    made_id = models.BigIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "key"], name="one_receipt_per_key")]

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from extraction.files.lines import MAX_NAME_LENGTH


class User(AbstractBaseUser):
    name = models.CharField(_("name"), max_length=MAX_NAME_LENGTH, unique=True)
    is_administrator = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    objects = BaseUserManager["User"]()

    USERNAME_FIELD = "name"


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


class Invitation(models.Model):
    """A link that works once. Without a project, it makes the first administrator."""

    token_hash = models.CharField(max_length=64, unique=True)
    project = models.ForeignKey("Project", models.CASCADE, null=True, related_name="invitations")
    role = models.CharField(max_length=16, choices=Role)
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    expires_at = models.DateTimeField()
    used_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    def __str__(self) -> str:
        return f"invitation {self.pk}"

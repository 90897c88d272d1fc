"""What the REST API keeps: who may call it, and which calls it has already carried out."""

from django.db import models
from django.utils import timezone

from annotate.models.people import User

MAX_TOKEN_NAME_LENGTH = 80
MAX_KEY_LENGTH = 255


class Token(models.Model):
    """Acts as its owner. Only its hash is stored, so the database cannot leak a usable one."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens", db_index=False)
    name = models.CharField(max_length=MAX_TOKEN_NAME_LENGTH)
    secret_hash = models.CharField(max_length=64, unique=True)
    # Its last characters, by which its owner can tell which one a script holds.
    ending = models.CharField(max_length=4)
    created_at = models.DateTimeField(default=timezone.now)
    last_used_on = models.DateField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "name"], name="one_token_per_name")]

    def __str__(self) -> str:
        return self.name


class Receipt(models.Model):
    """A request that came with an idempotency key, and the id of the row that it made."""

    user = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    key = models.CharField(max_length=MAX_KEY_LENGTH)
    fingerprint = models.CharField(max_length=64)
    made_id = models.BigIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "key"], name="one_receipt_per_key")]

    def __str__(self) -> str:
        return self.key

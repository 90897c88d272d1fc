from django.db import models
from django.utils import timezone


class Attempt(models.Model):
    """A recent try of a password, which was wrong or is still being checked."""

    # Keyed, since people do type their password where their name should go.
    name_hash = models.CharField(max_length=64, db_index=True)
    network = models.CharField(max_length=64, db_index=True)
    made_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"attempt {self.pk}"

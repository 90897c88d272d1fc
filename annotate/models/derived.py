from django.db import models


class Rebuild(models.Model):
    """A rebuild of all derived data that is still to be finished. A migration can ask for one."""

    # How far it has come. None until the old data has been cleared.
    project_id_reached = models.BigIntegerField(null=True)
    document_id_reached = models.BigIntegerField(default=0)
    golds_changed = models.PositiveBigIntegerField(default=0)

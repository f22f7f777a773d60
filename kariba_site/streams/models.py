import uuid

from django.db import models


class Slot(models.Model):
    """An open stream, so that every process can count a user's. It lapses unless renewed."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    reader = models.UUIDField(db_index=True)  # no key: it ends with the stream, not the account
    holder = models.UUIDField(null=True)  # the feed that renews it
    until = models.DateTimeField()

    def __str__(self) -> str:
        return f"slot {self.id}"

import uuid

from django.db import models
from django.utils import timezone

from accounts.lib.models import PlainModel
from accounts.models import User


class Export(PlainModel):
    """A copy of someone's data, which a worker makes and which is kept for a few days."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    reader = models.ForeignKey(User, models.CASCADE, related_name="exports", db_index=False)
    subject = models.ForeignKey(User, models.CASCADE, related_name="+")  # the reader, or a child
    status = models.CharField(max_length=16, default="making")  # then ready or failed
    tries = models.SmallIntegerField(default=0)  # in a row, at the same part
    created_at = models.DateTimeField(default=timezone.now)
    worked_at = models.DateTimeField(default=timezone.now)  # its last turn with the worker
    expires_at = models.DateTimeField(null=True)  # null while it is being made

    class Meta:
        constraints = [models.UniqueConstraint(fields=["reader", "subject"], name="one_export")]
        indexes = [models.Index(fields=["status"], name="exports_by_status")]


class ExportPart(PlainModel):
    """One batch of an export. It is a row since web and worker may share only the database."""

    export = models.ForeignKey(Export, models.CASCADE, related_name="parts", db_index=False)
    number = models.IntegerField()
    section = models.CharField(max_length=32)
    keys = models.TextField()
    text = models.BinaryField(null=True)  # compressed with zlib; null until it is made

    class Meta:
        constraints = [models.UniqueConstraint(fields=["export", "number"], name="one_part")]
        indexes = [
            models.Index(
                fields=["export", "number"], condition=models.Q(text=None), name="parts_to_make"
            )
        ]

"""A base for models that need no words of their own in a log or a shell."""

from django.db import models


class PlainModel(models.Model):
    """Prints as its kind and its key, as in "friend link 7"."""

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return f"{self._meta.verbose_name} {self.pk}"

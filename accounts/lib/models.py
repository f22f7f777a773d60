"""A base that gives a model a plain `__str__`."""

from django.db import models


class PlainModel(models.Model):
    """Prints as its kind and its key, as in "friend link 7"."""

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return f"{self._meta.verbose_name} {self.pk}"

from django.db import models


class SigningKey(models.Model):
    """The one key that signs ID tokens. It is in the database so that every host has it."""

    pem = models.TextField()

    def __str__(self) -> str:
        return "signing key"

from django.db import models


class Registration(models.Model):
    """Marks an app that registered itself. It has no owner to delete it, so it is pruned."""

    app = models.OneToOneField("allauth_idp_oidc.Client", models.CASCADE, primary_key=True)
    kept_until = models.DateTimeField(db_index=True)  # each token that it gets puts this off

    def __str__(self) -> str:
        return f"registration {self.pk}"


class SigningKey(models.Model):
    """The one key that signs ID tokens. It is in the database so that every host has it."""

    pem = models.TextField()

    def __str__(self) -> str:
        return "signing key"

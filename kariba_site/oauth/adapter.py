"""Gives allauth this site's issuer, scopes, client secrets and signing key."""

import secrets
from typing import Any

from allauth.idp.oidc.adapter import DefaultOIDCAdapter
from allauth.idp.oidc.models import PrivateKey
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from django.conf import settings

from accounts.auth.bearer import MEANINGS
from kariba_site.oauth.models import SigningKey


class Adapter(DefaultOIDCAdapter):  # type: ignore[misc]
    def get_issuer(self) -> str:
        return settings.BASE_URL

    def get_scope_choices(self) -> list[tuple[str, Any]]:
        return list(MEANINGS.items())

    def generate_client_secret(self) -> str:
        return secrets.token_urlsafe(32)  # needs no escaping in a Basic header

    def list_private_keys(self, **_filters: Any) -> list[PrivateKey]:
        key, _ = SigningKey.objects.get_or_create(pk=1, defaults={"pem": _new_pem})
        return [PrivateKey(pem=key.pem)]


def _new_pem() -> str:
    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    return key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()).decode()

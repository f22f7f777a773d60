"""The key by which push services know this server (RFC 8292)."""

import time
from functools import lru_cache

import httpx
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from django.conf import settings
from django.utils.crypto import salted_hmac
from django.utils.http import urlsafe_base64_decode, urlsafe_base64_encode
from py_vapid.jwt import sign  # type: ignore[import-untyped]

VALID_SECONDS = 12 * 3600  # services refuse more than a day
REUSE_SECONDS = 6 * 3600  # Apple asks for a new token no more than hourly
_P256_ORDER = 0xFFFFFFFF00000000FFFFFFFFFFFFFFFFBCE6FAADA7179E84F3B9CAC2FC632551


def public_key() -> str:
    """The key that a browser takes as `applicationServerKey`."""
    point = _private_key().public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
    return urlsafe_base64_encode(point)


def authorization(endpoint: str) -> str:
    url = httpx.URL(endpoint)
    expiry = int(time.time()) // REUSE_SECONDS * REUSE_SECONDS + VALID_SECONDS
    return _signed(f"{url.scheme}://{url.netloc.decode()}", expiry, _contact(), public_key())


@lru_cache(maxsize=256)
def _signed(origin: str, expiry: int, contact: str, key: str) -> str:
    claims = {"aud": origin, "exp": expiry, "sub": contact}
    return f"vapid t={sign(claims, _private_key())}, k={key}"


def _contact() -> str:
    """How a push service can reach the operator: an https or a mailto address."""
    secure = [url for url in (settings.CONTACT_URL, settings.BASE_URL) if url.startswith("https")]
    host = httpx.URL(settings.BASE_URL).raw_host.decode() or "localhost"
    return secure[0] if secure else f"mailto:postmaster@{host}"


def _private_key() -> ec.EllipticCurvePrivateKey:
    """The signing key. Unless one is set it comes from the secret key, so all hosts agree."""
    seed = urlsafe_base64_decode(settings.VAPID_KEY) or (
        salted_hmac("kariba.vapid", "", algorithm="sha256").digest()
    )
    number = (int.from_bytes(seed) - 1) % (_P256_ORDER - 1) + 1  # a valid key stays itself
    return ec.derive_private_key(number, ec.SECP256R1())

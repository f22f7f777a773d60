"""The URLs of the database, Redis and the mail server, as people paste them."""

import re
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from django.core.exceptions import ImproperlyConfigured

OPTIONS = re.compile(r"\?[a-z_]+=")
CERTIFICATE_CHECKS = ("required", "optional", "none")
# Besides those that start with `ssl_`. Celery fails at its first connection on an unknown one.
REDIS_OPTIONS = ("connect_timeout", "credential_provider", "virtual_host")


def escape_credentials(name: str, url: str) -> str:
    """Percent-encodes the user and password, so that a `/`, `#`, `?` or `@` in them is kept.

    They end at the last `@` before the options. Escapes that are there already keep their meaning.
    """
    scheme, _, rest = url.partition("://")
    credentials, at, place = OPTIONS.split(rest, maxsplit=1)[0].rpartition("@")
    user, colon, password = credentials.partition(":")
    if not at or "/" in user:
        return url
    if scheme.startswith("postgres") and re.search("@.*/", credentials) and "/" not in place:
        return f"{scheme}://{credentials}%40{rest.removeprefix(credentials + at)}"  # in the name
    try:
        user, password = (quote(unquote(part, errors="strict"), "") for part in (user, password))
    except UnicodeError:
        raise ImproperlyConfigured(f"{name}: write a % in the user or password as %25.") from None
    return f"{scheme}://{user}{colon}{password}{rest.removeprefix(credentials)}"


def with_checked_redis_options(name: str, url: str) -> str:
    """Spells out how the certificate is checked.

    Celery would accept any certificate if `ssl_cert_reqs` were absent, empty or misspelt.
    """
    parts = urlsplit(url)
    options = dict(parse_qsl(parts.query))
    for option in options:
        if not (option.startswith("ssl_") or option in REDIS_OPTIONS):
            raise ImproperlyConfigured(f"{name} cannot take the option {option}. Remove it.")
    if parts.scheme == "rediss" or "ssl_cert_reqs" in options:
        check = options.get("ssl_cert_reqs", "required").lower().removeprefix("cert_")
        if check not in CERTIFICATE_CHECKS:
            choices = ", ".join(CERTIFICATE_CHECKS)
            raise ImproperlyConfigured(f"{name}: ssl_cert_reqs must be one of: {choices}.")
        options["ssl_cert_reqs"] = check
    return parts._replace(query=urlencode(options, safe="/")).geturl()

"""Reading DATABASE_URL into Django's settings. An error never quotes it: it may hold a password."""

import re
import warnings
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

POOLER = "POOLER"  # a key of the database's settings: whether KARIBA_DATABASE_POOLER is on
COMMAND_SECONDS = "COMMAND_SECONDS"  # another: how long one of a command's statements may run

POSTGRES_URL = re.compile(
    r"(?P<start>postgres(ql)?://([^/?#]*@)?)(?P<hosts>[^/?#]*)(?P<path>[^?#]*)(?P<rest>.*)",
    re.IGNORECASE | re.DOTALL,
)
HOST = re.compile(r"(\[(?P<ipv6>[^\]]+)\]|(?P<name>[^:\[\]]*))(:(?P<port>[0-9]{0,5}))?")
POSTGRES_OPTIONS = {
    "connect_timeout": 3,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "prepare_threshold": 2,
}


def from_url(name: str, url: str, default_file: Path, *, pooler: bool) -> dict[str, Any]:
    """Django's entry for the database at `url`, which is the value of the setting `name`."""
    if parts := POSTGRES_URL.fullmatch(url):
        config = _postgres(name, parts) | {"ENGINE": "kariba_site.db.postgres", POOLER: pooler}
    elif not url or url.lower().startswith("sqlite://"):
        config = _parsed(name, url) if url else {"NAME": default_file}
        config["ENGINE"] = "kariba_site.db.sqlite"
    else:
        starts = "postgres:// or postgresql:// or sqlite://"
        raise ImproperlyConfigured(f"{name} must be a URL that starts with {starts}")
    if config.get("NAME") in (None, "", ":memory:"):
        raise ImproperlyConfigured(f"{name} must end with the name of a database.")
    return {**config, "CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}


def _postgres(name: str, url: re.Match[str]) -> dict[str, Any]:
    hosts = [_host(each) for each in url["hosts"].split(",")]
    # One of / ? # in a password ends the URL's first part there, which leaves its @ behind.
    if "@" in url["path"] + ("" if url["path"] and all(hosts) else url["rest"]):
        raise _needs_encoding(name)
    if not all(hosts):
        raise ImproperlyConfigured(f"{name} must name each host as host:5432, with commas between.")
    if len(hosts) == 1:
        config = _parsed(name, url[0])
    else:  # django-environ would give one host's port to those that name none
        config = _parsed(name, f"{url['start']}host{url['path']}{url['rest']}")
        config["HOST"], config["PORT"] = map(",".join, zip(*filter(None, hosts), strict=True))
    return config | {"OPTIONS": POSTGRES_OPTIONS | config.get("OPTIONS", {})}


def _host(text: str) -> tuple[str, str] | None:
    """Its name and its port, which may be empty. None if it is malformed."""
    parts = HOST.fullmatch(text)
    if not parts or not 0 < int(parts["port"] or 5432) < 2**16:
        return None
    return unquote(parts["ipv6"] or parts["name"]), parts["port"] or ""


def _parsed(name: str, url: str) -> dict[str, Any]:
    try:
        urlsplit(url)  # django-environ would hide this error, and go on with a garbled URL
        with warnings.catch_warnings(action="ignore"):
            return dict(environ.Env.db_url_config(url))
    except ValueError:
        raise _needs_encoding(name) from None


def _needs_encoding(name: str) -> ImproperlyConfigured:
    codes = ", ".join(f"{sign} as %{ord(sign):X}" for sign in "/?#@[]")
    return ImproperlyConfigured(f"{name}: in the password or a name, write {codes}.")

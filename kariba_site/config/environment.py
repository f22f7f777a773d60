"""Reading settings from the environment and `.env`. A bad value names its setting."""

import io
import os
import re
import secrets
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured
from dotenv.parser import Binding, parse_stream

from accounts.lib.text_files import decode_saved_file
from kariba_site.config import database
from kariba_site.config.service_urls import escape_credentials, with_checked_redis_options


def read_dotenv(path: Path) -> dict[str, str]:
    if not path.is_file():
        return {}
    try:
        text = decode_saved_file(path.read_bytes())
    except (OSError, UnicodeError) as error:
        raise ImproperlyConfigured(f"{path} cannot be read as text: {error}") from error
    if "\0" in text:
        raise ImproperlyConfigured(f"{path} mixes encodings. Save it as UTF-8.")
    values = {}
    for line in parse_stream(io.StringIO(text, newline=None)):
        if line.error or (line.key and line.value is None):
            raise ImproperlyConfigured(f"{path}, line {_number_of(line)}: write NAME=value.")
        if line.key:
            values[line.key] = line.value or ""
    return values


def _number_of(line: Binding) -> int:
    """The parser counts the blank lines before a line as its start."""
    text, start = line.original
    return start + text.removesuffix(text.lstrip()).count("\n")


class Environment:
    """An empty value counts as unset. Errors never quote a value, which may hold a password."""

    def __init__(self, values: Mapping[str, str]) -> None:
        self.values = values
        self.asked: set[str] = set()  # any other name is no setting

    @classmethod
    def load(cls) -> "Environment":
        return cls({**read_dotenv(Path(".env")), **os.environ})

    def text(self, name: str, default: str = "") -> str:
        self.asked.add(name)
        return self.values.get(name, "").strip() or default

    def number(self, name: str, default: int, least: int = 1, most: int = 10**7) -> int:
        text = self.text(name, str(default))
        if not (text.isdecimal() and len(text) < 20 and least <= int(text) <= most):
            raise ImproperlyConfigured(f"{name} must be a whole number from {least} to {most}.")
        return int(text)

    def choice(self, name: str, *choices: str) -> str:
        """The first choice is the default."""
        text = self.text(name, choices[0]).lower()
        if text not in choices:
            raise ImproperlyConfigured(f"{name} must be one of: {', '.join(choices)}.")
        return text

    def switch(self, name: str, *, default: bool) -> bool:
        text = self.text(name, "on" if default else "off").lower()
        if text not in ("on", "true", "yes", "1", "off", "false", "no", "0"):
            raise ImproperlyConfigured(f"{name} must be on or off.")
        return text in ("on", "true", "yes", "1")

    def url(self, name: str, *schemes: str) -> str:
        if not (text := self.text(name)):
            return ""
        starts = tuple(f"{scheme}://" for scheme in schemes)
        if not text.lower().startswith(starts):
            listed = " or ".join(starts)
            raise ImproperlyConfigured(f"{name} must be a URL that starts with {listed}")
        is_link = text.lower().startswith("http")
        text = text if is_link else escape_credentials(name, text)
        try:
            parts = urlsplit(text)
            fits = parts.port != 0 and (bool(parts.hostname) or not is_link)
        except ValueError:
            fits = False
        if not fits:
            advice = " If they are right, percent-encode the password." if "@" in text else ""
            raise ImproperlyConfigured(f"{name}: the host and port cannot be read.{advice}")
        return text

    def origin(self, name: str) -> str:
        text = self.url(name, "https", "http")
        parts = urlsplit(text)
        extras = parts.path.strip("/") or parts.query or parts.fragment or parts.username
        if text and (extras or not parts.hostname or " " in text):
            raise ImproperlyConfigured(f"{name} must look like https://kariba.example, no path.")
        return text and f"{parts.scheme}://{parts.netloc.lower()}"

    def redis(self, name: str) -> str:
        text = self.url(name, "redis", "rediss")
        parts = urlsplit(text)
        if text and not (parts.hostname and (parts.path.removeprefix("/") or "0").isdecimal()):
            raise ImproperlyConfigured(f"{name} must look like redis://127.0.0.1:6379/0")
        return with_checked_redis_options(name, text)

    def database(self, name: str, default_file: Path) -> dict[str, Any]:
        pooler = self.switch("KARIBA_DATABASE_POOLER", default=False)
        url = escape_credentials(name, self.text(name))
        seconds = self.number("KARIBA_COMMAND_STATEMENT_SECONDS", 3600, most=7 * 24 * 3600)
        config = database.from_url(name, url, default_file, pooler=pooler)
        return config | {database.COMMAND_SECONDS: seconds}

    def private_folder(self, name: str, default: Path) -> Path:
        folder = Path(self.text(name, str(default)))
        try:
            folder = folder.expanduser().absolute()
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise ImproperlyConfigured(f"{name}: cannot use {folder}: {error.strerror}.") from error
        except RuntimeError as error:
            raise ImproperlyConfigured(f"{name}: {folder} is in nobody's home folder.") from error
        return folder

    def raw_key(self, name: str) -> str:
        if not re.fullmatch(r"([A-Za-z0-9_-]{43}=?)?", self.text(name)):
            raise ImproperlyConfigured(f"{name} must be 32 bytes in base64url: 43 characters.")
        return self.text(name)

    def token(self, name: str) -> str:
        if not re.fullmatch(r"([!-~]+)?", self.text(name)):
            raise ImproperlyConfigured(f"{name} must be ASCII with no spaces, to fit in a header.")
        return self.text(name)

    def secret_key(self, name: str, file: Path) -> str:
        if 0 < len(self.text(name)) < 32:
            raise ImproperlyConfigured(f"{name} must have at least 32 random characters.")
        return self.text(name) or kept_in(file, lambda: secrets.token_urlsafe(48))


def kept_in(file: Path, generate: Callable[[], str]) -> str:
    """A secret that is made once. Processes that start together all get the same one."""
    try:
        if not file.exists():
            _write_unless_there(file, generate())
        secret = file.read_text(errors="replace").strip()
    except OSError as error:
        message = f"KARIBA_DATA_DIR: cannot use {file}: {error.strerror}."
        raise ImproperlyConfigured(message) from error
    if not secret:
        raise ImproperlyConfigured(f"KARIBA_DATA_DIR: {file} is empty. Restore it, or delete it.")
    return secret


def _write_unless_there(file: Path, text: str) -> None:
    with tempfile.NamedTemporaryFile("w", dir=file.parent) as draft:
        draft.write(text)
        draft.flush()
        os.fsync(draft.fileno())
        try:
            os.link(draft.name, file)
        except FileExistsError:
            return

"""Whose request this is, known before it has a thread and with no query.

A process remembers whom Django found behind each token and session. A request with any other, or
with none, belongs to its address, so making them up gains nothing.
"""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from wsgiref.types import WSGIEnvironment

from django.conf import settings
from django.http import parse_cookie

from accounts.ratelimit import client_address
from accounts.ratelimit.rules import PERSON

REMEMBERED = 20_000

_people: OrderedDict[int, Hashable] = OrderedDict()  # by the hash of a secret, oldest first
_learning = threading.Lock()


class Caller:
    def __init__(self, environ: WSGIEnvironment, is_gone: Callable[[], bool]) -> None:
        self.environ, self.is_gone = environ, is_gone
        self.secret = _secret_in(environ)
        self.stranger: Hashable = None

    def key(self) -> Hashable:
        """Gives the person, or else the address. With rate limits off, nobody is told apart."""
        if not settings.RATE_LIMITS:
            return None
        if person := _people.get(self.secret):
            return person
        if not self.stranger:
            # A probe of life must not wait behind one of readiness, which waits for the database.
            is_probe = self.environ["PATH_INFO"] == "/healthz"
            self.stranger = (client_address.address_in(self.environ), is_probe)
        return self.stranger

    def learn(self) -> None:
        """Notes whom Django found, if it looked. A secret that has ended is forgotten."""
        known = _people.get(self.secret)
        person = self.environ.get(PERSON, known)
        if self.secret and person != known:
            with _learning:
                _people.pop(self.secret, None)
                if person:
                    _people[self.secret] = person
                if len(_people) > REMEMBERED:
                    _people.popitem(last=False)


def _secret_in(environ: WSGIEnvironment) -> int:
    """Gives the hash of the request's token or session, or 0."""
    scheme, _, secret = environ.get("HTTP_AUTHORIZATION", "").partition(" ")
    if scheme.lower() != "bearer":
        secret = parse_cookie(environ.get("HTTP_COOKIE", "")).get(settings.SESSION_COOKIE_NAME, "")
    return hash(secret.strip())

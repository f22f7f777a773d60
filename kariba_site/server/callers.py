"""Whose request this is, known before it has a thread and with no query.

A process remembers whom Django found behind each token and session. A request with any other, or
with none, belongs to its address, so making them up gains nothing.
"""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from wsgiref.types import WSGIEnvironment

from django.conf import settings
from django.http import parse_cookie

from accounts.ratelimit import client_address
from accounts.ratelimit.rules import PERSON
from kariba_site.server.lanes import Crowd

REMEMBERED = 20_000
# Static files and public routes check no secret. After so many requests in a row that did not
# confirm one, it is forgotten: whoever holds a revoked token must not fill its owner's lane.
MOST_DOUBTS = 100


@dataclass(slots=True)
class _Known:
    person: Hashable
    doubts: int = 0


_people: OrderedDict[int, _Known] = OrderedDict()  # by the hash of a secret, oldest first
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
        if known := _people.get(self.secret):
            return known.person
        if not self.stranger:
            # A probe of life must not wait behind one of readiness, which waits for the database.
            is_probe = self.environ["PATH_INFO"] == "/healthz"
            self.stranger = Crowd((client_address.address_in(self.environ), is_probe))
        return self.stranger

    def learn(self) -> None:
        """Notes whom Django found. The secret that has gone unconfirmed longest makes room."""
        with _learning:
            if self.secret and (person := self.environ.get(PERSON)):
                _people[self.secret] = _Known(person)
                _people.move_to_end(self.secret)
                if len(_people) > REMEMBERED:
                    _people.popitem(last=False)
            elif known := _people.get(self.secret):
                known.doubts += 1
                if known.doubts >= MOST_DOUBTS:
                    del _people[self.secret]


def _secret_in(environ: WSGIEnvironment) -> int:
    """Gives the hash of the request's token or session, or 0."""
    scheme, _, secret = environ.get("HTTP_AUTHORIZATION", "").partition(" ")
    if scheme.lower() != "bearer":
        secret = parse_cookie(environ.get("HTTP_COOKIE", "")).get(settings.SESSION_COOKIE_NAME, "")
    return hash(secret.strip())

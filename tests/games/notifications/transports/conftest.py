"""Names resolve only as a test says, and only a test's own receiver can be connected to."""

import socket
from contextlib import ExitStack
from datetime import UTC, datetime

import pytest

from games.notifications.transports import addresses
from games.notifications.transports.base import Message
from tests.support.receiver import Receiver


class Network:
    def __init__(self):
        self.names, self.lookups, self.open, self.tried = {}, [], set(), []

    def look_up(self, host, *_, **__):
        self.lookups.append(host)
        if host not in self.names:
            raise socket.gaierror(socket.EAI_NONAME, "unknown")
        found = self.names[host]
        return [(0, 0, 0, "", (ip, 0)) for ip in (found() if callable(found) else found)]


@pytest.fixture(autouse=True)
def network(monkeypatch):
    network, really_connect = Network(), socket.socket.connect

    def connect(self, address):
        network.tried.append(address[:2])
        if address[:2] not in network.open:
            raise ConnectionRefusedError
        really_connect(self, address)

    monkeypatch.setattr(socket, "getaddrinfo", network.look_up)
    monkeypatch.setattr(socket.socket, "connect", connect)
    monkeypatch.setattr(socket.socket, "connect_ex", connect)
    return network


@pytest.fixture
def receive(network):
    with ExitStack() as stack:

        def start(*answers, **options):
            receiver = stack.enter_context(Receiver(*answers, **options))
            network.open.add(("127.0.0.1", receiver.port))
            return receiver

        yield start


@pytest.fixture
def private_allowed(settings):
    settings.WEBHOOK_ALLOW_PRIVATE = True


@pytest.fixture
def loopback_is_public(monkeypatch):
    """With the guard on, 127.0.0.1 plays a public host, and 127.0.0.2 stays private."""
    monkeypatch.setattr(addresses, "is_public", lambda ip: ip == "127.0.0.1")


@pytest.fixture
def message():
    def make(*lines, title="Your turn"):
        at, url = datetime(2027, 1, 7, tzinfo=UTC), "https://kariba.example/matches/m"
        return Message("your_turn", at, title, lines, url, {"match": "m", "turn": 3})

    return make

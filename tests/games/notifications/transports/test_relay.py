"""The relay in the guide for client authors, given what the server really sends."""

import re
from types import SimpleNamespace

import pytest

from games.notifications.sweep import sweep
from tests.support.api import ok, start
from tests.support.server import ROOT


@pytest.fixture
def guide():
    """The names in the guide's code, with a push service that keeps a list."""
    text = (ROOT / "docs/clients/guide.md").read_text(encoding="utf-8")
    pushed = []
    names = {"devices": {}, "pushed": pushed}
    names["push"] = lambda _device, data, collapse_id: pushed.append((data["match"], collapse_id))
    exec(re.search(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL)[1], names)
    return SimpleNamespace(**names)


@pytest.mark.usefixtures("private_allowed")
def test_the_relay_pushes_only_what_the_server_signed(ana, bobo, receive, guide):
    receiver = receive()
    webhook = ok(bobo.post("/me/webhooks", {"url": receiver.url}), 201)
    guide.devices["phone"] = SimpleNamespace(secret=webhook["secret"])
    match = start(ana, bobo)
    ana.move(match)
    sweep()
    (sent,) = receiver.wait_for()

    assert guide.relay("unknown", sent.body, sent.headers) == 410
    assert guide.relay("phone", sent.body + b" ", sent.headers) == 401
    assert guide.relay("phone", sent.body, sent.headers) == 204
    assert guide.pushed == [(match["id"], sent.headers["webhook-id"])]

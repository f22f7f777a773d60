"""The schema's unions, and its open and closed forms, against what the server really sends."""

import json
from importlib.resources import files
from typing import get_args

import jsonschema_rs
import pytest
from jsonschema import Draft202012Validator

from accounts import preferences
from accounts.lib.api.codec import to_json
from games.api import samples
from games.engine import events
from games.notifications import messages, outbox
from games.notifications.models import Notification
from games.notifications.transports import formats
from kariba_site.api.schema.parts import OPEN_ENUM, objects_in, ref
from kariba_site.api.server import closed_schema_json
from kariba_site.streams.api import NEWS
from tests.kariba_site.api.test_schema import SCHEMA as OPEN
from tests.support.api import faults, ok, start

CLOSED = json.loads(closed_schema_json())
UNIONS = ("Event", "MatchStreamMessage", "MyStreamMessage", "WebhookPayload")
NOW = samples.NOW


def fits(form, name, value):
    validator = Draft202012Validator({**ref(name), "components": form["components"]})
    return validator.is_valid(json.loads(to_json(value)))


def members(union):
    return CLOSED["components"]["schemas"][union]["discriminator"]["mapping"]


def assert_described(union, value):
    """The value fits both forms, and its own member names each of its fields."""
    member = CLOSED["components"]["schemas"][members(union)[value["type"]].rpartition("/")[2]]
    assert fits(OPEN, union, value), value
    assert fits(CLOSED, union, value), value
    assert value.keys() <= member["properties"].keys()


def test_both_forms_are_served_and_are_valid_openapi(visitor):
    assert ok(visitor.get("/schema?enums=open")) == OPEN
    assert ok(visitor.get("/schema?enums=closed")) == CLOSED
    assert faults(visitor.get("/schema?enums=shut")) == {"enums": ["invalid_choice"]}
    # The rules that drf-spectacular applies, in a validator that takes a hundredth of the time.
    rules = files("drf_spectacular.validation") / "openapi_3_1_schema.json"
    openapi = jsonschema_rs.validator_for(json.loads(rules.read_bytes()))
    openapi.validate(OPEN)
    openapi.validate(CLOSED)
    assert not openapi.is_valid(OPEN | {"paths": {"/me": {"get": {"responses": {"200": {}}}}}})


def test_every_type_has_a_member():
    kinds = {kind.type for kind in get_args(events.Event)}
    assert members("Event").keys() == kinds
    assert members("MatchStreamMessage").keys() == {*kinds, "chat"}
    assert members("WebhookPayload").keys() == {*preferences.TYPES, "test"}


def test_real_events_and_messages_fit_their_members(ana, bobo, stranger):
    match = start(ana, bobo, visibility="public")
    url = f"/matches/{match['id']}"
    ana.move(match)
    for player, action in ((ana, "more-time"), (ana, "abort"), (bobo, "abort/decline")):
        ok(player.post(f"{url}/{action}"))
    chat = ok(ana.post(f"{url}/messages", {"text": "Hello"}), 201)
    ok(bobo.post(f"{url}/resign"))

    for event in (*ana.events(match), *stranger.events(match)):
        assert_described("Event", event)
    assert_described("MatchStreamMessage", {"type": "chat", **chat})
    assert_described("MatchStreamMessage", samples.EVENT | {"planned": True, "reserve_used": 5})
    assert_described("MyStreamMessage", NEWS)


def test_real_notifications_fit_as_webhooks_and_pushes(ana, bobo):
    ok(bobo.post(f"/matches/{ana.create(invite=[bobo.user.username])['id']}/leave"))
    ana.move(start(ana, bobo))
    outbox.tell(ana.user, "test", {})

    sent = [messages.compose(each) for each in Notification.objects.all()]

    assert {"invited", "invitation_declined", "your_turn", "test"} <= {each.type for each in sent}
    for message in sent:
        assert_described("WebhookPayload", formats.standard(message))
        assert fits(CLOSED, "PushPayload", formats.push(message) | {"waiting": 1})


@pytest.mark.parametrize("union", UNIONS)
def test_only_the_open_form_has_room_for_an_unknown_type(union):
    data = {"match": None, "title": "News", "lines": [], "url": "https://kariba.example/"}
    later = {"type": "later", "seq": 9, "at": NOW, "deadline": None, "timestamp": NOW, "data": data}
    assert (fits(OPEN, union, later), fits(CLOSED, union, later)) == (True, False)


def test_a_known_event_that_lacks_a_field_does_not_pass_for_an_unknown_one():
    lacking = {name: value for name, value in samples.EVENT.items() if name != "animal"}
    assert not fits(OPEN, "Event", lacking)


def test_only_the_open_form_has_room_for_an_unknown_value():
    misspelt = samples.VIEW | {"status": "actve"}
    assert fits(CLOSED, "Match", samples.VIEW)  # whose `ending` is null
    assert (fits(OPEN, "Match", misspelt), fits(CLOSED, "Match", misspelt)) == (True, False)
    assert OPEN_ENUM.encode() + b'":' not in closed_schema_json()


@pytest.mark.parametrize("form", [OPEN, CLOSED], ids=["open", "closed"])
def test_a_field_with_a_default_is_optional_and_says_its_default(form):
    schemas = form["components"]["schemas"]
    assert [part for part in objects_in(list(schemas.values())) if "default" in part] == []
    assert schemas["NewMove"]["required"] == ["animal", "count", "turn"]
    assert schemas["NewMatch"]["properties"]["players"]["description"] == "Default: `2`."

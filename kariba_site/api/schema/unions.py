"""Events, stream messages and webhook payloads, as unions that are told apart by `type`.

Their members are derived from the engine's events and the notifications' types, so a new one of
either needs nothing here. Each union ends with a member for the types of a later release.
"""

from collections.abc import Iterator, Mapping
from dataclasses import MISSING, fields
from typing import Any, Literal, get_args, get_origin, get_type_hints

from accounts import preferences
from accounts.lib.api.serializers import Json
from games.engine import events
from games.engine.view import PUBLIC_FIELDS
from kariba_site.api.schema.parts import (
    OPEN_ENUM,
    UNKNOWN_MEMBER,
    class_name,
    name_in,
    record,
    ref,
    tag,
    tag_of,
)

TEXT, NUMBER, FLAG = {"type": "string"}, {"type": "integer"}, {"type": "boolean"}
TIME = {"type": "string", "format": "date-time"}

IN_EVERY_EVENT = ("seq", "at", "deadline")
# What `event_view` works out for one reader, beside an event's public fields.
FOR_THE_READER: dict[Any, tuple[str, ...]] = {
    events.GameStarted: ("hand",),
    events.MovePlayed: ("drew_count", "drew"),
}
# These always carry a match's facts. For any other type, the facts are optional.
ABOUT_A_MATCH = (
    *("your_turn", "deadline_near", "time_given", "deadline_moved", "invited", "removed"),
    *("invitation_declined", "player_left", "match_started", "stand_in_moved", "timed_out"),
    *("abort_offered", "abort_declined", "message", "match_finished"),
)
NOTIFICATION_TYPES = (*preferences.TYPES, "test")
STREAMS = {"stream_events": "MatchStreamMessage", "stream_my_matches": "MyStreamMessage"}


def add_unions(document: Json) -> None:
    schemas = document["components"]["schemas"]
    _add_events(schemas)
    _add_stream_messages(schemas)
    _add_notifications(schemas)
    for operation in (each for path in document["paths"].values() for each in path.values()):
        if name := STREAMS.get(operation["operationId"]):
            answer = operation["responses"]["200"]
            answer["description"] += f". Each `data` is a `{name}`, as JSON."
            answer["content"]["text/event-stream"]["x-itemSchema"] = ref(name)
    document["webhooks"] = {"notification": {"post": _webhook_call()}}


def _add_union(
    schemas: Json, name: str, description: str, members: Mapping[str, Json], common: Json
) -> None:
    """Adds a union and its members. `common` holds the fields that even an unknown type has."""
    later = {"type": "string", "not": {"enum": [tag_of(each) for each in members.values()]}}
    unknown = record({"type": later, **common}, description="A later type. Ignore it.")
    members = {**members, f"Unknown{name}": unknown | {UNKNOWN_MEMBER: True}}
    schemas.update(members)
    schemas[name] = {"description": description, "oneOf": [ref(each) for each in members]}


def _add_events(schemas: Json) -> None:
    """Splits the `Event` serializer, which describes every field that any event can have."""
    described = schemas["Event"]["properties"]
    common = {name: described[name] for name in IN_EVERY_EVENT}
    members = {}
    for kind in get_args(events.Event):
        always = (*PUBLIC_FIELDS[kind], *FOR_THE_READER.get(kind, ()))
        optional = [name for name in _with_defaults(kind) if name in described.keys() - always]
        own = {name: described[name] | _values_of(kind, name) for name in (*always, *optional)}
        members[f"{kind.__name__}Event"] = record(
            {"type": tag(kind.type), **common, **own}, optional
        )
    _add_union(schemas, "Event", "Something that happened in a match.", members, common)


def _with_defaults(kind: Any) -> Iterator[str]:
    return (field.name for field in fields(kind) if field.default is not MISSING)


def _values_of(kind: Any, name: str) -> Json:
    """The values of an event's field, if the engine's type for it lists them."""
    hint = get_type_hints(kind).get(name)
    return {OPEN_ENUM: list(get_args(hint))} if get_origin(hint) is Literal else {}


def _add_stream_messages(schemas: Json) -> None:
    known = [name_in(each) for each in schemas["Event"]["oneOf"][:-1]]
    chat = record({"type": tag("chat"), **schemas["ChatMessage"]["properties"]})
    members = {name: schemas[name] for name in known} | {"ChatStreamMessage": chat}
    about = "The `data` of a match's stream. Chat comes as `event: chat`."
    _add_union(schemas, "MatchStreamMessage", about, members, {})

    row = schemas["MatchSummary"]["properties"]
    changed = {
        "type": tag("match_changed"),
        "match": TEXT | {"description": "The match's id."},
        **{name: row[name] for name in ("seq", "status", "updated_at")},
        "my_turn": FLAG,
        "left": FLAG | {"description": "You have lost your seat. Nothing more comes of it."},
    }
    about = "The `data` of your own stream."
    _add_union(schemas, "MyStreamMessage", about, {"MatchChangedMessage": record(changed)}, {})


def _add_notifications(schemas: Json) -> None:
    notice, row = schemas["Notice"]["properties"], schemas["MatchSummary"]["properties"]
    words = {name: notice[name] for name in ("match", "title", "lines", "url")}
    facts = {
        "status": row["status"],
        "seq": {"type": ["integer", "null"], "description": "That of the event that caused it."},
        "turn": notice["turn"],
        "deadline": row["deadline"],
    }
    more = {"additionalProperties": True, "description": "Some types add facts of their own."}
    schemas["WebhookData"] = record(words | facts, facts, **more)
    schemas["MatchWebhookData"] = record(words | facts | {"match": TEXT}, (), **more)
    members = {
        f"{class_name(kind)}Webhook": record(
            {
                "type": tag(kind),
                "timestamp": TIME,
                "data": ref("MatchWebhookData" if kind in ABOUT_A_MATCH else "WebhookData"),
            }
        )
        for kind in NOTIFICATION_TYPES
    }
    about = "What a webhook in the `standard` format is sent."
    common = {"timestamp": TIME, "data": ref("WebhookData")}
    _add_union(schemas, "WebhookPayload", about, members, common)

    push = {
        "type": TEXT | {OPEN_ENUM: list(NOTIFICATION_TYPES)},
        **{name: notice[name] for name in ("title", "url", "match")},
        "body": TEXT,
        "waiting": NUMBER | {"description": "The matches in which it is your turn, for a badge."},
    }
    schemas["PushPayload"] = record(push, description="What a Web Push message decrypts to.")


def _webhook_call() -> Json:
    headers = ("webhook-id", "webhook-timestamp", "webhook-signature")
    return {
        "operationId": "receive_notification",
        "summary": "A notification, sent to your webhook.",
        "description": "It is signed by the Standard Webhooks spec, and may come twice.",
        "security": [],
        "parameters": [
            {"in": "header", "name": name, "required": True, "schema": TEXT} for name in headers
        ],
        "requestBody": {
            "required": True,
            "content": {"application/json": {"schema": ref("WebhookPayload")}},
        },
        "responses": {
            "2XX": {"description": "Received."},
            "410": {"description": "Switch this webhook off."},
        },
    }

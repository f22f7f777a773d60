"""What a client can learn without a token: this server's facts, and its schema."""

import json
from functools import cache
from typing import Any, get_args

from django.conf import settings
from django.http import HttpResponse
from django.utils import timezone, translation
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.renderers import OpenApiJsonRenderer
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiExample, OpenApiResponse
from drf_spectacular.views import SpectacularSwaggerSplitView
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api_base.endpoint import Endpoint, OneFormat, operation
from accounts.children import MAX_CHILDREN
from accounts.lib.api import codec, pagination
from accounts.lib.api.serializers import Answer, Choice, Json, OpenEnum, QueryString, example
from accounts.vacation import FULL_BANK
from games.chat import models as chat
from games.clubs import limits as club_limits
from games.clubs import models as club
from games.engine import settings as match_settings
from games.engine.cards import ANIMALS
from games.engine.plans import MAX_OPTIONS
from games.engine.shuffle import MAX_ENTROPY_LENGTH
from games.notifications import vapid, webhooks
from games.services import friendships, offer_caps
from games.tournaments import creation as organising
from games.tournaments import lengths
from games.tournaments import models as tournament
from games.tournaments.services import MAX_ENTERED
from kariba_site import __version__
from kariba_site.api.schema.forms import closed_form, open_form
from kariba_site.db.epoch import current_epoch
from kariba_site.moderation import site_tools

FEATURES = ["mfa", "personal_tokens", "matches", "records", "webhooks", "push", "streams"]
FEATURES += ["oauth", "chat", "blocks", "reports", "reserve", "pauses", "vacation_end", "plans"]
FEATURES += ["children"]
FEATURES += ["app_registration", "notify", "webhook_types"]
FEATURES += ["closed_schema", "expand_view", "watch", "profiles_by_id", "translated_errors"]
FEATURES += ["clubs", "tournaments"]
FEATURES += ["friends", "friend_links", "friends_only", "user_search"]
FEATURES += ["bot_accounts", "decline_reasons"]


def limits() -> dict[str, int]:
    return {
        "min_players": match_settings.MIN_PLAYERS,
        "max_players": match_settings.MAX_PLAYERS,
        "max_games": match_settings.MAX_GAMES,
        "min_turn_seconds": settings.MIN_TURN_SECONDS,
        "max_turn_seconds": match_settings.MAX_TURN_SECONDS,
        "max_reserve_seconds": match_settings.MAX_RESERVE_SECONDS,
        "max_vacation_seconds": int(FULL_BANK.total_seconds()),
        "max_plan_options": MAX_OPTIONS,
        "max_entropy_length": MAX_ENTROPY_LENGTH,
        "max_body_bytes": settings.DATA_UPLOAD_MAX_MEMORY_SIZE,
        "max_body_depth": codec.MAX_DEPTH,
        "max_page_size": pagination.MAX_LIMIT,
        "max_message_length": chat.MAX_LENGTH,
        "max_children": MAX_CHILDREN,
        "max_webhooks": webhooks.MAX_WEBHOOKS,
        "max_friends": friendships.MAX_FRIENDS,
        "max_friend_requests": friendships.MAX_REQUESTS,
        "new_account_max_friend_requests": friendships.MAX_REQUESTS_WHILE_NEW,
        "max_clubs": club_limits.CLUBS_FOR_A_USER,
        "max_club_members": club_limits.MEMBERS,
        "max_club_bars": club_limits.BARS,
        "max_club_name_length": club.MAX_NAME_LENGTH,
        "max_club_about_length": club.MAX_ABOUT_LENGTH,
        "max_club_notice_length": club.MAX_NOTICE_LENGTH,
        "max_tournaments_organised": organising.MAX_ORGANISED,
        "max_tournaments_entered": MAX_ENTERED,
        "max_tournament_name_length": tournament.MAX_NAME_LENGTH,
        "max_round_robin_players": tournament.MAX_PLAYERS["round_robin"],
        "max_swiss_players": tournament.MAX_PLAYERS["swiss"],
        "max_swiss_rounds": tournament.MAX_ROUNDS,
        "min_round_seconds": lengths.SHORTEST_ROUND,
        "max_round_seconds": lengths.LONGEST_ROUND,
        "max_open_offers": offer_caps.USUAL.offers,
        "max_open_invitations": offer_caps.USUAL.invitations,
        "new_account_seconds": int(offer_caps.NEW_FOR.total_seconds()),
        "new_account_max_open_offers": offer_caps.FOR_NEW_ACCOUNTS.offers,
        "new_account_max_open_invitations": offer_caps.FOR_NEW_ACCOUNTS.invitations,
    }


class AnimalName(Answer):
    number = serializers.IntegerField()
    name = serializers.CharField()


class Links(Answer):
    docs = serializers.CharField()
    terms = serializers.CharField(allow_null=True)
    privacy = serializers.CharField(allow_null=True)
    contact = serializers.CharField(allow_null=True)


@example(
    version="0.2.0",
    time="2027-01-07T18:30:00Z",
    epoch="5d1c0b7e9a34f2c8",
    notice=None,
    features=FEATURES,
    registration="open",
    animals=[{"number": 1, "name": "mouse"}],
    variants=["standard", "open_play"],
    limits={"max_players": 4},
    vapid_public_key="BGLZd52-6bBTQEJ0LTq1TK3B0jiYD86X27TdncHbb7OT...",
    links={"docs": "https://kariba.example/api/v1/docs"}
    | dict.fromkeys(["terms", "privacy", "contact"]),
)
class Server(Answer):
    version = serializers.CharField()
    time = serializers.DateTimeField(help_text="Compare deadlines with this, not your own clock.")
    epoch = serializers.CharField(
        help_text="It changes when the site is restored from a backup. Then drop what you cached."
    )
    notice = serializers.CharField(allow_null=True, help_text="From the staff, for everyone.")
    features = serializers.ListField(child=serializers.CharField())
    registration = OpenEnum(["open", "invite", "closed"])
    animals = AnimalName(many=True)
    variants = serializers.ListField(child=OpenEnum(get_args(match_settings.Variant)))
    limits = serializers.DictField(child=serializers.IntegerField())
    vapid_public_key = serializers.CharField(help_text="To subscribe to Web Push with.")
    links = Links()


class ServerEndpoint(Endpoint):
    @operation("get_server", scope=None, answers={200: Server})
    def get(self, request: Request) -> Response:
        """What this server offers, and its limits."""
        facts = {
            "version": __version__,
            "time": timezone.now(),
            "epoch": current_epoch(),
            "notice": site_tools.notice(),
            "features": FEATURES,
            "registration": settings.REGISTRATION,
            "animals": [{"number": animal, "name": animal.name.lower()} for animal in ANIMALS],
            "variants": get_args(match_settings.Variant),
            "limits": limits(),
            "vapid_public_key": vapid.public_key(),
            "links": {
                "docs": f"{settings.BASE_URL}/api/v1/docs",
                "terms": settings.TERMS_URL or f"{settings.BASE_URL}/terms",
                "privacy": settings.PRIVACY_URL or f"{settings.BASE_URL}/privacy",
                "contact": settings.CONTACT_URL or None,
            },
        }
        return Response(facts)


@cache
@translation.override(settings.LANGUAGE_CODE)  # whoever asks first
def schema_json() -> bytes:
    schema = SchemaGenerator().get_schema(public=True)  # type: ignore[no-untyped-call]
    return bytes(OpenApiJsonRenderer().render(open_form(schema), renderer_context={}))


@cache
def closed_schema_json() -> bytes:
    closed = closed_form(json.loads(schema_json()))
    return bytes(OpenApiJsonRenderer().render(closed, renderer_context={}))


class SchemaQuery(QueryString):
    enums = Choice(
        ["open", "closed"],
        default="open",
        help_text="`closed` allows only this release's values and types. Use it only for a "
        "language whose types do not act at run time, such as TypeScript.",
    )


OPENAPI_DOCUMENT = OpenApiResponse(
    OpenApiTypes.OBJECT,
    "OK",
    [OpenApiExample("example", {"openapi": "3.1.0", "info": {"title": "Kariba", "version": "1"}})],
)


class SchemaEndpoint(Endpoint):
    @operation("get_schema", scope=None, query=SchemaQuery, answers={200: OPENAPI_DOCUMENT})
    def get(self, request: Request, query: Json) -> HttpResponse:
        """This API, described in OpenAPI 3.1."""
        document = closed_schema_json() if query["enums"] == "closed" else schema_json()
        return HttpResponse(document, "application/json")


class DocsPage(SpectacularSwaggerSplitView):
    """Swagger UI, from our own static files."""

    authentication_classes: Any = ()
    content_negotiation_class: Any = OneFormat
    http_method_names = ["get", "head"]
    url = "/api/v1/schema"

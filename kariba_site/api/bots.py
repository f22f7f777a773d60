"""Endpoints for bots' accounts: becoming one, and listing them."""

from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import DateTimeField

from accounts.api.me import Me, me_view
from accounts.api_base.endpoint import Endpoint, operation
from accounts.lib.api import pagination
from accounts.lib.api.serializers import Json, example
from accounts.models import User
from games import people
from games.api.responses import Person
from games.services import bot_accounts
from kariba_site.users import profile


@example(
    user_id="c51e07a2-94d3-4b6f-8a10-3f7d2e9b6c45",
    username="thirsty",
    animal=7,
    is_bot=True,
    joined_at="2027-01-07T18:30:00Z",
)
class BotAccount(Person):
    joined_at = DateTimeField()


def _row(bot: User) -> Json:
    return {**people.who(bot), "joined_at": bot.joined_at}


class BotAccountsEndpoint(Endpoint):
    @operation(
        "list_bots",
        scope="read",
        query=pagination.PageQuery,
        answers={200: pagination.page_of(BotAccount)},
    )
    def get(self, request: Request, query: Json) -> Response:
        """The accounts from which programs play, by name. Invite one as you would a person."""
        return pagination.page(request, query, bot_accounts.listed(self.user), _row)


class BecomeBotEndpoint(Endpoint):
    @operation("become_bot", scope="account", answers={200: Me})
    def post(self, request: Request) -> Response:
        """Mark your account as a bot's, for good.

        It must never have had a seat in a rated match. From then on it plays no rated match, and
        sits with people only by their invitation or code. Asking again changes nothing.
        """
        profile.become_bot(self.user)
        return Response(me_view(self.user))

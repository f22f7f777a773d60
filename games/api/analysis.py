"""The endpoint for a finished match's analysis."""

from uuid import UUID

from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BooleanField, FloatField, IntegerField

from accounts.api_base.endpoint import Endpoint, operation
from accounts.lib.api.serializers import Answer, example, numbers
from games.analysis import services


class Cards(Answer):
    animal = IntegerField()
    count = IntegerField()
    from_open = IntegerField()


class JudgedMove(Answer):
    game_number = IntegerField()
    turn = IntegerField()
    seat = IntegerField()
    played = Cards()
    planned = BooleanField(required=False, help_text="True if its player had left it ready.")
    best = Cards(help_text="What `hard` would have played, knowing only what that seat knew.")
    cards = FloatField(help_text="The estimated lead that `played` gained on `best`, or lost.")


_PLAYED, _BEST = ({"animal": 7, "count": count, "from_open": 0} for count in (1, 2))
_MOVE = {"game_number": 1, "turn": 6, "seat": 1, "played": _PLAYED, "best": _BEST, "cards": -2.4}


@example(ready=True, done=1, total=1, moves=[_MOVE], key_turns=[6])
class Analysis(Answer):
    ready = BooleanField()
    done = IntegerField()
    total = IntegerField(help_text="The moves of the games that were played to their end.")
    moves = JudgedMove(many=True, help_text="Empty until it is ready.")
    key_turns = numbers(help_text="The three moves that cost most, worst first.")


class AnalysisEndpoint(Endpoint):
    @operation(
        "get_analysis",
        scope="read",
        answers={200: Analysis, 202: Analysis},
        errors=["match_not_finished"],
    )
    def get(self, request: Request, match_id: UUID) -> Response:
        """Each move of a match that is over, beside the one that `hard` would have made.

        The first request starts the work. Ask again while the answer is 202.
        """
        shown = services.analysis_view(services.ask_for(self.user, match_id))
        if shown["ready"]:
            return Response(shown)
        return Response(shown, 202, headers={"Retry-After": "2"})

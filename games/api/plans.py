"""The endpoint for leaving one's next move ready."""

from uuid import UUID

from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import ListField

from accounts.api_base.endpoint import Endpoint, operation
from accounts.lib.api.serializers import Body, Integer, Json, example
from games import selectors
from games.api.responses import THE_VIEW
from games.engine.cards import ALL_CARDS, Animal
from games.engine.plans import MAX_OPTIONS, option_from
from games.services import plans


class NewOption(Body):
    animal = Integer(min_value=int(min(Animal)), max_value=int(max(Animal)))
    count = Integer(min_value=1)
    from_open = Integer(min_value=0, default=0, help_text="How many come from the open row.")
    min_chase = Integer(
        min_value=0,
        max_value=len(ALL_CARDS),
        default=0,
        help_text="The fewest cards that it must chase. 0: whatever happens.",
    )


@example(turn=7, options=[{"animal": 8, "count": 2, "min_chase": 2}])
class NewPlan(Body):
    turn = Integer(help_text="The view's `turn`, as the planner saw it.")
    options = ListField(
        child=NewOption(), min_length=1, max_length=MAX_OPTIONS, help_text="The favourite first."
    )


class PlanEndpoint(Endpoint):
    @operation(
        "set_plan",
        scope="play",
        body=NewPlan,
        answers=THE_VIEW,
        errors=["match_not_active", "stale_turn", "illegal_move"],
    )
    def put(self, request: Request, match_id: UUID, body: Json) -> Response:
        """Leave your next move ready, while others are to move. It replaces any earlier plan.

        When your turn comes, the first option that is legal and chases enough is played at once.
        If none fits, the turn is an ordinary one. Until then, nobody else can tell that it exists.
        """
        options = [option_from(each) for each in body["options"]]
        table = plans.set_plan(self.user, match_id, body["turn"], options)
        return Response(selectors.own_view(table, self.user))

    @operation("drop_plan", scope="play", answers=THE_VIEW)
    def delete(self, request: Request, match_id: UUID) -> Response:
        """Drop your plan. If it was played first, `last_plan` says so."""
        return Response(selectors.own_view(plans.drop_plan(self.user, match_id), self.user))

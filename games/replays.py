"""A match that is over, step by step, as one viewer may see it."""

from dataclasses import dataclass

from django.utils.translation import gettext as _

from accounts.models import User
from games import access, selectors
from games.engine import events, view
from games.engine.errors import MatchNotFinished
from games.engine.payloads import Json
from games.engine.state import State
from games.store import log
from games.store.log import MatchId
from games.store.table import walk

SEQUELS = (events.GameFinished, events.PlayerForfeited)


@dataclass(frozen=True)
class Step:
    """A deal or a move."""

    game: int
    turn: int | None  # None for a deal
    totals: list[int]  # with the game under way
    events: list[Json]  # the deal or move, and what followed before the next one


class Replay:
    """A match's deals and moves in order. Hands come out only through `frame`."""

    def __init__(self, user: User, match_id: MatchId) -> None:
        table = log.load(match_id)
        self._seat = access.viewer_seat(table, user)
        if not table.state.is_over:
            raise MatchNotFinished(_("This match is not over yet."))
        self.match = selectors.match_view(table, self._seat)
        self.steps: list[Step] = []
        self.stopped_by: Json | None = None  # the last forfeit, or the abort
        self._states: list[State] = []
        for _before, entry, after in walk(log.entries(match_id, until=self.match["seq"])):
            self._note(entry.event, after)

    def was_played_out(self, game: int) -> bool:
        return game <= len(self.match["results"])

    def frame(self, index: int) -> Json:
        """The table after a step. A hand that stays hidden is None."""
        state = self._states[index]
        is_open = self.was_played_out(self.steps[index].game)
        viewers = [
            seat if is_open or seat == self._seat else None for seat in range(len(state.seats))
        ]
        hands = [view.state_view(state, viewer)["game"]["hand"] for viewer in viewers]
        return {**view.state_view(state, None)["game"], "hands": hands}

    def _note(self, event: events.Event, state: State) -> None:
        if state.game and isinstance(event, events.GameStarted | events.MovePlayed):
            turn = event.turn if isinstance(event, events.MovePlayed) else None
            totals = [sum(both) for both in zip(state.totals, state.game.scores, strict=True)]
            shown = view.event_view(event, self._seat)
            self.steps.append(Step(state.game.number, turn, totals, [shown]))
            self._states.append(state)
        if isinstance(event, SEQUELS):
            self.steps[-1].events.append(view.event_view(event, self._seat))
        if isinstance(event, events.PlayerForfeited | events.MatchAborted):
            self.stopped_by = view.event_view(event, self._seat)

"""What `hard` would have played at each move of a match that is over, knowing only as much."""

import logging
from collections import defaultdict
from datetime import timedelta
from itertools import islice
from uuid import UUID

from django.core.cache import cache
from django.db import InterfaceError, OperationalError, transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.lib import fairness
from accounts.lib.background import nudge
from accounts.lib.compiled import Argument, Query
from accounts.models import User
from accounts.ratelimit import limits
from games import access
from games.analysis.models import Analysis
from games.engine import view
from games.engine.errors import MatchNotFinished, NewerLog
from games.engine.events import MovePlayed
from games.engine.payloads import Json, plain
from games.engine.state import State
from games.services.advance import THINKING
from games.store import log
from games.store.log import MatchId
from games.store.table import walk

logger = logging.getLogger(__name__)

MOVES_AT_A_TIME = 4  # then any bot whose turn has come goes first
KEY_MOVES = 3
TRIES = 3  # in a row, at the same moves
RETRY_AFTER = timedelta(minutes=1)
TRIES_KEPT_SECONDS = 24 * 3600

_due = Analysis.objects.filter(due_at__lte=Argument(0, Analysis, "due_at")).order_by("due_at")
_DUE = Query(_due.values_list("match", "match__seats__user")[:2000])
_turns = fairness.Turns()


def find(user: User, match_id: MatchId) -> Analysis | None:
    _state_for(user, match_id)
    return Analysis.objects.filter(match__id=match_id).first()


def ask_for(user: User, match_id: MatchId) -> Analysis:
    """Returns a match's analysis, starting it if need be. Only a start is rate limited."""
    if analysis := find(user, match_id):
        return analysis
    state = _state_for(user, match_id)
    total = sum(move.game_number <= len(state.results) for move in state.moves)
    limits.spend("analyses", user.pk)
    with transaction.atomic():
        nudge(THINKING)
        start = {"total": total, "due_at": timezone.now() if total else None}
        return Analysis.objects.get_or_create(match_id=match_id, defaults=start)[0]


def analysis_view(analysis: Analysis) -> Json:
    ready = analysis.done == analysis.total
    moves = analysis.moves if ready else []
    costly = sorted((move for move in moves if move["cards"] < 0), key=lambda move: move["cards"])
    return {
        "ready": ready,
        "done": analysis.done,
        "total": analysis.total,
        "moves": moves,
        "key_turns": [move["turn"] for move in costly[:KEY_MOVES]],
    }


def sweep() -> bool:
    """Takes one analysis a few moves further. Says whether there was one."""
    analysis = _next_in_turn()
    if analysis is None:
        return False
    if not _begin_try(analysis):
        return True
    try:
        changes = _judge_next_moves(analysis)
    except (OperationalError, InterfaceError):
        raise
    except Exception as error:
        if isinstance(error, NewerLog):  # it waits for that release, so the try does not count
            cache.delete(_tries_key(analysis))
        logger.exception("The analysis of match %s failed, and is postponed.", analysis.match_id)
        return True
    with transaction.atomic():  # unless another worker was quicker
        Analysis.objects.filter(pk=analysis.pk, done=analysis.done).update(**changes)
        cache.delete(_tries_key(analysis))
    return True


def _next_in_turn() -> Analysis | None:
    """The due analysis whose players have waited longest. Any of them may have asked for it."""
    players: dict[UUID, set[UUID]] = defaultdict(set)
    for match_id, user_id in _DUE.values(timezone.now()):
        players[match_id].update([user_id] if user_id else [])
    if not players:
        return None
    match_id = min(players, key=lambda each: max(map(_turns.last, players[each]), default=0))
    for user_id in players[match_id]:
        _turns.note(user_id)
    return Analysis.objects.filter(match=match_id, due_at__lte=timezone.now()).first()


@transaction.atomic
def _begin_try(analysis: Analysis) -> bool:
    """Counts and postpones a try before it is made, because it may end the whole process."""
    unchanged = Analysis.objects.filter(pk=analysis.pk, due_at=analysis.due_at)
    if not unchanged.update(due_at=timezone.now() + RETRY_AFTER):
        return False  # another worker has it
    key = _tries_key(analysis)
    if (tries := cache.get(key, 0)) < TRIES:
        cache.set(key, tries + 1, TRIES_KEPT_SECONDS)
        return True
    logger.error("The analysis of match %s keeps failing, and is dropped.", analysis.match_id)
    Analysis.objects.filter(pk=analysis.pk).delete()  # so that a player can ask for it again
    cache.delete(key)
    return False


def _tries_key(analysis: Analysis) -> str:
    return f"analysis.tries.{analysis.match_id}"


def _judge_next_moves(analysis: Analysis) -> Json:
    done = min(analysis.total, analysis.done + MOVES_AT_A_TIME)
    steps = walk(log.entries(analysis.match_id))
    moves = ((at, each.event) for at, each, _ in steps if isinstance(each.event, MovePlayed))
    judged = [_judge(*each) for each in islice(moves, analysis.done, done)]
    due_at = None if done == analysis.total else timezone.now()
    return {"moves": analysis.moves + judged, "done": done, "due_at": due_at}


def _judge(before: State, played: MovePlayed) -> Json:
    from games.bots.hard import player  # noqa: PLC0415 (only a process that thinks needs NumPy)

    best, cards = player.appraise(view.state_view(before, played.seat), plain(played.move))
    return {
        "game_number": played.game_number,
        "turn": played.turn,
        "seat": played.seat,
        "played": plain(played.move),
        **view.planned_mark(played),
        "best": plain(view.move_from(best)),
        "cards": round(cards, 1) + 0.0,  # adding turns -0.0 into 0.0
    }


def _state_for(user: User, match_id: MatchId) -> State:
    table = log.load(match_id)
    access.viewer_seat(table, user)
    if not table.state.is_over:
        raise MatchNotFinished(_("There is no analysis until the match is over."))
    return table.state

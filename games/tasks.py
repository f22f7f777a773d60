"""The Celery tasks that run the clocks, slow bots' moves, analysis, tournaments and clubs."""

from celery import shared_task

from accounts.lib.background import nudge, stopping
from games.analysis import services as analysis
from games.clocks import sweep as service
from games.clubs import aftermath
from games.services import bot_moves
from games.services.advance import THINKING, TOURNAMENTS
from games.tournaments import sweep as tournaments


@shared_task(name=service.TASK)
def sweep() -> None:
    while service.sweep() and not stopping.is_set():  # a nudge would leave a pause after each batch
        pass


@shared_task(name=THINKING)
def think() -> None:
    """Makes slow bots' moves, then does a little analysis, for which nobody's turn waits."""
    if any([bot_moves.sweep(), analysis.sweep()]):
        nudge(THINKING)


@shared_task(name=TOURNAMENTS)  # not among the clocks or the bots, which pairing would hold up
def tend_tournaments() -> None:
    """Starts and ends tournaments and their rounds, then follows up on those who left a club."""
    if tournaments.sweep():
        nudge(TOURNAMENTS)
    aftermath.sweep()

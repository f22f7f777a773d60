"""Celery's doorways to the clocks, and to thinking."""

from celery import shared_task

from accounts.lib.background import nudge
from games.analysis import services as analysis
from games.clocks import sweep as service
from games.services import bot_moves
from games.services.advance import THINKING


@shared_task(name="clocks.sweep")
def sweep() -> None:
    if service.sweep():
        nudge("clocks.sweep")


@shared_task(name=THINKING)
def think() -> None:
    """Someone is waiting for a bot's move, so those come before each bit of analysis."""
    if any([bot_moves.sweep(), analysis.sweep()]):
        nudge(THINKING)

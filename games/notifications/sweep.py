"""Sending whatever is due. Any number of workers may do so at once.

In each, one thread does all the work on the database, in batches. Only the talk with a mail server
or a receiver goes to threads of its own, which need no connection to the database.
"""

import time
from concurrent import futures

from accounts import preferences
from accounts.lib import background
from games.notifications import channels
from games.notifications.senders import Sender

RUN_SECONDS = 5
LOOK_SECONDS = 0.5  # between looks for new work, while it waits for answers
GATHER_SECONDS = 0.05  # after one answer, for others to be written down with it

_senders = [Sender(channel) for channel in preferences.CHANNELS]


@background.on_one_thread
def sweep() -> bool:
    """Sends what is due, and waits for the answers. Returns whether work may be left."""
    look_at = time.monotonic()
    stop_at = look_at + RUN_SECONDS
    while True:
        for sender in _senders:
            sender.finish()
        is_busy = False
        if not background.stopping.is_set():
            if time.monotonic() >= look_at:
                is_busy = channels.hand_out()
                look_at = time.monotonic() + (0 if is_busy else LOOK_SECONDS)
            is_busy |= any([sender.start() for sender in _senders])  # noqa: C419 (each must run)
        if under_way := [each for sender in _senders for each in sender.under_way]:
            _wait(under_way, 0 if is_busy else look_at - time.monotonic())
        elif not is_busy or time.monotonic() >= stop_at:
            return is_busy


def _wait(under_way: list[futures.Future[None]], seconds: float) -> None:
    futures.wait(under_way, max(0, seconds), futures.FIRST_COMPLETED)
    futures.wait(under_way, GATHER_SECONDS)

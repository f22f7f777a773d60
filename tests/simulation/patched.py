"""The `kariba` command, with the changes that SIMULATION_PATCHES names."""

import mmap
import os
import random
import time
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from django.core import management
from django.db import OperationalError, close_old_connections, transaction
from django.utils import timezone

from kariba_site import cli

# Our models can be imported only once the settings are loaded, so each patch imports its own.
# ruff: noqa: PLC0415


def hurry():
    """No fault: a short run cannot wait for a dead worker's lease to end."""
    from games.notifications import leases

    leases.LEASE = timedelta(seconds=2)
    leases.RETRY_SECONDS = (1,) * len(leases.RETRY_SECONDS)


def use_the_shared_clock():
    """No fault: see `wall_clock.py`. It comes first, since models keep hold of `timezone.now`."""
    with Path(os.environ["SIMULATION_CLOCK"]).open("r+b") as file:
        seconds_fast = memoryview(mmap.mmap(file.fileno(), 8)).cast("q")
    real = time.time
    time.time = lambda: real() + seconds_fast[0]
    timezone.now = lambda: datetime.fromtimestamp(time.time(), UTC)


def answer_before_commit():
    """As many servers do: answer from memory, and store just after. Only a kill shows it."""
    from games.services import play

    real, store = play.play, ThreadPoolExecutor(8)

    def hasty(*arguments):
        answer = Future()
        store.submit(_commit_late, answer, partial(real, *arguments))
        return answer.result()

    play.play = hasty


def _commit_late(answer, move):
    close_old_connections()
    try:
        with transaction.atomic():
            answer.set_result(move())
            time.sleep(0.02)
    except Exception as error:
        if not answer.done():
            answer.set_exception(error)


def ignore_the_key():
    """The retry makes a second match. Kills lose too few of these answers, so it loses more."""
    from accounts import idempotency

    def every_time(_user, _key, _body, make):
        made = str(make())
        if random.random() < 0.2:
            raise OperationalError("the connection was lost after the commit")
        return made

    idempotency.once = every_time


def rename_a_delivery():
    from games.notifications.transports import webhook

    real = webhook.send

    def twice(delivery, message):
        real(delivery, message)
        real(type(delivery)(webhook=delivery.webhook), message)

    webhook.send = twice


def forget_a_move():
    from games.services import play

    real = play.play

    @transaction.atomic
    def forgetful(*arguments):
        played = real(*arguments)
        transaction.set_rollback(random.random() < 0.05)
        return played

    play.play = forgetful


def time_out_early():
    from games.clocks import heartbeat, timeouts

    real = timeouts.time_out
    timeouts.time_out = lambda match_id, as_of, **_: real(match_id, as_of)
    heartbeat.accounted_until = lambda: timezone.now() + timedelta(seconds=2)


def never_time_out():
    from games.clocks import timeouts

    timeouts.time_out = lambda *_, **__: None


def ignore_steps_back():
    from games.clocks import corrections

    corrections.match_ids = lambda _most: []


def ignore_steps_forward():
    from games.store import outages

    outages.time_down_since = lambda _moment: timedelta()


def drop_a_delivery():
    from games.notifications.transports import webhook

    real = webhook.send
    webhook.send = lambda *arguments: None if random.random() < 0.5 else real(*arguments)


def pair_a_round_twice():
    from games.tournaments import rounds

    real = rounds._store_round
    rounds._store_round = lambda tournament, tables, entries: real(tournament, 2 * tables, entries)


def forget_a_result():
    """A match ends, and its tournament never hears of it."""
    from games.services import advance

    advance._call_tournament = lambda _table: None


def ignore_byes():
    """`kariba verify` counts with the same code, so only the audit's recount shows it."""
    from games.engine import standings

    real = standings.table
    standings.table = lambda matches, players=(), _byes=(): real(matches, players)


SABOTAGE = {
    "answer-before-commit": answer_before_commit,
    "ignore-the-key": ignore_the_key,
    "rename-a-delivery": rename_a_delivery,
    "forget-a-move": forget_a_move,
    "time-out-early": time_out_early,
    "never-time-out": never_time_out,
    "ignore-steps-back": ignore_steps_back,
    "ignore-steps-forward": ignore_steps_forward,
    "drop-a-delivery": drop_a_delivery,
    "pair-a-round-twice": pair_a_round_twice,
    "forget-a-result": forget_a_result,
    "ignore-byes": ignore_byes,
}


def main():
    use_the_shared_clock()
    execute = management.execute_from_command_line

    def patch_and_execute(argv):
        for name in os.environ["SIMULATION_PATCHES"].split():
            (SABOTAGE | {"hurry": hurry})[name]()
        execute(argv)

    management.execute_from_command_line = patch_and_execute
    cli.main()


if __name__ == "__main__":
    main()

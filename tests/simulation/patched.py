"""The `kariba` command, with the changes that SIMULATION_PATCHES names."""

import os
import random
from datetime import timedelta

from django.core import management
from django.db import transaction
from django.db.backends.signals import connection_created
from django.utils import timezone

from kariba_site import cli

# Our models can be imported only once the settings are loaded, so each patch imports its own.
# ruff: noqa: PLC0415


def hurry():
    """No fault: a short run cannot wait for a dead worker's lease to end."""
    from games.notifications import leases

    leases.LEASE = timedelta(seconds=2)
    leases.RETRY_SECONDS = (1,) * len(leases.RETRY_SECONDS)


def answer_before_commit():
    """PostgreSQL says that it has committed before it has written, so its crash loses moves."""
    connection_created.connect(_do_not_wait_for_the_disk)


def _do_not_wait_for_the_disk(connection, **_):
    with connection.cursor() as cursor:
        cursor.execute("SET synchronous_commit = off")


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
    from games.services import heartbeat

    heartbeat.accounted_until = lambda: timezone.now() + timedelta(seconds=2)


def never_time_out():
    from games.services import clocks

    clocks.time_out = lambda *_: None


def drop_a_delivery():
    from games.notifications.transports import webhook

    real = webhook.send
    webhook.send = lambda *arguments: None if random.random() < 0.5 else real(*arguments)


SABOTAGE = {
    "answer-before-commit": answer_before_commit,
    "forget-a-move": forget_a_move,
    "time-out-early": time_out_early,
    "never-time-out": never_time_out,
    "drop-a-delivery": drop_a_delivery,
}


def main():
    execute = management.execute_from_command_line

    def patch_and_execute(argv):
        for name in os.environ["SIMULATION_PATCHES"].split():
            (SABOTAGE | {"hurry": hurry})[name]()
        execute(argv)

    management.execute_from_command_line = patch_and_execute
    cli.main()


if __name__ == "__main__":
    main()

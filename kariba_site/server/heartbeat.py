"""A web process's heartbeat. While none beats, players cannot move, and that is an outage."""

import logging
import threading
import time

from django.conf import settings
from django.db import Error, connection

from games.clocks import heartbeat
from games.store import clock_steps

logger = logging.getLogger(__name__)


def start() -> None:
    clock_steps.watch.start()
    threading.Thread(target=_keep_beating, name="heartbeat", daemon=True).start()


def _keep_beating() -> None:
    while True:
        try:
            connection.close_if_unusable_or_obsolete()
            heartbeat.beat("web")
        except Error as error:
            logger.error("The database is not answering: %s", error)
        except Exception:  # if this thread ended, no clock would run again
            logger.exception("The web heartbeat failed")
        time.sleep(settings.SWEEP_SECONDS)

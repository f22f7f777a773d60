"""The Celery app. A message only says "do what is due", so any of them may be lost or doubled."""

from typing import Any

from celery import Celery
from django.conf import settings

# Each queue has a worker process with this many threads. Task `clocks.x` goes to queue `clocks`.
QUEUES = {"clocks": 3, "deliveries": 8, "thinking": 1}
SWEEPS = (
    "clocks.sweep",
    "clocks.sanctions",
    "clocks.steps",
    "deliveries.sweep",
    "deliveries.erasures",
    "deliveries.moderation",
    "deliveries.tournaments",
    "thinking.sweep",
    "thinking.exports",
)


def _broker() -> dict[str, Any]:
    if settings.REDIS_URL:
        timeouts = {"socket_connect_timeout": 3, "socket_timeout": 5, "socket_keepalive": True}
        return {
            "broker_url": settings.REDIS_URL,
            "broker_transport": "kariba_site.server.redis_broker:Transport",
            "broker_transport_options": {"global_keyprefix": "kariba:", "max_retries": 0}
            | timeouts,
        }
    return {
        "broker_url": "filesystem://localhost",
        "broker_transport": "kariba_site.server.folder_broker:Transport",
        "broker_transport_options": {"folder": settings.DATA_DIR / "queue"},
    }


# Celery's fix-up for Django would close the database connection after every task.
app = Celery("kariba", fixups=[])
app.conf.update(
    **_broker(),
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    broker_channel_error_retry=True,
    task_ignore_result=True,
    task_routes={f"{queue}.*": {"queue": queue} for queue in QUEUES},
    worker_enable_remote_control=False,
    worker_cancel_long_running_tasks_on_connection_loss=False,
    # No limit: a pool of threads acknowledges up to two seconds late, and a limit would wait.
    worker_prefetch_multiplier=0,
    beat_schedule={task: {"task": task, "schedule": settings.SWEEP_SECONDS} for task in SWEEPS},
)
app.conf.beat_schedule["looks"] = {"task": "deliveries.looks", "schedule": 60}
app.conf.beat_schedule["prune"] = {"task": "deliveries.prune", "schedule": 3600}
app.conf.beat_schedule["activity"] = {"task": "deliveries.activity", "schedule": 3600}
app.autodiscover_tasks(["games", "games.notifications", "kariba_site", "kariba_site.moderation"])

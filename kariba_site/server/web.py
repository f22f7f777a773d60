"""The listening socket, and the web processes that share it."""

import contextlib
import gc
import os
import socket
import sys
from collections.abc import Callable
from functools import partial

import uvicorn
from django.conf import settings
from django.core import signals
from django.core.cache import close_caches
from django.db import reset_queries

from kariba_site.db import timeouts
from kariba_site.server import heartbeat
from kariba_site.server.protocol import BoundedProtocol
from kariba_site.server.supervisor import STOP_SECONDS, Role

BACKLOG = 2048
# Longer than proxies and client pools keep a connection, so that they are the ones to close it and
# no request is sent as we do. Caddy's default, two minutes, is the longest.
KEEP_ALIVE_SECONDS = 130
# A collection stops every thread. At Python's 700 each request pays for a few, and at 20,000 one
# takes 10 to 50 ms. With these a young one takes about 2 ms, and a full one is rare.
GC_THRESHOLDS = (2000, 2, 500)


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    return socket.create_server((host, port), family=family, backlog=BACKLOG)


def address_of(listener: socket.socket) -> str:
    """Where a browser on this machine finds the server."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)  # noqa: S104
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def roles(
    application: Callable[..., object],
    listener: socket.socket,
    count: int,
    on_start: Callable[[int], None],
) -> list[Role]:
    """Gives `count` web processes. Each calls `on_start` with its index before it serves."""
    run = partial(_serve, server_for(application), on_start)
    listeners = enumerate([listener, *(_another_listener(listener) for _ in range(count - 1))])
    return [Role(f"web-{index + 1}", partial(run, own, index)) for index, own in listeners]


def _another_listener(listener: socket.socket) -> socket.socket:
    """Gives another socket on the same port, so that Linux spreads connections over processes.

    On one shared socket, the first process to wake takes a whole burst. The port was bound
    unshared, so one that another server holds has been refused by now.
    """
    if sys.platform != "linux":
        return listener
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
    address = listener.getsockname()
    return socket.create_server(address, family=listener.family, backlog=BACKLOG, reuse_port=True)


def _serve(
    server: uvicorn.Server, on_start: Callable[[int], None], listener: socket.socket, index: int
) -> None:
    on_start(index)
    _keep_to_one_core(index)
    timeouts.limit_to(timeouts.WEB_SECONDS)
    heartbeat.start()
    gc.set_threshold(*GC_THRESHOLDS)
    _drop_idle_receivers()
    server.run(sockets=[listener])


def _drop_idle_receivers() -> None:
    """Spares each request two of Django's chores. Our cache, a table, has nothing to close."""
    signals.request_finished.disconnect(close_caches)
    if not settings.DEBUG:  # no query is logged, so there is no log to empty
        signals.request_started.disconnect(reset_queries)


def _keep_to_one_core(index: int) -> None:
    """Pins this process to a core, if the processes divide evenly among the cores.

    Only one thread runs Python at a time, and passing that turn between cores costs a tenth.
    """
    if sys.platform == "linux":
        cores = sorted(os.sched_getaffinity(0))
        if settings.WEB_PROCESSES % len(cores) == 0:
            with contextlib.suppress(OSError):  # a sandbox may forbid it
                os.sched_setaffinity(0, {cores[index % len(cores)]})


def server_for(application: Callable[..., object]) -> uvicorn.Server:
    config = uvicorn.Config(
        application,
        interface="asgi3",
        http=BoundedProtocol,
        loop="uvloop",
        ws="none",
        lifespan="off",
        log_config=None,
        log_level="warning",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        backlog=BACKLOG,
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=STOP_SECONDS - 2,
    )
    config.load()
    return uvicorn.Server(config)

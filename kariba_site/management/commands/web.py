import os
import socket
from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser
from django.urls import get_resolver

from kariba_site.management.running import RunningCommand, require_migrations
from kariba_site.ops.monitoring import request_stats
from kariba_site.server import network, web
from kariba_site.server.supervisor import Role

MAX_PORT = 65535


class Command(RunningCommand):
    help = "Run the web server alone, until Ctrl-C or SIGTERM."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--host", default="127.0.0.1", help="default: %(default)s; 0.0.0.0: other devices too"
        )
        parser.add_argument("--port", default="8000", help="default: %(default)s; 0: any free one")

    def handle(self, *_args: Any, **options: Any) -> None:
        with _listen(options["host"], str(options["port"])) as listener:
            address = web.address_of(listener)
            greeting = [f"Kariba is listening on {address}"]
            if not settings.BASE_URL:
                for_others = network.public_url(listener)
                settings.BASE_URL = for_others or address
                greeting += _how_others_get_in(for_others, options["host"])
            greeting += [
                f"Try the API at {settings.BASE_URL}/api/v1/docs",
                f"Its data folder is {settings.DATA_DIR}. Ctrl-C stops it.",
            ]
            self.prepare_database()
            self.supervise(self.roles(listener), "\n".join(greeting))

    def prepare_database(self) -> None:
        require_migrations()

    def roles(self, listener: socket.socket) -> list[Role]:
        """Load the whole site before the fork, so that the children share its memory."""
        from kariba_site.asgi import application  # noqa: PLC0415 (middleware reads BASE_URL)

        get_resolver().check()
        return web.roles(application, listener, settings.WEB_PROCESSES, request_stats.start)


def _how_others_get_in(url: str | None, host: str) -> Iterator[str]:
    if url:
        yield f"On phones and other devices, open {url}"
        yield "Invitations link there too. If that address is wrong, set KARIBA_BASE_URL."
    elif host in ("0.0.0.0", "::"):  # noqa: S104
        yield "This machine is on no network, so links open only here. Connect it, and start again."
    else:
        yield "Only this machine can open it. For phones on your network, add --host 0.0.0.0"


def _listen(host: str, port: str) -> socket.socket:
    if not (port.isdecimal() and int(port) <= MAX_PORT):
        raise CommandError(f"--port must be a number from 0 to {MAX_PORT}, not {port!r}.")
    try:
        return web.listen(host, int(port))
    except (OSError, TypeError) as error:
        number = getattr(error, "errno", None) or 0
        reason = os.strerror(number) if number > 0 else "Unknown host"
        raise CommandError(
            f"Cannot listen on {host}:{port}: {reason}. Choose another --host or --port."
        ) from error

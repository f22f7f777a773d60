import os
import socket
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser, call_command
from django.db import DatabaseError, connections
from django.urls import get_resolver

from kariba_site.server import web
from kariba_site.server.supervisor import KeepsDying, Role, Supervisor

MAX_PORT = 65535


class Command(BaseCommand):
    help = "Bring the database up to date, then serve until Ctrl-C or SIGTERM."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
        parser.add_argument("--port", default="8000", help="default: %(default)s; 0: any free one")

    def handle(self, *_args: Any, **options: Any) -> None:
        with _listen(options["host"], str(options["port"])) as listener:
            address = web.address_of(listener)
            settings.BASE_URL = settings.BASE_URL or address
            _migrate()
            supervisor = Supervisor(_roles(listener))
            connections.close_all()  # a connection must not cross a fork
            try:
                supervisor.run(on_started=lambda: self._announce(address))
            except KeepsDying as error:
                raise CommandError(error) from error

    def _announce(self, address: str) -> None:
        self.stdout.write(f"Kariba is listening on {address}")
        self.stdout.write(f"Try the API at {settings.BASE_URL}/api/v1/docs")
        self.stdout.write(f"Its data folder is {settings.DATA_DIR}. Ctrl-C stops it.")
        self.stdout.flush()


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


def _migrate() -> None:
    try:
        call_command("migrate", interactive=False, verbosity=0)
    except DatabaseError as error:
        raise CommandError(f"Cannot use the database: {' '.join(str(error).split())}") from error


def _roles(listener: socket.socket) -> list[Role]:
    """Load the whole site before the fork, so that the children share its memory."""
    from kariba_site.asgi import application  # noqa: PLC0415 (middleware reads BASE_URL)

    get_resolver().check()
    return web.roles(application, listener, settings.WEB_PROCESSES)

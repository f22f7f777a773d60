import socket

from kariba_site.management.commands import web
from kariba_site.management.running import migrate
from kariba_site.server import workers
from kariba_site.server.supervisor import Role


class Command(web.Command):
    help = "Bring the database up to date, then run web, worker and beat until Ctrl-C or SIGTERM."

    def prepare_database(self) -> None:
        migrate()

    def roles(self, listener: socket.socket) -> list[Role]:
        return [*super().roles(listener), *workers.roles(), workers.beat_role()]

from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser

from kariba_site.celery import QUEUES
from kariba_site.management.running import RunningCommand, require_migrations
from kariba_site.server import workers


class Command(RunningCommand):
    help = "Run the workers alone, a process for each queue, until Ctrl-C or SIGTERM."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--queues", default=",".join(QUEUES), help="default: %(default)s")

    def handle(self, *_args: Any, **options: Any) -> None:
        queues = dict.fromkeys(name.strip() for name in options["queues"].split(","))
        if unknown := [name for name in queues if name not in QUEUES]:
            raise CommandError(f"--queues takes {', '.join(QUEUES)}, not {unknown[0]!r}.")
        require_migrations()
        if not settings.BASE_URL:
            settings.BASE_URL = "http://127.0.0.1:8000"
            self.stderr.write(f"KARIBA_BASE_URL is unset, so notices link to {settings.BASE_URL}")
        self.supervise(workers.roles(queues), f"Kariba is working on {', '.join(queues)}.")

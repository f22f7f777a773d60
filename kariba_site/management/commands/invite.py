from datetime import timedelta
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser

from accounts import registration
from kariba_site.management.running import require_migrations

MOST = {"uses": 100_000, "days": 3650}


class Command(BaseCommand):
    help = "Print a code that lets someone register where KARIBA_REGISTRATION is invite."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--uses", type=int, default=1, help="default: %(default)s")
        parser.add_argument("--days", type=int, default=14, help="default: %(default)s")

    def handle(self, *_args: Any, **options: Any) -> None:
        for name, most in MOST.items():
            if not 1 <= options[name] <= most:
                raise CommandError(f"--{name} must be from 1 to {most}.")
        require_migrations()
        self.stdout.write(registration.issue_code(options["uses"], timedelta(options["days"])))
        if settings.REGISTRATION != "invite":
            self.stderr.write(
                f"KARIBA_REGISTRATION is {settings.REGISTRATION}, so it has no use now."
            )

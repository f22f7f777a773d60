"""`kariba invite`: a code for registering. `games.services.invitations` invites to a match."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandParser

from accounts.auth import registration_codes
from games.management.options import between
from kariba_site.management.running import require_migrations


class Command(BaseCommand):
    help = "Print a code that lets someone register where KARIBA_REGISTRATION is invite."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--uses", type=between(1, 100_000), default=1, help="default: %(default)s"
        )
        parser.add_argument(
            "--days", type=between(1, 3650), default=14, help="default: %(default)s"
        )

    def handle(self, *_args: Any, **options: Any) -> None:
        require_migrations()
        self.stdout.write(
            registration_codes.issue_code(options["uses"], timedelta(options["days"]))
        )
        if settings.REGISTRATION != "invite":
            self.stderr.write(
                f"KARIBA_REGISTRATION is {settings.REGISTRATION}, so it has no use now."
            )

from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser
from django.db import transaction

from accounts.auth import mfa
from accounts.models import User
from kariba_site.management.running import explaining_the_database, require_migrations
from kariba_site.moderation import audit


class Command(BaseCommand):
    help = "Remove the second factor of someone who has lost it and their recovery codes."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--reason", required=True, help="for the audit trail")

    def handle(self, *_args: Any, username: str, reason: str, **_options: Any) -> None:
        if not (reason.strip() and reason.isprintable()) or len(reason) > audit.MAX_REASON_LENGTH:
            raise CommandError("--reason must be a short line of text.")
        require_migrations()
        with explaining_the_database(), transaction.atomic():
            user = User.objects.named(username) if username.isprintable() else None
            if user is None:
                raise CommandError(f"Nobody is named {username!r}.")
            if not mfa.is_on(user):
                raise CommandError(f"{user.username} has no second factor.")
            mfa.turn_off(user)
            audit.record(User(id=audit.COMMAND_LINE), "reset_mfa", reason, user=user)
        self.stdout.write(f"{user.username} now signs in with the password alone.")

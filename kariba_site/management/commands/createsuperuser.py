import os
from typing import Any

from django.contrib.auth.management.commands import createsuperuser
from django.core.exceptions import ValidationError
from django.core.management import CommandError, CommandParser
from django.db.models import Field

from accounts.emails import addresses
from accounts.models import User
from kariba_site.management.running import require_migrations
from kariba_site.settings import env


class Command(createsuperuser.Command):
    """Django's command takes `--email` only where every user must have an address."""

    requires_migrations_checks = False  # Django's check only warns, and `handle` refuses

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--email", help="Optional. A mail asks its owner to confirm it.")

    def handle(self, *args: Any, **options: Any) -> None:
        require_migrations()
        if options["interactive"] and not self.stdin.isatty():  # Django would exit with 0
            raise CommandError(
                "There is no terminal to ask in. Add --noinput --username NAME, and put the"
                " password in DJANGO_SUPERUSER_PASSWORD."
            )
        for name, value in env.values.items():
            if name.startswith("DJANGO_SUPERUSER_") and value:
                os.environ[name] = value  # Django reads them there, and knows of no .env
        address = (options["email"] or os.environ.get("DJANGO_SUPERUSER_EMAIL", "")).strip()
        try:
            User._meta.get_field("email").clean(address, None)
        except ValidationError as error:
            raise CommandError(f"--email: {' '.join(error.messages)}") from error

        self.name = options["username"] or os.environ.get("DJANGO_SUPERUSER_USERNAME")
        super().handle(*args, **options)
        if address:
            addresses.change(User.objects.get_by_natural_key(self.name), address)

    def get_input_data(self, field: "Field[Any, Any]", message: str, default: Any = None) -> Any:
        """Remembers the name that was typed, which is all that Django asks for here."""
        self.name = super().get_input_data(field, message, default)
        return self.name

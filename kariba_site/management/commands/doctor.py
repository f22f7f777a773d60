from typing import Any

from django.core.management import BaseCommand, CommandError

from kariba_site.ops.doctor import examine


class Command(BaseCommand):
    help = "Check the settings, database, migrations, sweep, broker and mail, and say what to do."
    requires_system_checks = ()

    def handle(self, *args: Any, **options: Any) -> None:
        problems = 0
        for level, subject, text in examine():
            self.stdout.write(f"{level:<9}{subject:<12}{text}")
            problems += level == "problem"
        if problems:
            raise CommandError(f"Problems: {problems}.")

from typing import Any

from django.conf import settings

from kariba_site.management.running import RunningCommand
from kariba_site.server import workers


class Command(RunningCommand):
    help = "Run beat alone, which asks the workers to sweep, until Ctrl-C or SIGTERM."

    def handle(self, *_args: Any, **_options: Any) -> None:
        greeting = f"Kariba is asking for a sweep every {settings.SWEEP_SECONDS} s."
        self.supervise([workers.beat_role()], greeting)

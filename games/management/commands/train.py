from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from games.bots.hard import training
from games.management.options import between


class Command(BaseCommand):
    help = "Train the weights of the `hard` bot by self-play. The defaults made those that it has."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="where to write them")
        games = f"of {training.GAMES_A_ROUND} games each"
        parser.add_argument("--rounds", type=between(1, 10**6), default=600, help=games)
        parser.add_argument("--seed", type=between(0, 10**18), default=1)

    def handle(self, *args: Any, file: Path, rounds: int, seed: int, **options: Any) -> None:
        judges = tqdm(training.train(rounds, seed), total=rounds, unit=" rounds", disable=None)
        try:
            with threadpool_limits(1):
                for judge in judges:
                    judge.save(file)
        except OSError as error:
            raise CommandError(f"Cannot write {file}: {error.strerror}.") from error
        self.stdout.write(f"Wrote {file}, after {rounds * training.GAMES_A_ROUND} games.")

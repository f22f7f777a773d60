import math
import os
from typing import Any, get_args

from django.core.management.base import BaseCommand, CommandError, CommandParser
from tqdm import tqdm

from games.bots import arena
from games.bots.external import BotFailed
from games.engine.settings import MAX_GAMES, MAX_PLAYERS, MIN_PLAYERS, Settings, Variant
from games.management.options import between


class Command(BaseCommand):
    help = (
        f"Play bot A against B in every other seat. A side is one of {', '.join(arena.NAMED)}, "
        "or a quoted command that speaks the protocol of `kariba bot`."
    )
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("a", metavar="A")
        add("b", metavar="B")
        add("--players", type=between(MIN_PLAYERS, MAX_PLAYERS), default=2)
        add("--games", type=between(1, 10**7), default=200, help="rounded up to whole deals")
        add("--variant", choices=get_args(Variant), default="standard")
        add("--match", type=between(1, MAX_GAMES), default=1, help="count matches of so many games")
        add("--seed", type=between(0, 10**18), default=1)
        add("--jobs", type=between(1, 1024), default=os.cpu_count() or 1, help="default: all cores")

    def handle(self, *args: Any, a: str, b: str, players: int, **options: Any) -> None:
        settings = Settings(players, options["match"], options["variant"])
        deals = max(2, math.ceil(options["games"] / players))  # an interval needs two
        played = arena.run(arena.Contest(a, b, settings, options["seed"]), deals, options["jobs"])
        try:
            outcomes = list(tqdm(played, total=deals, unit=" deals", leave=False, disable=None))
        except BotFailed as error:
            raise CommandError(error) from None
        share, lead = arena.share_of(outcomes), arena.lead_of(outcomes)
        rest = (1 - share.mean, 1 - share.high, 1 - share.low)
        pace = 1000 * sum(each.seconds for each in outcomes) / sum(each.moves for each in outcomes)
        unit = "games" if settings.games == 1 else f"matches of {settings.games} games"
        others = b if players == 2 else f"{players - 1} × {b}"
        self.stdout.write(
            f"{deals * players} {settings.variant} {unit}, {players} seats, seed {options['seed']}."
            " Intervals are 95%.\n"
            f"{a}: {_share(*share)}\n{others}: {_share(*rest)}\n"
            f"{a} leads by {lead.mean:+.1f} cards ({lead.low:+.1f} to {lead.high:+.1f}), "
            f"and takes {pace:.0f} ms a move."
        )


def _share(mean: float, low: float, high: float) -> str:
    return f"{mean:.1%} won ({low:.1%} to {high:.1%})"

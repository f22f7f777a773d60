from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import DatabaseError

from games.engine.errors import BrokenLog, NewerLog
from games.models import Match
from games.store.verify import verify
from games.tournaments import verify as tournaments
from games.tournaments.models import Tournament


class Command(BaseCommand):
    help = (
        "Replay every stored match, compare what is derived from its log, and recount tournaments."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--repair", action="store_true", help="rebuild what differs")

    def handle(self, *args: Any, repair: bool, **options: Any) -> None:
        try:
            match_ids = list(Match.objects.order_by("created_at").values_list("id", flat=True))
        except DatabaseError as error:
            raise CommandError(
                f"No matches can be read ({error}). Run `kariba migrate`."
            ) from error
        differing = broken = newer = 0
        for match_id in match_ids:
            try:
                lines = verify(match_id, repair=repair)
                differing += bool(lines)
            except NewerLog as error:
                lines = [f"not checked: {error}"]
                newer += 1
            except BrokenLog as error:
                lines = [f"the log is broken: {error}"]
                broken += 1
            for line in lines:
                self.stdout.write(f"{match_id}: {line}")
        outcome = "repaired" if repair else "differ from their log"
        totals = f"Matches: {len(match_ids)} checked, {differing} {outcome}, {broken} broken."
        tournament_totals, tournaments_fail = self._tournaments(repair)
        totals += tournament_totals
        if newer:
            raise CommandError(f"{totals} The site needs a newer release for {newer} of them.")
        if broken or (differing and not repair) or tournaments_fail:
            raise CommandError(totals)
        self.stdout.write(totals)

    def _tournaments(self, repair: bool) -> tuple[str, bool]:
        """Checks each tournament, after its matches. Gives the totals, and whether any failed."""
        ids = list(Tournament.objects.order_by("created_at").values_list("id", flat=True))
        differing = broken = 0
        for tournament_id in ids:
            try:
                lines = tournaments.verify(tournament_id, repair=repair)
                differing += bool(lines)
            except tournaments.BrokenTournament as error:
                lines = [f"the pairings are broken: {error}"]
                broken += 1
            for line in lines:
                self.stdout.write(f"tournament {tournament_id}: {line}")
        outcome = "repaired" if repair else "differ from their matches"
        totals = f" Tournaments: {len(ids)} checked, {differing} {outcome}, {broken} broken."
        return totals if ids else "", bool(broken or (differing and not repair))

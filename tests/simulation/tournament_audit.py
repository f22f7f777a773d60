"""Working out each tournament from its matches' logs, with none of the product's code."""

from collections import Counter, defaultdict
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple

TOURNAMENTS = "SELECT id::text, status, round FROM tournaments_tournament"
ENTRIES = """
    SELECT tournament_id::text, number, username, rank, points
    FROM tournaments_entry JOIN accounts_user ON accounts_user.id = user_id"""
PAIRINGS = "SELECT tournament_id::text, round, players FROM tournaments_pairing"
MATCHES = """
    SELECT tournament_id::text, round, match_id::text, array_agg(username ORDER BY number)
    FROM games_match JOIN games_seat ON games_match.id = match_id
    JOIN accounts_user ON accounts_user.id = user_id
    WHERE tournament_id IS NOT NULL GROUP BY 1, 2, 3"""
COLUMNS = ("rank", "points", "played", "opponents_points", "cards")


class Table(NamedTuple):
    names: list  # by seat
    log: list

    def payloads(self, kind):
        return [each.payload for each in self.log if each.type == kind]

    def no_shows(self):
        moved = {move["seat"] for move in self.payloads("move_played") if not move["auto"]}
        forfeits = self.payloads("player_forfeited")
        timed_out = {each["seat"] for each in forfeits if each["reason"] == "timed_out"}
        return {self.names[seat] for seat in timed_out - moved}


class Course:
    """One tournament as the database has it, beside what its players asked for and were told."""

    def __init__(self, tournament_id, status, last_round, held):
        self.id, self.status, self.last_round, self.held = tournament_id, status, last_round, held
        self.names, self.stored = {}, {}  # the entries: names by number, (rank, points) by name
        self.paired, self.tables = defaultdict(list), defaultdict(list)  # by round

    def fields(self):
        """Who must be paired in each round, and then who is left. No-shows drop out."""
        fields = [set(self.held.names)]
        while len(fields) <= self.held.rounds and len(fields[-1]) > 1:
            absent = (name for table in self.tables[len(fields)] for name in table.no_shows())
            fields.append(fields[-1] - set(absent))
        return fields

    def stuck(self):
        if self.status != "finished":
            yield f"{self.id} is {self.status}, in round {self.last_round}"

    def mispaired(self):
        fields = self.fields()[:-1]
        due = len(fields) if self.status == "finished" else min(len(fields), self.last_round)
        if sorted(self.paired) != list(range(1, due + 1)) or self.last_round != due:
            yield f"{self.id} needs {due} rounds, and has paired {sorted(self.paired)}"
        for number, field in enumerate(fields[:due], 1):
            where, paired = f"{self.id}, round {number}", sorted(self.paired[number])
            if self.held.format == "round_robin":
                is_right = sorted(map(sorted, paired)) == [
                    *map(list, combinations(sorted(field), 2))
                ]
            else:
                is_right = sorted(name for names in paired for name in names) == sorted(field)
                is_right &= sum(len(names) == 1 for names in paired) <= len(field) % 2
            if not is_right:
                yield f"{where}: {sorted(field)} are paired as {paired}"
            seated = sorted(table.names for table in self.tables[number])
            if self.status == "finished" and seated != [each for each in paired if len(each) > 1]:
                yield f"{where}: {paired} are paired, and {seated} are seated"

    def miscounted(self):
        if self.held.standings is None:  # it is stuck, or an answer was unexpected
            return
        wanted, rows = self._recount(), self.held.standings
        shown = [(row["username"], tuple(row[name] for name in COLUMNS)) for row in rows]
        ranks = [row["rank"] for row in rows]
        if sorted(shown) != sorted(wanted.items()) or ranks != sorted(ranks):
            yield f"{self.id} shows {shown}, and a recount gives {wanted}"
        if self.stored != {name: row[:2] for name, row in wanted.items()}:
            yield f"{self.id} holds {self.stored}, and a recount gives {wanted}"

    def news(self):
        """Each notice that the tournament owes: the name, the type, and the round if it has one."""
        *fields, stayed = self.fields()
        for number, field in enumerate(fields[: self.last_round], 1):
            kind = "tournament_started" if number == 1 else "tournament_round"
            yield from ((name, kind, number) for name in field)
        if self.status == "finished":
            yield from ((name, "tournament_finished", None) for name in stayed)

    def _recount(self):
        byes = (names[0] for each in self.paired.values() for names in each if len(names) == 1)
        points, played, cards, met = Counter(byes), Counter(), Counter(), defaultdict(set)
        for table in (table for tables in self.tables.values() for table in tables):
            forfeited = {each["seat"] for each in table.payloads("player_forfeited")}
            for end in table.payloads("match_finished"):
                for seat, name in enumerate(table.names):
                    points[name] += 0 if seat in forfeited else _worth(seat, end["ranks"])
                    played[name] += 1
                    cards[name] += end["totals"][seat]
                    met[name] |= set(table.names) - {name}
        merits = {
            name: (points[name], sum(points[other] for other in met[name]), cards[name])
            for name in self.held.names
        }
        ranks = {name: 1 + sum(each > merits[name] for each in merits.values()) for name in merits}
        return {
            name: (ranks[name], float(own), played[name], float(others), won)
            for name, (own, others, won) in merits.items()
        }


def _worth(seat, ranks):
    below, tied = sum(each > ranks[seat] for each in ranks), ranks.count(ranks[seat]) - 1
    return (below + Fraction(tied, 2)) / (len(ranks) - 1)


def courses(database, ledger, logs):
    """Every stored tournament. One that no client was told of has `held` None."""
    found = {
        row[0]: Course(*row, ledger.tournaments.get(row[0]))
        for row in database.execute(TOURNAMENTS)
    }
    for tournament, number, name, *final in database.execute(ENTRIES):
        found[tournament].names[number], found[tournament].stored[name] = name, tuple(final)
    for tournament, number, players in database.execute(PAIRINGS):
        found[tournament].paired[number].append([found[tournament].names[n] for n in players])
    for tournament, number, match, names in database.execute(MATCHES):
        found[tournament].tables[number].append(Table(names, logs[match]))
    return list(found.values())

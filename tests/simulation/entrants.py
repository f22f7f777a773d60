"""Five people who play tournament after tournament, and write down what they were told."""

import asyncio
import random
import uuid
from contextlib import closing
from dataclasses import dataclass
from itertools import count

from tests.simulation.client import Client
from tests.simulation.players import SHORT_TURN_SECONDS, Surprise

PEOPLE = 5
POLL_SECONDS = 0.3
PLAIN_CLOCK = {"turn_seconds": 2 * 24 * 3600}
SHORT_CLOCK = {"turn_seconds": SHORT_TURN_SECONDS, "on_timeout": "forfeit"}
# How many enter, and what is asked for. Five leave a bye at two seats, and a small table at three.
KINDS = [
    (5, {"format": "swiss", "rounds": 3, "match": PLAIN_CLOCK}),
    (3, {"format": "round_robin", "rounds": 1, "match": {}}),
    (5, {"format": "swiss", "rounds": 3, "match": SHORT_CLOCK}),
    (5, {"format": "swiss", "rounds": 2, "match": {**PLAIN_CLOCK, "players": 3}}),
]
LAST_TURNS = (1, 2, 3, 5, 8, 1000)  # after which the mover resigns. No game has a thousand.


@dataclass
class Tournament:
    format: str
    rounds: int
    names: list
    standings: list | None = None  # as the API gave them at the end


class Entrants:
    """The first of them organises. On a short clock, the last never comes to the table."""

    def __init__(self, players, ports, ledger, dice, *, first_kind):
        self.tokens = {each.username: each.headers["Authorization"].split()[1] for each in players}
        self.names, self.client = list(self.tokens), Client(ports, ledger.outcomes)
        self.ledger, self.dice, self.first_kind = ledger, dice, first_kind

    async def play(self):
        """Plays at least one tournament, and each to its end."""
        for number in count(self.first_kind):
            try:
                await self._hold(*KINDS[number % len(KINDS)])
            except* Surprise as surprises:
                self.ledger.surprises += map(str, surprises.exceptions)
            if self.ledger.closing:
                return

    async def _call(self, client, name, method, path, body=None, key=None, also=()):
        status, answer = await client.call(method, path, self.tokens[name], body, key)
        if status not in (200, 201, *also):
            raise Surprise(f"{method} {path} {body} was answered with {status} {answer}")
        return status, answer

    async def _organise(self, *request):
        _, answer = await self._call(self.client, self.names[0], *request)
        return answer

    async def _hold(self, size, asked):
        asked = asked | {"name": "Dry season", "match": {"games": 1} | asked["match"]}
        made = await self._organise("POST", "/tournaments", asked, uuid.uuid4())
        held = Tournament(asked["format"], asked["rounds"], self.names[:size])
        self.ledger.tournaments[made["id"]], path = held, f"/tournaments/{made['id']}"
        for name in held.names:
            await self._call(self.client, name, "POST", f"{path}/join", {"code": made["join_code"]})
        sleepy = asked["match"].get("turn_seconds") == SHORT_TURN_SECONDS
        # The clock alone can end it before a lost answer is asked for again.
        await self._organise("POST", f"{path}/start", {}, None, [409] if sleepy else [])
        status = "running"
        while status == "running":
            await asyncio.sleep(POLL_SECONDS)
            status = (await self._organise("GET", path))["status"]
            await self._play_new_matches(path, sleepy=sleepy)
        held.standings = (await self._organise("GET", f"{path}/standings"))["results"]

    async def _play_new_matches(self, path, *, sleepy):
        """All at once, so that the last two of a round often end together."""
        rows = (await self._organise("GET", f"{path}/matches"))["results"]
        async with asyncio.TaskGroup() as tables:
            for row in (each for each in rows if each["id"] not in self.ledger.matches):
                self.ledger.matches[row["id"]] = tuple(seat["username"] for seat in row["seats"])
                dice = random.Random(self.dice.random())
                tables.create_task(self._play_match(row, dice, sleepy=sleepy))

    async def _play_match(self, view, dice, *, sleepy):
        names, path = self.ledger.matches[view["id"]], f"/matches/{view['id']}"
        last_turn, late = dice.choice(LAST_TURNS), [409] if sleepy else []
        with closing(Client(self.client.ports, self.ledger.outcomes)) as client:
            while view["status"] == "active":
                seat, name = view["to_move"], names[view["to_move"]]
                if sleepy and name == self.names[-1]:
                    return
                _, view = await self._call(client, name, "GET", path)
                if view["to_move"] != seat:
                    continue
                if view["turn"] > last_turn or self.ledger.closing:
                    action, body = "resign", {}
                else:
                    action, body = "moves", dice.choice(view["legal_moves"])
                request = "POST", f"{path}/{action}", body, None, late
                status, view = await self._call(client, name, *request)
                if status == 409:  # the clock has ended the match
                    return
                if action == "moves":
                    move = seat, body["animal"], body["count"]
                    self.ledger.moves.append((view["id"], body["turn"], move, status))

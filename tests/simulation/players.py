"""Pairs who play match after match, and write down what they were told."""

import asyncio
import uuid
from collections import Counter
from dataclasses import dataclass, field

from tests.simulation.client import Client

SHORT_TURN_SECONDS = 2


@dataclass
class Ledger:
    matches: dict = field(default_factory=dict)  # id: the players' names, by seat
    moves: list = field(default_factory=list)  # match, turn, (seat, animal, count), status
    plans: dict = field(default_factory=dict)  # match, the turn that it is for: a `Plan`
    tournaments: dict = field(default_factory=dict)  # id: an `entrants.Tournament`
    outcomes: Counter = field(default_factory=Counter)
    surprises: list = field(default_factory=list)
    closing: bool = False


@dataclass
class Plan:
    option: dict
    status: str = "sent"  # then "kept" or "dropped", once an answer has said so


class Surprise(Exception):
    """An answer that a client who follows the guide should never get."""


class Pair:
    """Sleepy pairs have short turns. They miss some, and send other moves just as time runs out."""

    def __init__(self, players, ports, ledger, dice, *, sleepy):
        self.names = tuple(player.username for player in players)
        self.tokens = [player.headers["Authorization"].split()[1] for player in players]
        self.client = Client(ports, ledger.outcomes)
        self.ledger, self.dice, self.sleepy = ledger, dice, sleepy
        self.view, self.own_views = None, {}

    @property
    def is_playing(self):
        return self.view is not None and self.view["status"] == "active"

    async def play(self):
        while not self.ledger.closing:
            await self._noting_surprises(self._take_turn if self.is_playing else self._begin)
            if self.is_playing and self.dice.random() < 0.15:
                await self._noting_surprises(self._plan)
        if self.sleepy and self.is_playing and self.on_timeout == "autoplay":
            await self._noting_surprises(self._resign)  # the others are left to the clock

    async def play_once_more(self):
        """Shows that a match which was left open is not stuck."""
        before = self.view and self.view["turn"]
        while self.is_playing and not self.sleepy and self.view["turn"] == before:
            await self._noting_surprises(self._take_turn)  # the first may only fetch the hand

    async def begin_and_leave(self):
        """Starts a match that only its clock can end."""
        await self._noting_surprises(lambda: self._begin("forfeit"))

    async def _noting_surprises(self, step):
        try:
            await step()
        except Surprise as surprise:
            self.ledger.surprises.append(str(surprise))
            self.view = None

    async def _call(self, seat, method, path, body=None, key=None, also=()):
        status, answer = await self.client.call(method, path, self.tokens[seat], body, key)
        if status in (200, 201):
            self.view = self.own_views[seat] = answer
        elif status not in also:
            raise Surprise(f"{method} {path} {body} was answered with {status} {answer}")
        return status

    async def _begin(self, on_timeout=None):
        self.on_timeout = on_timeout or self.dice.choice(["autoplay", "forfeit"])
        settings = {"games": self.dice.randint(1, 3), "on_timeout": self.on_timeout}
        if self.sleepy:
            settings["turn_seconds"] = SHORT_TURN_SECONDS
            settings["reserve_seconds"] = self.dice.choice([0, SHORT_TURN_SECONDS])
        elif self.dice.random() < 0.5:  # a night would outlast the run, so short turns have none
            settings |= {"reserve_seconds": 3600, "pauses": ["nights", "weekends"]}
        await self._call(0, "POST", "/matches", settings, key=uuid.uuid4())
        self.ledger.matches[self.view["id"]] = self.names
        self.path, self.own_views = f"/matches/{self.view['id']}", {}
        await self._call(1, "POST", f"{self.path}/join", {"code": self.view["join_code"]})

    async def _resign(self):
        await self._call(0, "POST", f"{self.path}/resign", {}, also=[409])

    async def _take_turn(self):
        seat, turn = self.view["to_move"], self.view["turn"]
        own = self.own_views.get(seat)
        if own is not self.view and not self._hand_is_unchanged(own, seat):
            await self._call(seat, "GET", self.path)
            return
        if self.sleepy and self.dice.random() < 0.3:
            await asyncio.sleep(SHORT_TURN_SECONDS + self.dice.uniform(0, 2))
        animal = self.dice.choice(own["game"]["hand"])
        count = self.dice.randint(1, own["game"]["hand"].count(animal))
        move = {"turn": turn, "animal": animal, "count": count}
        late = [409] if self.sleepy else []
        status = await self._call(seat, "POST", f"{self.path}/moves", move, also=late)
        if status == 409:
            await self._call(seat, "GET", self.path)
        else:
            self.ledger.moves.append((self.view["id"], turn, (seat, animal, count), status))

    async def _plan(self):
        """The one who waits leaves a move ready, and sometimes thinks better of it."""
        seat, turn = 1 - self.view["to_move"], self.view["turn"]
        key, path = (self.view["id"], turn + 1), f"{self.path}/plan"
        await self._call(seat, "GET", self.path)
        if not self.is_playing or self.view["turn"] != turn or key in self.ledger.plans:
            return
        animal, least = self.dice.choice(self.view["game"]["hand"]), self.dice.choice([0, 0, 1])
        plan = self.ledger.plans[key] = Plan({"animal": animal, "count": 1, "min_chase": least})
        body, late = {"turn": turn, "options": [plan.option]}, [409] if self.sleepy else []
        if await self._call(seat, "PUT", path, body, also=late) == 409:
            return
        plan.status = "kept"
        if self.dice.random() < 0.3:
            await self._call(seat, "DELETE", path)
            # After a retry, the turn may have passed since the attempt that counted.
            plan.status = "dropped" if self.view["turn"] == turn else "sent"

    def _hand_is_unchanged(self, own, seat):
        if not (own and own["game"]) or own["game"]["number"] != self.view["game"]["number"]:
            return False
        return own["turn"] + (own["to_move"] != seat) == self.view["turn"]

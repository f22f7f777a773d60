"""Comparing what clients and receivers saw with what the database holds. Checks yield faults."""

from collections import Counter, defaultdict
from typing import NamedTuple

from tests.simulation import tournament_audit
from tests.simulation.players import SHORT_TURN_SECONDS
from tests.simulation.wall_clock import true_time

EVENTS = """
    SELECT match_id::text, type, payload, extract(epoch FROM at)::float,
           extract(epoch FROM deadline)::float, extract(epoch FROM stored_at)::float
    FROM games_event ORDER BY match_id, seq"""
OPEN_MATCHES = """
    SELECT id::text, turn_seconds, turn, to_move FROM games_match
    WHERE status IN ('waiting', 'active')"""
UNSETTLED = """
    SELECT (SELECT count(*) FROM games_match WHERE status = 'active' AND turn_seconds = %s),
           (SELECT count(*) FROM notifications_notification WHERE due_at <= now())
         + (SELECT count(*) FROM notifications_delivery WHERE status = 'waiting')"""
ABOUT_A_DEADLINE = ("deadline_moved", "deadline_near")  # each new one in a turn earns its own


class Event(NamedTuple):
    type: str
    payload: dict
    at: float
    deadline: float | None
    stored_at: float
    for_forfeited_seat: bool  # its stand-in moves at once, with no clock

    @property
    def true_at(self):
        return true_time(self.at, self.stored_at)

    @property
    def is_timeout(self):
        missed = self.payload.get("auto") and not self.for_forfeited_seat
        return missed or self.payload.get("reason") == "timed_out"


def unsettled(database):
    """How many short clocks still run, and how many notices still wait."""
    return database.execute(UNSETTLED, [SHORT_TURN_SECONDS]).fetchone()


class Audit:
    def __init__(self, database, ledger, requests, hooked, outages):
        self.ledger, self.hooked, self.outages = ledger, hooked, outages
        self.logs, forfeited = defaultdict(list), set()
        for match, kind, payload, *times in database.execute(EVENTS):
            seat = match, payload.get("seat")
            self.logs[match].append(Event(kind, payload, *times, seat in forfeited))
            if kind == "player_forfeited":
                forfeited.add(seat)
        courses = tournament_audit.courses(database, ledger, self.logs)
        self.courses = [each for each in courses if each.held]
        self.unasked = [each.id for each in courses if not each.held]
        self.open = database.execute(OPEN_MATCHES).fetchall()
        _, self.waiting = unsettled(database)
        self.answered = list(ledger.moves)
        self.received = defaultdict(list)  # what `_notice_in` gives: the id of each copy
        for request in filter(_is_whole, list(requests)):
            self.received[_notice_in(request)].append(request.headers["webhook-id"])

    def faults(self):
        return {
            "answered moves lost": list(self._lost()),
            "moves or matches doubled": list(self._doubled()),
            "matches stuck": list(self._stuck()),
            "timeouts early": list(self._early()),
            "reserves overdrawn": list(self._overdrawn()),
            "plans lost or misplayed": list(self._misplanned()),
            "rounds mispaired": [fault for each in self.courses for fault in each.mispaired()],
            "tournaments stuck": [fault for each in self.courses for fault in each.stuck()],
            "standings miscounted": [fault for each in self.courses for fault in each.miscounted()],
            "notices missing": self.missing(),
            "notices under two ids": list(self._renamed()),
        }

    def missing(self):
        return [str(each) for each in self._due() if each not in self.received]

    def figures(self):
        finished = Counter(each.held.format for each in self.courses if each.status == "finished")
        return {
            "matches": len(self.logs),
            "Swiss tournaments": finished["swiss"],
            "round robins": finished["round_robin"],
            "rounds": sum(each.last_round for each in self.courses),
            "timeouts": sum(bool(each.is_timeout) for log in self.logs.values() for each in log),
            "moves that used reserve": sum("reserve_used" in move for _, move in self._stored()),
            "planned moves": sum("planned" in move for _, move in self._stored()),
            "notices due": len(list(self._due())),
            "notices received": len(self.received),
            "notices still waiting": self.waiting,
            "notices repeated": sum(len(ids) > 1 for ids in self.received.values()),
        }

    def _stored(self):
        for match, log in self.logs.items():
            yield from ((match, each.payload) for each in log if each.type == "move_played")

    def _lost(self):
        stored = {
            (match, move["turn"]): (move["seat"], move["animal"], move["count"])
            for match, move in self._stored()
        }
        for match, turn, move, _ in self.answered:
            if (found := stored.get((match, turn))) != move:
                yield f"{match}, turn {turn}: {move} was answered, and the log has {found}"
        new = Counter((match, turn) for match, turn, _, status in self.answered if status == 201)
        yield from (f"{turn} was stored as new {n} times" for turn, n in new.items() if n > 1)

    def _doubled(self):
        turns = Counter((match, move["turn"]) for match, move in self._stored())
        yield from (f"{turn} is in the log {n} times" for turn, n in turns.items() if n > 1)
        answered = {(match, turn) for match, turn, *_ in self.answered}
        for match, move in self._stored():
            if not (move["auto"] or move.get("planned")) and (match, move["turn"]) not in answered:
                yield f"{match}, turn {move['turn']}: no client was told of this move"
        for match in self.logs.keys() - self.ledger.matches.keys():
            yield f"{match}: no client was told of this match"
        yield from (f"{each}: no client was told of this tournament" for each in self.unasked)

    def _misplanned(self):
        games = {(match, move["turn"]): move["game_number"] for match, move in self._stored()}
        for match, move in self._stored():
            plan, where = self.ledger.plans.get((match, move["turn"])), f"{match}, {move['turn']}"
            if move.get("planned"):
                if not (plan and plan.status != "dropped" and _follows(move, plan.option)):
                    yield f"{where}: {move} was played for {plan}"
            elif plan and plan.status == "kept" and not plan.option["min_chase"]:
                its_game = games[match, move["turn"] - 1]
                if its_game == move["game_number"]:
                    yield f"{where}: {plan} was not played"

    def _stuck(self):
        for match, turn_seconds, turn, to_move in self.open:
            if to_move is None or turn_seconds == SHORT_TURN_SECONDS:
                yield f"{match} stands at turn {turn}"

    def _early(self):
        for match, event, deadline, over, reserve in self._turns():
            if event.is_timeout and (event.at < deadline or over < reserve):
                yield f"{match}, turn {event.payload['turn']}: {reserve - over:.3f} s were left"

    def _overdrawn(self):
        for match, event, _, over, _ in self._turns():
            if (used := event.payload.get("reserve_used", 0)) > max(0, over):
                yield f"{match}, turn {event.payload['turn']}: {used} s went for {over:.3f} s"

    def _turns(self):
        """Each turn's last event, with its deadline, its true overrun, and the reserve it had."""
        for match, log in self.logs.items():
            began = deadline = None
            settings, used = log[0].payload["settings"], Counter()
            for event in log:
                if event.is_timeout or event.type == "move_played":
                    had = event.true_at - began - self._time_down(began, event.true_at)
                    seat = event.payload["seat"]
                    reserve = settings.get("reserve_seconds", 0) - used[seat]
                    yield match, event, deadline, had - settings["turn_seconds"], reserve
                    used[seat] += event.payload.get("reserve_used", 0)
                if event.type in ("game_started", "move_played"):
                    began = event.true_at
                deadline = event.deadline

    def _time_down(self, since, until):
        return sum(max(0, min(end, until) - max(start, since)) for start, end in self.outages)

    def _due(self):
        """Worked out from the logs, and not from the outbox, which might have forgotten one."""
        calls = {match: ("your_turn", seat, turn) for match, _, turn, seat in self.open}
        for match, names in self.ledger.matches.items():
            news = [each for event in self.logs.get(match, []) for each in _news_of(event)]
            for kind, seat, turn in [*news, *([calls[match]] if match in calls else [])]:
                if seat is not None and names[seat] in self.hooked:
                    yield names[seat], kind, match, turn
        for course in self.courses:
            for name, kind, number in course.news():
                if name in self.hooked:
                    yield name, kind, course.id, number

    def _renamed(self):
        for notice, ids in self.received.items():
            if len(set(ids)) > 1:
                yield f"{notice} came as {sorted(set(ids))}"


def _is_whole(request):
    """A worker that is killed between a request's head and its body leaves the head alone."""
    return len(request.body) == int(request.headers["content-length"])


def _notice_in(request):
    """The reader, the type, the match or tournament, and its turn, event or round."""
    name, kind, data = request.path[1:], request.json()["type"], request.json()["data"]
    if data["match"] is None:
        return name, kind, data.get("tournament"), data.get("round")
    return name, kind, data["match"], data["seq" if kind in ABOUT_A_DEADLINE else "turn"]


def _follows(move, option):
    chased = move["captured"]["count"] if move["captured"] else 0
    same_cards = all(move[name] == option[name] for name in ("animal", "count"))
    return same_cards and chased >= option["min_chase"]


def _news_of(event):
    if event.is_timeout:
        kind = "stand_in_moved" if event.type == "move_played" else "timed_out"
        return [(kind, event.payload["seat"], event.payload["turn"])]
    if event.type == "match_finished":
        return [("match_finished", seat, None) for seat in range(len(event.payload["ranks"]))]
    return []

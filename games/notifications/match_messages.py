"""The words of notifications about matches. They need a list's row and a few events: no replay."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from uuid import UUID
from zoneinfo import ZoneInfo

from django.db.models import Q
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts.models import User
from accounts.names import marked
from games import meeting_policy, wording
from games.engine import payloads
from games.engine.errors import BrokenLog, NewerLog
from games.engine.payloads import Json
from games.engine.rules import CREATOR
from games.engine.view import event_view
from games.models import Event as EventRow
from games.notifications.models import CALLS_TO_MOVE, DEPARTURES, Notification

LOOK_BACK = 32  # events, up to the one that caused a notification
# These retell what followed the reader's last move, and those only the event that caused them.
WITH_STORY = (*CALLS_TO_MOVE, "stand_in_moved", "match_finished")
WITH_CAUSE = ("time_given", "deadline_moved", "abort_offered", "abort_declined")
LAPSES = {"abort_declined": "declined", "move_played": "played_on"}  # by the event that caused it
TITLES = {
    "your_turn": gettext_lazy("Your turn against %(names)s"),
    "deadline_near": gettext_lazy("Time is running out against %(names)s"),
    "invited": gettext_lazy("You are invited to play with %(names)s"),
    "invitation_declined": gettext_lazy("%(name)s declined your invitation"),
    "player_left": gettext_lazy("%(name)s left your match before the start"),
    "removed": gettext_lazy("You have no seat in the match with %(names)s any more"),
    "match_started": gettext_lazy("Your match against %(names)s has started"),
    "stand_in_moved": gettext_lazy("A stand-in moved for you against %(names)s"),
    "timed_out": gettext_lazy("You ran out of time against %(names)s"),
    "time_given": gettext_lazy("You have more time against %(names)s"),
    "deadline_moved": gettext_lazy("Your deadline against %(names)s has moved"),
    "abort_offered": gettext_lazy("%(name)s offers to call your match off"),
    "abort_declined": gettext_lazy("Your match against %(names)s goes on"),
    "message": gettext_lazy("%(name)s wrote in your match's chat"),
    "match_finished": gettext_lazy("Your match against %(names)s is over"),
}

Rows = dict[UUID | None, dict[int, tuple[str, int, Json]]]  # stored events by match and `seq`


def before_annulment(notification: Notification, view: Json) -> Json:
    """The match as the notice of its result tells it. An annulment, always last, has its own."""
    is_earlier = notification.seq is not None and notification.seq < view["seq"]
    return {**view, "status": "finished"} if view["status"] == "annulled" and is_earlier else view


def title_of(kind: str, view: Json, actor: User | None = None, facts: Json | None = None) -> str:
    """A notification's title, from a view or a summary. One who has left sees no later names."""
    names = wording.name_of(view, CREATOR) if view["you"] is None else wording.opponents(view)
    name = _("A player")
    if actor and meeting_policy.may_play(actor):
        name = marked(actor.username, actor.is_bot)
    return _title(kind, view, names, facts or {}) % {"names": names, "name": name}


def who_left(departure: Notification, view: Json) -> str:
    """Says who declined or left before the start, with the reason that they gave."""
    title = title_of(departure.type, view, departure.actor, departure.data)
    return " ".join([f"{title}.", *why_left(departure)])


def _title(kind: str, view: Json, names: str, facts: Json) -> str:
    if kind == "invited" and facts.get("rematch"):
        return _("%(name)s offers you a rematch")
    if kind == "removed" and facts.get("was_invited"):
        return _("%(names)s withdrew the invitation")
    if kind == "invitation_declined" and facts.get("rematch"):
        return _("%(name)s declined the rematch")
    if kind == "match_finished" and view["status"] == "aborted":
        return (
            _("Your match against %(names)s was called off")
            if names
            else _("Your match was called off")
        )
    if kind == "match_finished" and view["status"] == "annulled":
        return _("A moderator has annulled your match against %(names)s")
    return str(TITLES.get(kind) or _("News of your match against %(names)s"))


def stored_events(notifications: Sequence[Notification], creations: Collection[UUID] = ()) -> Rows:
    """Fetches the events that these retell, and the first of each match in `creations`, at once."""
    spans: dict[UUID | None, list[list[int]]] = defaultdict(list)
    for each in sorted(notifications, key=lambda each: _span(each).start):
        span, known = _span(each), spans[each.match_id]
        if span and known and span.start <= known[-1][1]:
            known[-1][1] = max(known[-1][1], span.stop)
        elif span:
            known.append([span.start, span.stop])
    alike: dict[tuple[int, int], list[UUID | None]] = defaultdict(list)
    for match_id, known in spans.items():
        for start, stop in known:
            alike[start, stop - 1].append(match_id)
    wanted = Q(match__in=list(creations), seq=1)
    for ends, match_ids in alike.items():  # few terms, since each is slow to put into SQL
        wanted |= Q(match__in=match_ids, seq__range=ends)
    found = EventRow.objects.filter(wanted).values_list(
        "match", "seq", "type", "version", "payload"
    )
    rows: Rows = defaultdict(dict)
    for match_id, seq, kind, version, payload in found:
        rows[match_id][seq] = (kind, version, payload)
    return rows


def can_read(rows: dict[int, tuple[str, int, Json]]) -> bool:
    """Whether none of a match's fetched events is damaged or from a newer release."""
    try:
        for stored in rows.values():
            payloads.decode(*stored)
    except BrokenLog:
        return False
    return True


def _span(notification: Notification) -> range:
    if notification.match is None:
        return range(0)
    seq = notification.seq or notification.match.seq
    if notification.type in WITH_STORY:
        return range(max(1, seq - LOOK_BACK + 1), seq + 1)
    if notification.type == "match_started":
        return range(seq + 1, seq + 2)  # where a match turns unrated
    return range(seq, seq + 1) if notification.type in WITH_CAUSE else range(0)


def lines_of(notification: Notification, view: Json, rows: Rows) -> list[str]:
    """What the reader must do comes first, since a push shows only its start."""
    if notification.type == "removed":
        was_invited = notification.facts.get("was_invited")
        return [_("The invitation was withdrawn.") if was_invited else _("The host removed you.")]
    if view["you"] is None:
        return []
    if view["status"] == "annulled":
        undone = [_("It no longer counts for your rating.")] if view["settings"]["rated"] else []
        return [wording.endings.annulment(), *undone]
    try:
        retold = _retold(notification, view, rows[notification.match_id])
    except (BrokenLog, NewerLog):
        retold = []
    standing = list(_standing(notification, view))
    return [*why_left(notification), *standing, *(line for line in retold if line not in standing)]


def why_left(notification: Notification) -> list[str]:
    """The reason that a guest gave for declining or leaving, as one line or none."""
    if notification.type not in DEPARTURES:
        return []
    reasons = {
        "later": _("They cannot play just now. Ask again later."),
        "too_fast": _("The clock is too fast for them."),
        "too_slow": _("The clock is too slow for them."),
        "variant": _("They do not play this kind of match."),
        "other": _("They would rather not play this match."),
    }
    words = reasons.get(notification.facts.get("reason", ""))
    return [words] if words else []


def _retold(
    notification: Notification, view: Json, rows: dict[int, tuple[str, int, Json]]
) -> list[str]:
    """Reads backwards, to stop at the reader's own last move."""
    kind, shown = notification.type, list[Json]()
    only = {"match_started": ("match_unrated",)}.get(kind, wording.TOLD)
    for seq in reversed(_span(notification)):
        if seq in rows and (kind in WITH_CAUSE or rows[seq][0] in only):
            shown.insert(0, event_view(payloads.decode(*rows[seq]), view["you"]))
            if wording.is_own_move(shown[0], view["you"]):
                break
    if kind == "abort_declined":
        return [
            wording.lapse(view, LAPSES.get(each["type"], "forfeit"), each["seat"]) for each in shown
        ]
    if kind == "match_finished":  # the result gives the totals, and need not give them twice
        totals = [seat["total"] for seat in view["seats"]]
        shown = [each for each in shown if list(each.get("scores", ())) != totals]
    return wording.since_last_move(view, shown)


def _standing(notification: Notification, view: Json) -> Iterator[str]:
    """What the notification asks of its reader, for as long as it does, or the result."""
    kind, own = notification.type, view["seats"][view["you"]]
    is_running = view["status"] == "active" and own["status"] == "playing"
    is_waiting = view["status"] == "waiting"
    is_asked = not own["wants_abort"] and any(seat["wants_abort"] for seat in view["seats"])
    if kind == "match_finished":
        has_places = any(seat["rank"] for seat in view["seats"])  # an annulment strikes them out
        verdict = wording.verdict(view) if view["status"] == "finished" and has_places else None
        yield from filter(None, (verdict, wording.ending(view), wording.result(view)))
    elif kind == "timed_out":
        yield _("You have lost this match.")
    elif kind == "invited" and is_waiting and own["status"] == "invited":
        yield _("%(name)s has kept a seat for you.") % {"name": wording.name_of(view, CREATOR)}
        if view.get("will_be_unrated"):
            yield _(
                "This match will not be rated: "
                "the same players have had their rated matches this week."
            )
        yield wording.clock(view["settings"])
    elif kind in DEPARTURES and is_waiting:
        yield _("You can invite someone else, or call the match off.")
    elif kind == "abort_offered" and is_running and is_asked:
        yield _("If everyone agrees, it ends with no result. To play on is to decline.")
    elif kind == "message":
        yield _("Open the match to read it.")
    elif is_running:
        yield from _time_left(notification, view)


def _time_left(notification: Notification, view: Json) -> Iterator[str]:
    is_this_turn = notification.turn in (None, view["turn"]) and view["to_move"] == view["you"]
    calls = is_this_turn and notification.type in (*CALLS_TO_MOVE, "time_given", "deadline_moved")
    if calls and view["deadline"]:
        yield _("Move by %(time)s.") % {"time": local_time(view["deadline"], notification.user)}
    is_first_miss = notification.facts.get("misses") == 1  # the second one's notice warns
    warns = calls or (notification.type == "stand_in_moved" and not is_first_miss)
    if warns and (warning := wording.last_chance(view)):
        yield warning
    elif (
        calls
        and notification.type == "deadline_near"
        and view["settings"]["on_timeout"] == "forfeit"
    ):
        yield _("If your time runs out, you lose the match.")


def local_time(moment: datetime, user: User) -> str:
    local = moment.astimezone(ZoneInfo(user.time_zone))
    return f"{wording.dated(local, 'l j F Y, H:i')} ({user.time_zone})"

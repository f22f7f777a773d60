"""Writes to streams: events and chat to a match's, and `match_changed` to a user's own."""

from datetime import datetime
from uuid import UUID

from django.utils import timezone

from accounts.models import User
from games import selectors
from games.chat import selectors as chat
from games.models import Departure
from games.store import clock_steps, log
from kariba_site.streams import snapshots
from kariba_site.streams.changes import SHORT_OVERLAP
from kariba_site.streams.snapshots import MatchSnapshot
from kariba_site.streams.stream import Stream, chat_message, message


def write_events(match: MatchSnapshot, audience: set[Stream]) -> None:
    if not (streams := [each for each in audience if each.seq < match.seq]):
        return
    # No further than the seats that were read: by then, a seat may be someone else's.
    entries = log.entries(match.id, min(stream.seq for stream in streams), until=match.seq)
    texts: dict[tuple[int | None, int], bytes] = {}  # a crowd of watchers shares one
    for stream in streams:
        seat = match.seats.get(stream.admission.user_id)
        if (seat, stream.seq) not in texts:
            shown = (selectors.entry_view(each, seat) for each in entries if each.seq > stream.seq)
            texts[seat, stream.seq] = b"".join(message(each, each["seq"]) for each in shown)
        stream.write(texts[seat, stream.seq])
        stream.seq = match.seq


def write_chat(match: MatchSnapshot, audience: set[Stream]) -> None:
    """Writes to each player the chat that came since their stream opened."""
    last_chat = match.last_chat or 0
    for stream in audience:
        reader = stream.admission.user_id
        if stream.last_chat is not None and stream.last_chat < last_chat and reader in match.seats:
            visible = chat.visible(match.id, User(id=reader))
            fresh = visible.filter(number__range=(stream.last_chat + 1, last_chat))
            stream.write(b"".join(chat_message(chat.message_view(each)) for each in fresh))
        stream.last_chat = last_chat


def write_news(match: MatchSnapshot, stream: Stream) -> None:
    my_turn = match.to_move == match.seats[stream.admission.user_id]
    facts = {"match": match.id, "seq": match.seq, "status": match.status, "my_turn": my_turn}
    _write_changed(stream, match.updated_at, **facts, left=False)


def write_departure(departure: Departure, stream: Stream) -> None:
    """Writes, once, that the reader has lost their seat in a match."""
    stream.since = min(stream.since, timezone.now() - SHORT_OVERLAP)  # the clock may have gone back
    if departure.at >= stream.since and stream.left.get(departure.match_id) != departure.seq:
        stream.left[departure.match_id] = departure.seq
        facts = {"match": departure.match_id, "seq": departure.seq, "status": "waiting"}
        _write_changed(stream, departure.at, **facts, my_turn=False, left=True)


def write_missed_news(stream: Stream) -> None:
    """Writes what changed since the reader's last id, then a bare id to resume from."""
    now, after = timezone.now(), stream.admission.after
    resumed = now if after is None else clock_steps.safe_cursor(snapshots.time_of(after))
    stream.since = min(now, resumed) - SHORT_OVERLAP
    if after is not None:
        for each in _missed(stream.admission.user_id, stream.since):
            if isinstance(each, Departure):
                write_departure(each, stream)
            else:
                write_news(each, stream)
    stream.write(b"id: %d\n\n" % snapshots.event_id_at(now))


def _write_changed(stream: Stream, at: datetime, **facts: object) -> None:
    news = {"type": "match_changed", **facts, "updated_at": at}
    stream.write(message(news, snapshots.event_id_at(at)))


def _missed(user_id: UUID, since: datetime) -> list[MatchSnapshot | Departure]:
    """Lists changes and departures oldest first, so that a reader cut off halfway misses none."""
    missed: list[MatchSnapshot | Departure] = [*snapshots.changed_for(user_id, since)]
    missed += Departure.objects.filter(user=user_id, at__gte=since)
    return sorted(missed, key=lambda e: e.at if isinstance(e, Departure) else e.updated_at)

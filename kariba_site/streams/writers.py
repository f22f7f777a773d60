"""What each reader is sent: events and chat on a match's stream, and news on their own."""

from datetime import datetime
from uuid import UUID

from django.utils import timezone

from accounts.models import User
from games import selectors
from games.chat import selectors as chat
from games.store import clock_steps, log
from kariba_site.streams import snapshots
from kariba_site.streams.changes import SHORT_OVERLAP
from kariba_site.streams.snapshots import DepartureSnapshot, MatchSnapshot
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
    """Only what was said since the stream opened."""
    last_chat = match.last_chat or 0
    for stream in audience:
        reader = stream.admission.user_id
        if stream.last_chat is not None and stream.last_chat < last_chat and reader in match.seats:
            visible = chat.visible(match.id, User(id=reader))
            fresh = visible.filter(number__range=(stream.last_chat + 1, last_chat))
            stream.write(b"".join(chat_message(chat.message_view(each)) for each in fresh))
        stream.last_chat = last_chat


def write_news(match: MatchSnapshot, stream: Stream) -> None:
    news = match.news_for(stream.admission.user_id)
    stream.write(message(news, snapshots.event_id_at(match.updated_at)))


def write_departure(departure: DepartureSnapshot, stream: Stream) -> None:
    """Once: what happens there afterwards is no longer the reader's business."""
    stream.since = min(stream.since, timezone.now() - SHORT_OVERLAP)  # the clock may have gone back
    if departure.at >= stream.since and stream.left.get(departure.match_id) != departure.seq:
        stream.left[departure.match_id] = departure.seq
        stream.write(message(departure.news(), snapshots.event_id_at(departure.at)))


def write_missed_news(stream: Stream) -> None:
    """It ends with a bare id, so that a reader who has had no news can resume too."""
    now, after = timezone.now(), stream.admission.after
    resumed = now if after is None else clock_steps.safe_cursor(snapshots.time_of(after))
    stream.since = min(now, resumed) - SHORT_OVERLAP
    if after is not None:
        for each in _missed(stream.admission.user_id, stream.since):
            if isinstance(each, DepartureSnapshot):
                write_departure(each, stream)
            else:
                write_news(each, stream)
    stream.write(b"id: %d\n\n" % snapshots.event_id_at(now))


def _missed(user_id: UUID, since: datetime) -> list[MatchSnapshot | DepartureSnapshot]:
    """Oldest first, so that a reader who is cut off halfway misses nothing."""
    missed: list[MatchSnapshot | DepartureSnapshot] = [*snapshots.changed_for(user_id, since)]
    missed += snapshots.departures(user=user_id, at__gte=since)
    return sorted(missed, key=lambda e: e.at if isinstance(e, DepartureSnapshot) else e.updated_at)

"""What each reader is sent: events and chat on a match's stream, and news on their own."""

from datetime import datetime
from uuid import UUID

from django.utils import timezone

from accounts.models import User
from games import selectors
from games.chat import selectors as chat
from games.store import log
from kariba_site.streams import standing
from kariba_site.streams.changes import NEAR
from kariba_site.streams.standing import Leaving, Standing
from kariba_site.streams.stream import Stream, chat_message, message


def write_events(match: Standing, audience: set[Stream]) -> None:
    if not (streams := [each for each in audience if each.seq < match.seq]):
        return
    # No further than the seats that were read: by then, a seat may be someone else's.
    entries = log.entries(match.id, min(stream.seq for stream in streams), until=match.seq)
    texts: dict[tuple[int | None, int], bytes] = {}  # a crowd of watchers shares one
    for stream in streams:
        seat = match.seats.get(stream.grant.user_id)
        if (seat, stream.seq) not in texts:
            shown = (selectors.entry_view(each, seat) for each in entries if each.seq > stream.seq)
            texts[seat, stream.seq] = b"".join(message(each, each["seq"]) for each in shown)
        stream.write(texts[seat, stream.seq])
        stream.seq = match.seq


def write_chat(match: Standing, audience: set[Stream]) -> None:
    """Only what was said since the stream opened."""
    said = match.said or 0
    for stream in audience:
        reader = stream.grant.user_id
        if stream.said is not None and stream.said < said and reader in match.seats:
            visible = chat.visible(match.id, User(id=reader))
            fresh = visible.filter(number__range=(stream.said + 1, said))
            stream.write(b"".join(chat_message(chat.message_view(each)) for each in fresh))
        stream.said = said


def write_news(match: Standing, stream: Stream) -> None:
    news = match.news_for(stream.grant.user_id)
    stream.write(message(news, standing.place_of(match.updated_at)))


def write_leaving(leaving: Leaving, stream: Stream) -> None:
    """Once: what happens there afterwards is no longer the reader's business."""
    if leaving.at >= stream.since and stream.left.get(leaving.match_id) != leaving.seq:
        stream.left[leaving.match_id] = leaving.seq
        stream.write(message(leaving.news(), standing.place_of(leaving.at)))


def write_missed_news(stream: Stream) -> None:
    """It ends with a bare id, so that a reader who has had no news can resume too."""
    now, after = timezone.now(), stream.grant.after
    stream.since = (now if after is None else min(now, standing.moment_of(after))) - NEAR
    if after is not None:
        for each in _missed(stream.grant.user_id, stream.since):
            if isinstance(each, Leaving):
                write_leaving(each, stream)
            else:
                write_news(each, stream)
    stream.write(b"id: %d\n\n" % standing.place_of(now))


def _missed(user_id: UUID, since: datetime) -> list[Standing | Leaving]:
    """Oldest first, so that a reader who is cut off halfway misses nothing."""
    missed: list[Standing | Leaving] = [*standing.changed_for(user_id, since)]
    missed += standing.leavings(user=user_id, at__gte=since)
    return sorted(missed, key=lambda e: e.at if isinstance(e, Leaving) else e.updated_at)

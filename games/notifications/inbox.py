"""What a player has been told, and what they have read.

A notification that asks for nothing any more counts as read. That is worked out from the match's
index when the inbox is read, so that a move has nothing more to write. So do the results from
before a player's `results_read_before`, so that marking thousands as read writes only the newest.
"""

from collections.abc import Collection, Iterator, Sequence
from uuid import UUID

from django.db import transaction
from django.db.models import Case, F, Q, QuerySet, When

from accounts.models import User
from games import meeting_policy
from games.notifications.models import (
    ABOUT_FRIENDS,
    CALLS_TO_MOVE,
    CHILD_DEADLINE,
    DEPARTURES,
    ENDED_WITH_THE_MATCH,
    NO_CALL_TO_MOVE,
    Notification,
    is_answered,
)

RESULT = "match_finished"
SANCTIONED = ("sanctioned", "child_sanctioned")
MANY = 50  # unread notifications of one sort
NOT_MARKED = NO_CALL_TO_MOVE & Q(read__in=[False])  # SQLite would use no index for `read=False`
FROM_A_PERSON = ("message", *ABOUT_FRIENDS)  # withheld with whoever caused them


def of(user: User) -> QuerySet[Notification]:
    told = user.notifications.filter(at__isnull=False)
    told = told.exclude(meeting_policy.withheld("actor"), type__in=FROM_A_PERSON)
    return told.exclude(meeting_policy.withheld_offers(user, "match")).order_by("-at", "-id")


def is_withheld(notification: Notification) -> bool:
    """Says whether this is of a suspended person's offer, request or message, and so not sent."""
    if notification.type in FROM_A_PERSON and meeting_policy.is_withheld(notification.actor):
        return True
    if notification.match is None or notification.match.status not in ("waiting", "aborted"):
        return False
    withheld = meeting_policy.withheld_offers(notification.user, "match")
    return Notification.objects.filter(withheld, pk=notification.pk).exists()


def unread_with_count(user: User) -> tuple[QuerySet[Notification], int]:
    """Gives what is unread, newest first, and how much that is."""
    calls, results, others = (part.values("pk") for part in _unread_parts(user))
    result_count, first_others = results.count(), [each["pk"] for each in others[: MANY + 1]]
    are_few = len(first_others) <= MANY
    count = calls.count() + result_count + (len(first_others) if are_few else others.count())
    if are_few:  # then their long SQL need not be run again
        others = Notification.objects.filter(pk__in=first_others).values("pk")
    if result_count > MANY:  # then reading on from the newest is quicker than sorting them all
        rest = Q(pk__in=calls.union(others, all=True))
        found = of(user).filter(Q(_since_last_read(user), type=RESULT, read=False) | rest)
    else:
        found = Notification.objects.filter(pk__in=calls.union(results, others, all=True))
    return found.order_by("-at", "-id"), count


def count_unread(user: User, most: int | None = None) -> int:
    """Counts what is unread. With `most`, it may stop once it has found that many."""
    found = 0
    for part in _unread_parts(user):
        found += part[:most].count()
        if most and found >= most:
            break
    return found


def newest_unread_result(user: User) -> Notification | None:
    return _unread_results(user).order_by("-at").first()


def _unread_parts(user: User) -> Iterator[QuerySet[Notification]]:
    """Yields calls, results and the rest, which takes by far the longest to put into SQL."""
    yield _open_calls(user).filter(read=False)
    yield _unread_results(user)
    yield _unmarked(user).alias(answered=is_answered()).filter(answered=False)


def _open_calls(user: User) -> QuerySet[Notification]:
    """The unanswered calls to move, found from the live matches: every past turn has left one."""
    # Given the user outright, SQLite would start from the whole inbox.
    mover = Case(When(match__seats__number=F("match__to_move"), then="match__seats__user"))
    return Notification.objects.filter(
        match__seats__user=user,
        match__seats__ended_at=None,
        match__to_move__isnull=False,  # implied, but it lets PostgreSQL pass over ended matches
        user=mover,
        turn=F("match__turn"),
        type__in=CALLS_TO_MOVE,
        at__isnull=False,
    )


def _unread_results(user: User) -> QuerySet[Notification]:
    """The unread ends of matches. They pile up and ask for nothing, so none is looked into."""
    withheld = user.seats.filter(meeting_policy.has_withheld_host("match"), status="invited")
    results = user.notifications.filter(NOT_MARKED, _since_last_read(user), type=RESULT)
    return results.exclude(match__in=withheld.values("match"))


def _since_last_read(user: User) -> Q:
    return Q(at__gte=user.results_read_before) if user.results_read_before else Q()


def _unmarked(user: User) -> QuerySet[Notification]:
    """All else that is not stored as read."""
    return of(user).filter(NOT_MARKED).exclude(type=RESULT).order_by()


def listed(user: User) -> QuerySet[Notification]:
    """The whole inbox, each row with whether it `counts_as_read`."""
    marked = Q(read=True)
    if user.results_read_before:
        marked |= Q(type=RESULT, at__lt=user.results_read_before)
    return of(user).annotate(counts_as_read=Case(When(marked, then=True), default=is_answered()))


def news(user: User) -> QuerySet[Notification]:
    """The inbox without the past invitations, starts and turns that every match leaves behind.

    Nor has it a miss that ended a match, since the result beside it says the same.
    """
    routine = ("friend_request", "invited", "match_started", CHILD_DEADLINE)
    rows = listed(user).filter(NO_CALL_TO_MOVE | Q(pk__in=_open_calls(user).values("pk")))
    rows = rows.exclude(data__has_key="ended_match", data__ended_match=True)
    return rows.alias(answered=is_answered(*routine)).exclude(type__in=routine, answered=True)


def last_departures(host: User, matches: Collection[UUID]) -> dict[UUID | None, Notification]:
    """By match, what its host was last told of someone who declined or left before the start."""
    told = host.notifications.filter(match__in=matches, at__isnull=False, type__in=DEPARTURES)
    return {each.match_id: each for each in told.select_related("actor").order_by("seq")}


@transaction.atomic
def mark_read(user: User, ids: Sequence[UUID] | None = None, match: UUID | None = None) -> None:
    if ids is None and match is None:
        _pass_over_older_results(user)
        for part in (_open_calls(user).filter(read=False), _unread_results(user), _unmarked(user)):
            part.update(read=True)
        return
    rows = of(user).filter(read=False)
    if ids is not None:
        rows = rows.filter(pk__in=ids)
    if match is not None:
        rows = rows.filter(match=match)
    rows.update(read=True)


def _pass_over_older_results(user: User) -> None:
    """Has all but the newest results count as read, with one write.

    The line is not drawn at the present, which would hide a result that is being stored just now.
    """
    times = _unread_results(user).order_by("-at").values_list("at", flat=True)
    if line := times[MANY:].first():
        user.results_read_before = line
        User.objects.filter(pk=user.pk).update(results_read_before=line)


def mark_club_read(user: User, club: UUID) -> None:
    _mark_read_about(user, club=club)


def mark_tournament_read(user: User, tournament: UUID) -> None:
    _mark_read_about(user, tournament=tournament)


def mark_types_read(user: User, types: Collection[str]) -> None:
    _mark_read_about(user, type__in=types)


def _mark_read_about(user: User, **subject: object) -> None:
    user.notifications.filter(NOT_MARKED, **subject).exclude(type=RESULT).update(read=True)


def mark_lifted(user: User, sanction: UUID) -> None:
    """Has the notice of a sanction, and a guardian's copy, stop saying that it is in force."""
    readers = [each for each in (user.id, user.guardian_id) if each]
    told = Notification.objects.filter(user__in=readers, type__in=SANCTIONED)
    for each in told.filter(data__sanction=str(sanction)):
        told.filter(pk=each.pk).update(read=True, data={**each.facts, "lifted": True})


def mark_chat_read(user: User, match: UUID) -> None:
    of(user).filter(read=False, match=match, type="message").update(read=True)


def close_matches(endings: Sequence[Notification]) -> None:
    """Stores that ended matches' notices count as read, so that no later count works it out.

    Calls to move are most of them, and are left: a count finds those from the live matches.
    One query does for all the `endings`, since building it costs far more than running it.
    Call it in a transaction. It waits for no row: one that it skips counts as read all the same.
    """
    users, matches = {each.user_id for each in endings}, {each.match_id for each in endings}
    theirs = Notification.objects.filter(user__in=users, match__in=matches, read=False)
    done = theirs.filter(NO_CALL_TO_MOVE, type__in=ENDED_WITH_THE_MATCH, at__isnull=False)
    free = done.select_for_update(skip_locked=True, no_key=True)
    Notification.objects.filter(pk__in=free).update(read=True)

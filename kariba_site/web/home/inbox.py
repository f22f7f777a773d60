"""The inbox's page."""

from collections.abc import Sequence

from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import resolve, reverse

from accounts import operations, restrictions
from accounts.models import User
from games.clubs import selectors as clubs
from games.notifications import inbox, messages
from games.notifications.models import ABOUT_A_CHILD, ABOUT_FRIENDS, Notification
from games.notifications.transports.base import Message
from games.tournaments import access
from kariba_site.web.pages import FORM, Request, page
from kariba_site.web.paging import uncounted_page

MARK_READ = operations.declared("read_notifications")


@page(FORM, operation="list_notifications")
def show_inbox(request: Request) -> HttpResponse:
    if request.method == "POST":
        operations.require_open(MARK_READ, request.user)
        inbox.mark_read(request.user)
        return redirect("inbox")
    found = uncounted_page(request, inbox.news(request.user))
    worded = zip(found, messages.compose_all(found), strict=True)
    closed = _out_of_sight(request.user, found)
    rows = [(notice, words, _link(request.user, notice, words, closed)) for notice, words in worded]
    context = {"rows": rows, "page": found, "unread": inbox.count_unread(request.user, 1)}
    return render(request, "web/home/inbox.html", context)


def _out_of_sight(reader: User, notices: Sequence[Notification]) -> list[str]:
    """The pages of those of the notices' clubs and tournaments that the reader can see no more."""
    club_ids = {each.club_id for each in notices if each.club_id}
    tournament_ids = {each.tournament_id for each in notices if each.tournament_id}
    if club_ids:
        club_ids -= clubs.visible_among(reader, club_ids)
    if tournament_ids:
        visible = access.visible_to(reader).filter(pk__in=tournament_ids)
        tournament_ids -= set(visible.values_list("pk", flat=True))
    return [
        *(reverse("club", args=[each]) for each in club_ids),
        *(reverse("tournament", args=[each]) for each in tournament_ids),
    ]


def _link(reader: User, notice: Notification, words: Message, closed: list[str]) -> str:
    """Where a notice leads: nowhere, if that would be a page that does not open for the reader."""
    path = words.url.removeprefix(settings.BASE_URL)
    if path == "/" or path in closed or (notice.type in ABOUT_A_CHILD and not notice.actor_id):
        return ""
    if notice.type in ABOUT_FRIENDS and notice.actor:
        path = reverse("profile", args=[notice.actor.username])
    if restrictions.applies(reader, "suspended"):
        operation = getattr(resolve(path).func, "operation", None)
        return path if operation in operations.OPEN_WHILE_SUSPENDED else ""
    return path

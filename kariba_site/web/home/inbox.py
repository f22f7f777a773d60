"""The inbox's page."""

from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import resolve, reverse

from accounts import operations, restrictions
from accounts.models import User
from games.notifications import inbox, messages
from games.notifications.models import ABOUT_A_CHILD, ABOUT_FRIENDS, Notification
from games.notifications.transports.base import Message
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
    rows = [(notice, words, _link(request.user, notice, words)) for notice, words in worded]
    context = {"rows": rows, "page": found, "unread": inbox.count_unread(request.user, 1)}
    return render(request, "web/home/inbox.html", context)


def _link(reader: User, notice: Notification, words: Message) -> str:
    """Where a notice leads: nowhere, if that would be home or a page that is closed to them."""
    path = words.url.removeprefix(settings.BASE_URL)
    if path == "/" or (notice.type in ABOUT_A_CHILD and not notice.actor_id):
        return ""
    if notice.type in ABOUT_FRIENDS and notice.actor:
        path = reverse("profile", args=[notice.actor.username])
    if restrictions.applies(reader, "suspended"):
        operation = getattr(resolve(path).func, "operation", None)
        return path if operation in operations.OPEN_WHILE_SUSPENDED else ""
    return path

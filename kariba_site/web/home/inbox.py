"""The inbox's page."""

from django.http import HttpResponse
from django.shortcuts import redirect, render

from accounts import operations
from games.notifications import inbox, messages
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
    rows = zip(found, messages.compose_all(found), strict=True)
    context = {"rows": list(rows), "page": found, "unread": inbox.count_unread(request.user, 1)}
    return render(request, "web/home/inbox.html", context)

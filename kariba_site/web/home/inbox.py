"""The inbox's page."""

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render

from accounts import operations
from games.notifications import inbox, messages
from kariba_site.web.pages import FORM, Request, page

PAGE_SIZE = 20
MARK_READ = operations.declared("read_notifications")


@page(FORM, operation="list_notifications")
def show_inbox(request: Request) -> HttpResponse:
    if request.method == "POST":
        operations.require_open(MARK_READ, request.user)
        inbox.mark_read(request.user)
        return redirect("inbox")
    found = Paginator(inbox.news(request.user), PAGE_SIZE).get_page(request.GET.get("page"))
    notifications = list(found)
    rows = zip(notifications, messages.compose_all(notifications), strict=True)
    context = {"rows": list(rows), "page": found, "unread": inbox.unread(request.user).count()}
    return render(request, "web/home/inbox.html", context)

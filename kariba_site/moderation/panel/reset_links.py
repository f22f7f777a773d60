"""Issuing a reset link for a player with no address."""

from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from accounts.models import User
from kariba_site.moderation import reset_links
from kariba_site.moderation.panel.pages import Request, Routes, action, show


@action()
def issue(request: Request, user_id: UUID, reason: str) -> HttpResponse:
    """Shows the link in its answer. A message would carry it through a cookie or the session."""
    user = get_object_or_404(User, pk=user_id)
    link = reset_links.issue(request.user, user, reason)
    return show(request, "reset_link", "A reset link", who=user, link=link)


ROUTES: Routes = [("people/<uuid:user_id>/reset-link/", issue, "reset_link")]

"""The Family page: a guardian's children, one of them open, and the form for another."""

from uuid import UUID

from django.conf import settings
from django.db.models import Case, When
from django.http import HttpResponse
from django.shortcuts import render

from accounts import children, friends, restrictions
from accounts.models import User
from games import club_access, meeting_policy, people, selectors
from games.clubs import selectors as clubs
from games.engine.payloads import Json
from games.services import friendships
from kariba_site.web.account.common import FinalForm
from kariba_site.web.family.forms import ChildForm, PasswordForm, ReleaseForm
from kariba_site.web.forms import Form
from kariba_site.web.home.lists import match_rows
from kariba_site.web.pages import Request, page
from kariba_site.web.paging import uncounted_page

MATCHES, SUGGESTIONS = 5, 8
MOST_FRIEND_ROWS = friendships.MAX_FRIENDS + friendships.MAX_REQUESTS


@page(operation="list_children")
def family_page(request: Request, child_id: UUID | None = None) -> HttpResponse:
    return show(request, children.own_child(request.user, child_id) if child_id else None)


def show(request: Request, child: User | None, **sent: Form) -> HttpResponse:
    """Renders the page, with `child` or else the first one open. `sent` is a form with errors."""
    guardian = request.user
    all_children = list(children.of(guardian))
    child = child or next(iter(all_children), None)
    context = {
        "children": all_children,
        "child": child,
        "child_form": ChildForm(auto_id="child_%s"),
        "closed": settings.REGISTRATION == "closed",
        **(_about(request, child) if child else {}),
    }
    return render(request, "web/family/family.html", context | sent)


def _about(request: Request, child: User) -> Json:
    guardian = request.user
    matches = uncounted_page(request, *selectors.my_matches_in_parts(child), size=MATCHES)
    rows = people.friendships(child, for_guardian=True)[:MOST_FRIEND_ROWS]
    others = clubs.of(guardian).filter(visibility="private")
    others = others.exclude(pk__in=club_access.clubs_of(child))
    return {
        "page": matches,
        "rows": match_rows(matches, child, guardian),
        "friendships": rows,
        "suggested": _suggested(guardian, child),
        "clubs": [clubs.view(club, child) for club in clubs.of(child)],
        "own_clubs": [clubs.view(club, guardian) for club in others],
        "suspended": restrictions.applies(child, "suspended"),
        "muted": restrictions.applies(child, "muted"),
        "password_form": PasswordForm(guardian, auto_id="password_%s"),
        "release_form": ReleaseForm(guardian, auto_id="release_%s"),
        "erase_form": FinalForm(guardian, auto_id="erase_%s"),
    }


def _suggested(guardian: User, child: User) -> list[User]:
    """Gives the guardian's friends whom the child lacks: its siblings, then the newest."""
    settled = child.friendships.filter(status__in=friends.SHOWN).values("other")
    rows = guardian.friendships.filter(status=friends.FRIEND, other__is_active=True)
    rows = meeting_policy.without_withheld(rows, "other").exclude(other__in=settled)
    rows = rows.exclude(other=child).alias(
        is_sibling=Case(When(other__guardian=guardian, then=1), default=0)
    )
    newest = rows.select_related("other").order_by("-is_sibling", "-changed_at", "id")
    return [row.other for row in newest[:SUGGESTIONS]]

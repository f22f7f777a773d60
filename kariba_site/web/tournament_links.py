"""What other pages know of tournaments: their links, the open ones, and that of a match."""

from collections.abc import Iterable
from uuid import UUID

from django.db.models import F

from accounts.lib.errors import Refusal
from accounts.models import User
from games.store import join_codes
from games.tournaments import access, selectors
from games.wording.tournaments import title_of

OFFERED = 3  # in the lobby


def link_to(code: str) -> str:
    return f"/tournaments/join/{join_codes.tidy(code)}"


def opens_one(code: str, user: object) -> bool:
    """Says whether a code is a tournament's, which its form cannot tell from a match's."""
    try:
        return bool(selectors.by_code(code, user if isinstance(user, User) else None))
    except Refusal:
        return False


def open_to(user: User) -> dict[UUID, str]:
    """Names the few listed tournaments that start soonest, of those that the user is not yet in."""
    found = selectors.listed(user, ["open"]).exclude(access.own(user))
    soonest = found.order_by(F("starts_at").asc(nulls_last=True), "-created_at", "id")
    return {each.id: title_of(each) for each in soonest[:OFFERED]}


def titles_for(user: User, tournament_ids: Iterable[UUID | None]) -> dict[UUID | None, str]:
    """Names those of the tournaments that the user may see. With none, it costs no query."""
    if not (wanted := set(filter(None, tournament_ids))):
        return {}
    seen = access.visible_to(user).filter(pk__in=wanted).select_related("name_by")
    return {each.id: title_of(each) for each in seen}

"""What other pages know of tournaments: their links, and the tournament of a match."""

from collections.abc import Iterable
from uuid import UUID

from accounts.lib.errors import Refusal
from accounts.models import User
from games.store import join_codes
from games.tournaments import access, selectors
from games.wording.tournaments import title_of


def link_to(code: str) -> str:
    return f"/tournaments/join/{join_codes.tidy(code)}"


def opens_one(code: str, user: object) -> bool:
    """Says whether a code is a tournament's, which its form cannot tell from a match's."""
    try:
        return bool(selectors.by_code(code, user if isinstance(user, User) else None))
    except Refusal:
        return False


def titles_for(user: User, tournament_ids: Iterable[UUID | None]) -> dict[UUID | None, str]:
    """Names those of the tournaments that the user may see. With none, it costs no query."""
    if not (wanted := set(filter(None, tournament_ids))):
        return {}
    seen = access.visible_to(user).filter(pk__in=wanted).select_related("name_by")
    return {each.id: title_of(each) for each in seen}

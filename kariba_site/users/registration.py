"""Who may open an account here. The API and the pages both ask."""

from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext as _

from accounts.auth import registration_codes
from accounts.lib.errors import Invalid, Refusal, invalid
from accounts.models import User
from accounts.services import sign_up
from games import meeting_policy
from games.clubs import selectors as clubs
from games.store import join_codes
from games.tournaments import selectors as tournaments


def register(username: str, password: str, email: str = "", code: str = "") -> User:
    """Opens an account. The code is checked first, so without one nobody learns who has a name."""
    require_open()
    needs_code = settings.REGISTRATION == "invite" and not _is_a_players_invitation(code)
    if needs_code and not registration_codes.is_usable(code):
        raise _bad_code(code)
    user = sign_up.prepare_user(username, password, email)
    with transaction.atomic():
        if needs_code and not registration_codes.spend(code):
            raise _bad_code(code)
        return sign_up.save_user(user, email)


def require_open() -> None:
    if settings.REGISTRATION == "closed":
        raise Refusal("forbidden", _("This server takes no new players."))


def spend_invitation(code: str, field: str) -> None:
    """Refuses a code that would let nobody register. Call it in a transaction."""
    if not (_is_a_players_invitation(code) or registration_codes.spend(code)):
        raise _bad_code(code, field)


def _is_a_players_invitation(code: str) -> bool:
    return _opens_a_match(code) or _opens_a_club(code) or _opens_a_tournament(code)


def _opens_a_match(code: str) -> bool:
    """A club's table is for its members, and a child's for its friends: no newcomer can sit."""
    offers = meeting_policy.on_offer().exclude(seats__user__guardian__isnull=False)
    return offers.filter(join_code=join_codes.tidy(code), club=None).exists()


def _opens_a_club(code: str) -> bool:
    club = clubs.on_offer().filter(join_code=join_codes.tidy(code)).first()
    return club is not None and not clubs.is_full(club)


def _opens_a_tournament(code: str) -> bool:
    try:
        shown = tournaments.view(tournaments.by_code(code), None)
    except Refusal:
        return False
    return bool(shown["player_count"] < shown["max_players"])


def _bad_code(code: str, field: str = "code") -> Invalid:
    if not code:
        return invalid(field, "required", _("You need an invitation's code to register here."))
    return invalid(field, "unknown", _("This code is wrong, used up or too old."))

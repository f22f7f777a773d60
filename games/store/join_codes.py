"""Join codes that can be read out over the phone."""

import secrets

from django.db.models import Model

from accounts.lib.compiled import Argument, Query
from games.models import Match

ALPHABET = "ABCDEFGHJKMNPQRSTVWXYZ23456789"  # no I, L, O, U, 0 or 1
GROUPS, GROUP_LENGTH = 3, 3

_OF_A_MATCH = Query(
    Match.objects.filter(join_code=Argument(0, Match, "join_code")).values_list("seq")
)


def unused(also_in: type[Model] = Match, groups: int = GROUPS) -> str:
    """A code that no match has, nor any row of the model `also_in`."""
    while True:
        code = tidy("".join(secrets.choice(ALPHABET) for _ in range(groups * GROUP_LENGTH)))
        is_held = also_in is not Match and also_in._default_manager.filter(join_code=code).exists()
        if not (is_held or list(_OF_A_MATCH.values(code))):
            return code


def tidy(typed: str) -> str:
    """The code as it is stored and shown, whatever its case, spaces and dashes."""
    letters = "".join(each for each in typed.upper() if each.isalnum())
    starts = range(0, len(letters), GROUP_LENGTH)
    return "-".join(letters[start : start + GROUP_LENGTH] for start in starts)


def opens(match: Match, typed: str) -> bool:
    return same(typed, match.join_code)


def same(typed: str, code: str) -> bool:
    return secrets.compare_digest(tidy(typed).encode(), code.encode())

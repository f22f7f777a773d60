"""Join codes that can be read out over the phone."""

import secrets

from games.models import Match

ALPHABET = "ABCDEFGHJKMNPQRSTVWXYZ23456789"  # no I, L, O, U, 0 or 1
GROUPS, GROUP_LENGTH = 3, 3


def unused() -> str:
    while True:
        code = tidy("".join(secrets.choice(ALPHABET) for _ in range(GROUPS * GROUP_LENGTH)))
        if not Match.objects.filter(join_code=code).exists():
            return code


def tidy(typed: str) -> str:
    """The code as it is stored and shown, whatever its case, spaces and dashes."""
    letters = "".join(each for each in typed.upper() if each.isalnum())
    starts = range(0, len(letters), GROUP_LENGTH)
    return "-".join(letters[start : start + GROUP_LENGTH] for start in starts)


def opens(match: Match, typed: str) -> bool:
    return secrets.compare_digest(tidy(typed).encode(), match.join_code.encode())

"""The two ways in which sending a message fails. Users see their text, so it holds no secrets."""

import re

from django.utils.translation import gettext

STATUS = re.compile(r"\b\d{3}\b")


class TryLater(Exception):
    """The attempt failed, and another may work."""

    def __init__(self, reason: str, seconds: float = 0) -> None:
        super().__init__(reason)
        self.seconds = seconds  # the least wait that the other side asked for


class GiveUp(Exception):
    """No further attempt can work."""


def translated(stored: str) -> str:
    """Puts a stored reason into the reader's language.

    Reasons are stored as English sentences, which the API shows. So the sentence is looked up in
    the catalogue, with `%(status)d` in place of any status in it.
    """
    if not (status := STATUS.search(stored)):
        return stored and gettext(stored)
    return gettext(stored.replace(status[0], "%(status)d")).replace("%(status)d", status[0])

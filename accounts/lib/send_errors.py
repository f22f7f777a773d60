"""The two ways in which sending a message fails. Users see their text, so it holds no secrets."""


class TryLater(Exception):
    """The attempt failed, and another may work."""

    def __init__(self, reason: str, seconds: float = 0) -> None:
        super().__init__(reason)
        self.seconds = seconds  # the least wait that the other side asked for


class GiveUp(Exception):
    """No further attempt can work."""

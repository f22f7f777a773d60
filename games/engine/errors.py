"""One error for each way to be wrong. `code` is the name that clients see."""


class RuleError(Exception):
    code: str


class MatchNotActive(RuleError):
    code = "match_not_active"


class MatchStarted(RuleError):
    code = "match_started"


class MatchFull(RuleError):
    code = "match_full"


class MatchNotFinished(RuleError):
    code = "match_not_finished"


class StaleTurn(RuleError):
    code = "stale_turn"


class NotYourTurn(RuleError):
    code = "not_your_turn"


class IllegalMove(RuleError):
    code = "illegal_move"


class BrokenLog(Exception):
    """Stored events that cannot be read, or that do not follow from one another."""

    match_id: object = None  # told by whoever loaded them


class NewerLog(BrokenLog):
    """Stored events that hold something which only a newer release knows."""

    def __str__(self) -> str:
        return f"this site needs the newer release that wrote its {self.args[0]}"


class BadRecord(Exception):
    """A record that cannot be read or does not hold up. One line says where and why."""

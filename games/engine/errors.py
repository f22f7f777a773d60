"""One error for each way to be wrong. `code` is the name that clients see."""

from dataclasses import dataclass

from games.engine.cards import Animal


def gettext_noop(template: str) -> str:
    """Marks a message for the catalogue. The engine translates nothing: `games.wording` does."""
    return template


@dataclass(frozen=True)
class CardCount:
    """Some cards of one animal, as a fact in a message."""

    animal: Animal
    number: int

    def __str__(self) -> str:
        return self.animal.counted(self.number)


class RuleError(Exception):
    """Its text is English. It keeps its `template` and `facts`, to be put into other languages."""

    code: str

    def __init__(self, template: str = "", /, *more: object, **facts: object) -> None:
        super().__init__(template % facts if facts else template, *more)
        self.template, self.facts = template, facts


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

"""What the engine refuses, in the reader's language."""

from django.utils.translation import gettext, pgettext

from games.engine.errors import CardCount, RuleError
from games.wording.terms import cards


def rule_error(error: RuleError) -> str:
    """Translates the error's template and its facts. In English, that gives `str(error)`."""
    facts = {name: _fact(name, value) for name, value in error.facts.items()}
    return gettext(error.template) % facts if facts else gettext(error.template)


def _fact(name: str, value: object) -> object:
    if isinstance(value, RuleError):
        return rule_error(value)
    if isinstance(value, CardCount):
        return cards(value.animal, value.number)
    return _statuses().get(value, value) if name == "status" else value


def _statuses() -> dict[object, str]:
    return {
        "waiting": pgettext("a match is", "waiting"),
        "active": pgettext("a match is", "active"),
        "finished": pgettext("a match is", "finished"),
        "aborted": pgettext("a match is", "aborted"),
        "annulled": pgettext("a match is", "annulled"),
    }

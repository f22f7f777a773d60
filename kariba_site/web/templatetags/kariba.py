"""The pieces that many pages draw with."""

from django import template
from django.templatetags.static import static
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from games.notifications import story

register = template.Library()

ANIMAL_NAMES = (
    *(_("mouse"), _("meerkat"), _("zebra"), _("giraffe")),
    *(_("ostrich"), _("leopard"), _("rhino"), _("elephant")),
)
LEVEL_NAMES = {"easy": _("easy"), "normal": _("normal"), "hard": _("hard")}
MINUTE, HOUR, DAY = 60, 3600, 86400

register.simple_tag(story.cards, name="cards")
register.filter("dated", story.dated, expects_localtime=True)
register.filter("name_of", story.name_of)
register.filter("opponents", story.opponents)


@register.filter
def animal_name(animal: int) -> str:
    return str(ANIMAL_NAMES[animal - 1])


@register.filter
def level_name(level: str) -> str:
    return str(LEVEL_NAMES.get(level, level))


@register.simple_tag
def picture(animal: int) -> str:
    """With no words: whatever holds it says which animal it is."""
    sprite = static("web/animals.svg")
    svg = '<svg class="animal" viewBox="0 0 100 100" aria-hidden="true"><use href="{}#a{}"/></svg>'
    return format_html(svg, sprite, animal)


@register.simple_tag
def card(animal: int) -> str:
    face = '<span class="card a{0}" role="img" aria-label="{1} ({0})"><b>{0}</b>{2}</span>'
    return format_html(face, animal, animal_name(animal), picture(animal))


def turn_length(seconds: int) -> str:
    for unit, words in (
        (DAY, ngettext("%(count)d day", "%(count)d days", seconds // DAY)),
        (HOUR, ngettext("%(count)d hour", "%(count)d hours", seconds // HOUR)),
        (MINUTE, ngettext("%(count)d minute", "%(count)d minutes", seconds // MINUTE)),
    ):
        if seconds % unit == 0:
            return words % {"count": seconds // unit}
    return ngettext("%(count)d second", "%(count)d seconds", seconds) % {"count": seconds}

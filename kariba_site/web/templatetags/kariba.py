"""The pieces that many pages draw with."""

from collections.abc import Sequence
from datetime import datetime, time, timedelta
from functools import cache

from django import template
from django.templatetags.static import static
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.timesince import timeuntil
from django.utils.translation import gettext_lazy as _

from games import wording
from games.engine.payloads import Json

register = template.Library()

ANIMAL_NAMES = (
    *(_("mouse"), _("meerkat"), _("zebra"), _("giraffe")),
    *(_("ostrich"), _("leopard"), _("rhino"), _("elephant")),
)
LEVEL_NAMES = {"easy": _("easy"), "normal": _("normal"), "hard": _("hard")}
MINUTE = timedelta(minutes=1)
RHINO = 7
BOT_ANIMALS = {"easy": 2, "normal": RHINO, "hard": 8}

register.simple_tag(wording.cards, name="cards")
register.filter("clock_in_words", wording.clock)
register.filter("dated", wording.dated, expects_localtime=True)
register.filter("name_of", wording.name_of)
register.filter("opponents", wording.opponents)


@register.filter
def animal_name(animal: int) -> str:
    return str(ANIMAL_NAMES[animal - 1])


@register.filter
def level_name(level: str) -> str:
    return str(LEVEL_NAMES.get(level, level))


@register.simple_tag
@cache
def picture(animal: int) -> str:
    """Draws an animal with no words: whatever holds it says which one it is."""
    sprite = static("web/animals.svg")
    svg = '<svg class="animal" viewBox="0 0 100 100" aria-hidden="true"><use href="{}#a{}"/></svg>'
    return format_html(svg, sprite, animal)


@register.simple_tag
def face(animal: int | None) -> str:
    """Draws the animal that stands for a person. It is blank if there is nobody."""
    drawn = picture(animal) if animal else ""
    return format_html('<span class="face a{}">{}</span>', animal or 0, drawn)


@register.filter
def animal_of(seat: Json) -> int | None:
    """Gives the animal that stands for whoever is in a seat. A bot's goes by its level."""
    return BOT_ANIMALS.get(seat["bot"], RHINO) if seat["bot"] else seat["animal"]


@register.simple_tag
def small_waterhole(counts: Sequence[int]) -> str:
    """Draws the eight piles round a pond, each in its animal's colour with its number of cards."""
    piles = [(animal, count) for animal, count in enumerate(counts, 1) if count]
    words = ", ".join(wording.cards(*pile) for pile in piles) or _("The waterhole is empty")
    drawn = format_html_join(
        "",
        '<span class="a{}">{}<b>{}</b></span>',
        ((animal, picture(animal), count) for animal, count in piles),
    )
    return format_html('<span class="puddle" role="img" aria-label="{}">{}</span>', words, drawn)


@register.simple_tag
def card(animal: int) -> str:
    html = '<span class="card a{0}" role="img" aria-label="{1} ({0})"><b>{0}</b>{2}</span>'
    return format_html(html, animal, animal_name(animal), picture(animal))


@register.filter(expects_localtime=True)
def last_day(end: datetime) -> str:
    """Says when something ends. One that ends at midnight ends on the day before."""
    if end.time() == time.min:
        return wording.dated(end - timedelta(days=1))
    return wording.dated(end, "j M Y, H:i")


@register.filter
def time_left(deadline: datetime) -> str:
    if deadline - timezone.now() < MINUTE:
        return str(_("Under a minute left"))
    return _("%(time)s left") % {"time": timeuntil(deadline)}


@register.filter
def time_until(end: datetime) -> str:
    """As Django's `timeuntil`, but the last minute is not "0 minutes"."""
    now = timezone.now()
    return timeuntil(max(end, now + MINUTE), now)

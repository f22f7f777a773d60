"""Shows names: with a bot's mark, and in one piece on a narrow screen."""

import re
from collections.abc import Iterable
from typing import Any

from django import template
from django.utils.html import escape, format_html, format_html_join

from accounts import children
from accounts.names import marked

register = template.Library()
register.filter(children.family_ids)

LONG_WORD = re.compile(r"(\S{16,})")


@register.filter
def shown_name(who: Any) -> str:
    """Gives the name of a user, or of a row that has `username` and `is_bot`, with a bot's mark."""
    if isinstance(who, dict):
        return marked(who["username"] or "", bool(who["username"] and who.get("is_bot")))
    return marked(who.username, who.is_bot) if who else ""


@register.filter
def unbroken(text: str) -> str:
    """Marks each very long word, which the styles set smaller and never break in the middle."""
    if not LONG_WORD.search(text := str(text)):
        return escape(text)
    parts = [
        format_html('<span class="long" title="{0}">{0}</span>', part) if place % 2 else part
        for place, part in enumerate(LONG_WORD.split(text))
    ]
    return format_html_join("", "{}", ((part,) for part in parts))


@register.filter
def shown_names(people: Iterable[Any]) -> str:
    return ", ".join(shown_name(each) for each in people)

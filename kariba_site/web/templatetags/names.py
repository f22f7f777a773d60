"""Keeps long names in one piece on a narrow screen."""

import re

from django import template
from django.utils.html import format_html, format_html_join

register = template.Library()

LONG_WORD = re.compile(r"(\S{16,})")


@register.filter
def unbroken(text: str) -> str:
    """Marks each very long word, which the styles set smaller and never break in the middle."""
    parts = [
        format_html('<span class="long" title="{0}">{0}</span>', part) if place % 2 else part
        for place, part in enumerate(LONG_WORD.split(str(text)))
    ]
    return format_html_join("", "{}", ((part,) for part in parts))

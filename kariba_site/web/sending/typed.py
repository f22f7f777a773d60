"""Keeps what was typed into a form that was not accepted. Passwords and codes are never kept."""

from html import escape
from html.parser import HTMLParser
from typing import NamedTuple
from urllib.parse import unquote, urljoin, urlsplit

from django.http import HttpRequest

Typed = dict[str, list[str]]

SECRET_WORDS = ("password", "code", "csrf")
NOT_TYPED = ("hidden", "password", "submit", "button", "file")


class Tag(NamedTuple):
    """An opening tag, and where it stands in the page."""

    name: str
    attributes: dict[str, str | None]
    start: int
    end: int

    def written(self, **changes: str | bool) -> str:
        """Writes the tag with some attributes changed. False takes one out."""
        parts = [
            f'{name}="{escape(value)}"' if isinstance(value, str) else name
            for name, value in {**self.attributes, **changes}.items()
            if value is not False
        ]
        return f"<{' '.join([self.name, *parts])}>"


class Forms(HTMLParser):
    """Lists a page's forms, each as its tags: the `<details>` around it, itself and all in it."""

    def __init__(self, page: str) -> None:
        super().__init__()
        self.found: list[tuple[Tag, list[Tag]]] = []
        self._folds: list[Tag] = []
        self._in_form = False
        self._line_starts = [0]
        for line in page.split("\n"):
            self._line_starts.append(self._line_starts[-1] + len(line) + 1)
        self.feed(page)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        line, column = self.getpos()
        start = self._line_starts[line - 1] + column
        opened = Tag(tag, dict(attrs), start, start + len(self.get_starttag_text() or ""))
        if tag == "form":
            self.found.append((opened, list(self._folds)))
            self._in_form = True
        elif self._in_form:
            self.found[-1][1].append(opened)
        elif tag == "details":
            self._folds.append(opened)

    def handle_endtag(self, tag: str) -> None:
        if tag == "form":
            self._in_form = False
        elif tag == "details" and self._folds and not self._in_form:
            self._folds.pop()


def typed_in(request: HttpRequest) -> Typed:
    return {name: values for name, values in request.POST.lists() if not is_secret(name)}


def is_secret(field: str) -> bool:
    return any(word in field for word in SECRET_WORDS)


def refill(page: str, page_path: str, action: str, typed: Typed) -> str:
    """Puts what was typed back into the page's form that posts to `action`, and unfolds it."""
    candidates = [tags for form, tags in Forms(page).found if _action(form, page_path) == action]
    if not candidates:
        return page
    parts, done, field = [], 0, ""
    for tag in max(candidates, key=lambda tags: _hidden_in_common(tags, typed)):
        if tag.name != "option":  # which belongs to the `<select>` before it
            field = tag.attributes.get("name") or field * (tag.name == "optgroup")
        if written := _filled(tag, field, typed):
            parts += [page[done : tag.start], written]
            done = page.index("</textarea", tag.end) if tag.name == "textarea" else tag.end
    return "".join([*parts, page[done:]])


def _action(form: Tag, page_path: str) -> str | None:
    if form.attributes.get("method") != "post":
        return None
    return unquote(urlsplit(urljoin(page_path, form.attributes.get("action") or "")).path)


def _hidden_in_common(tags: list[Tag], typed: Typed) -> int:
    """Tells apart forms that post to one address, such as one in each row of a list."""
    hidden = (tag.attributes for tag in tags if tag.attributes.get("type") == "hidden")
    return sum(each.get("value") in typed.get(each.get("name") or "", []) for each in hidden)


def _filled(tag: Tag, field: str, typed: Typed) -> str | None:
    values, kind = typed.get(field, []), tag.attributes.get("type")
    if tag.name == "details":
        return tag.written(open=True)
    if kind in ("checkbox", "radio"):
        return tag.written(checked=tag.attributes.get("value", "on") in values)
    if not values or kind in NOT_TYPED:
        return None
    if tag.name == "option":
        return tag.written(selected=tag.attributes.get("value") in values)
    if tag.name == "textarea":  # a browser drops the first line break
        return f"{tag.written()}\n{escape(values[-1])}"
    return tag.written(value=values[-1]) if tag.name == "input" else None

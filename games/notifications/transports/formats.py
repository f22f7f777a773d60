"""A message as a webhook's or a push's body. Whatever a user wrote stays plain text."""

import re
from collections.abc import Callable, Iterable

from games.engine.payloads import Json
from games.notifications.transports.base import Message

# Sizes are in bytes of UTF-8, which no service's count of characters exceeds.
TITLE_SIZE, SLACK_SIZE, DISCORD_SIZE, PUSH_TEXT_SIZE = 300, 3000, 2000, 1200
NO_EMBEDS = 4

_MARKDOWN = re.compile(r"[\\*_~`|<>\[\]#]|^-|(?<=\d)\.(?= )|:(?=[^\s\d])")


def standard(message: Message) -> Json:
    words = {"title": message.title, "lines": list(message.lines), "url": message.url}
    data = {"match": None, **words, **message.data}
    return {"type": message.type, "timestamp": message.at, "data": data}


def slack(message: Message) -> Json:
    words = {"type": "plain_text", "text": _text(message, _for_slack, SLACK_SIZE), "emoji": False}
    link = {"type": "mrkdwn", "text": f"<{message.url}>", "verbatim": True}
    return {
        "text": _text(message, _for_slack, SLACK_SIZE - _size(message.url) - 1)
        + f"\n{message.url}",
        "blocks": [{"type": "section", "text": part} for part in (words, link)],
        **dict.fromkeys(["mrkdwn", "link_names", "unfurl_links", "unfurl_media"], False),
    }


def discord(message: Message) -> Json:
    link = f"\n{message.url}"
    content = _text(message, _for_discord, DISCORD_SIZE - _size(link)) + link
    return {"content": content, "allowed_mentions": {"parse": []}, "flags": NO_EMBEDS}


def push(message: Message) -> Json:
    """The body of a push. It stays under 4 KB even if JSON doubles every character."""
    return {
        "type": message.type,
        "title": _clip(_one_line(message.title), TITLE_SIZE),
        "body": _latest(map(_one_line, message.lines), PUSH_TEXT_SIZE),
        "url": message.url,
        "match": message.data.get("match"),
    }


WEBHOOK_FORMATS = {"standard": standard, "slack": slack, "discord": discord}


def _text(message: Message, escape: Callable[[str], str], size: int) -> str:
    title = _clip(escape(message.title), TITLE_SIZE)
    return f"{title}\n{_latest(map(escape, message.lines), size - _size(title) - 1)}".strip()


def _latest(lines: Iterable[str], size: int) -> str:
    """Fits lines into `size`, dropping early moves. The first has the deadline, and stays."""
    kept = list(lines)
    while len(kept) > 2 and _size("\n".join(kept)) > size:
        del kept[1]
    return _clip("\n".join(kept), size)


def _clip(text: str, size: int) -> str:
    if _size(text) <= size:
        return text
    return text.encode()[: size - _size("…")].decode(errors="ignore") + "…"


def _size(text: str) -> int:
    return len(text.encode())


def _one_line(text: str) -> str:
    return re.sub(r"[\s\x00-\x1f]+", " ", text).strip()


def _inert(text: str) -> str:
    """Breaks @mentions. Other chat servers take these formats, and ignore their switches."""
    return _one_line(text).replace("@", "@\N{ZERO WIDTH SPACE}")


def _for_slack(text: str) -> str:
    return _inert(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _for_discord(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", _inert(text))

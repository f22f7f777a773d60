"""Talking in a match."""

from tests.support.api import ok


def chat_of(match):
    return f"/matches/{match['id']}/messages"


def say(player, match, text="hello"):
    return ok(player.post(chat_of(match), {"text": text}), 201)


def heard(player, match, query=""):
    return [message["text"] for message in player.every(chat_of(match) + query)]


def unread(player, match):
    return player.view(match)["unread_messages"]


def block(player, other):
    ok(player.put(f"/me/blocks/{other.user.username}"), 204)

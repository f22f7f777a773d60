"""A match's timeline speaks as the table does, and of everyone by name."""

import re
from html import unescape

from tests.support.api import ok, start


def test_the_timeline_puts_each_event_into_the_players_words(moderator, ana, bobo):
    match = start(ana, bobo)
    ana.move(match)
    ok(ana.post(f"/matches/{match['id']}/more-time", {"seconds": 5400}))
    moderator.do("extend", match["id"], hours=2)
    ok(bobo.post(f"/matches/{match['id']}/resign"))
    story = [
        "The match was created.",
        "The cards are dealt. ana begins.",
        "ana played 1 ",
        "ana added 1 hour 30 minutes to the turn.",
        "A moderator added 2 hours to the turn.",
        "бобо resigned.",
        "The match is over. First place: ana.",
    ]
    page = unescape(moderator.page("match", match["id"]).text)
    assert re.search(".*".join(map(re.escape, story)), page, re.DOTALL)


def test_a_moderator_who_plays_is_named_like_anyone(moderator, ana):
    match = start(moderator.player, ana)
    page = moderator.page("match", match["id"]).text
    assert f"The cards are dealt. {moderator.user.username} begins." in page

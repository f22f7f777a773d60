from datetime import UTC, datetime

import pytest
import time_machine

from tests.support.api import fields_at_fault, ok, start


@pytest.fixture
def matches(ana, bobo):
    """Ana's matches by name, oldest first."""
    bobo.create(visibility="public")
    made = {
        "mine, soon": start(ana, bobo, turn_seconds=600),
        "theirs, soon": start(ana, bobo, turn_seconds=60, first_seat=1),
        "mine, later": start(bobo, ana, turn_seconds=6000, first_seat=1),
        "theirs, later": start(bobo, ana, turn_seconds=9000),
        "waiting": ana.create(),
        "aborted": ana.create(),
    }
    ok(ana.post(f"/matches/{made['aborted']['id']}/leave"))
    return made


def listed(player, matches, query):
    names = {match["id"]: name for name, match in matches.items()}
    return [names[each["id"]] for each in player.every(f"/matches?{query}")]


@pytest.mark.parametrize("query", ["", "limit=1", "limit=4", "status=&my_turn="])
def test_own_turns_come_first_and_then_the_nearest_deadline(ana, matches, query):
    assert listed(ana, matches, query) == [
        *("mine, soon", "mine, later", "theirs, soon", "theirs, later", "waiting", "aborted")
    ]


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("my_turn=true&limit=1", ["mine, soon", "mine, later"]),
        ("my_turn=false&status=active", ["theirs, soon", "theirs, later"]),
        ("status=waiting", ["waiting"]),
        ("status=finished", []),
    ],
)
def test_filters_narrow_the_list(ana, matches, query, names):
    assert listed(ana, matches, query) == names


def test_updated_since_lists_the_oldest_change_first(ana, matches):
    ana.move(matches["mine, soon"])
    query = f"limit=1&updated_since={matches['waiting']['updated_at']}"
    assert listed(ana, matches, query) == ["waiting", "aborted", "mine, soon"]


@pytest.mark.parametrize("plus", ["+", "%2B"])
def test_updated_since_takes_an_offset(ana, plus):
    with time_machine.travel(datetime(2020, 1, 1, 12, tzinfo=UTC), tick=False):
        ana.create()
    assert len(ana.every(f"/matches?updated_since=2020-01-01T13:59:00{plus}02:00")) == 1
    assert ana.every(f"/matches?updated_since=2020-01-01T14:01:00{plus}02:00") == []


def test_paging_loses_no_match_among_those_of_one_instant(ana):
    with time_machine.travel(datetime.now(UTC), tick=False):
        made = [ana.create()["id"] for _ in range(5)]
    assert [each["id"] for each in ana.every("/matches?limit=2")] == sorted(made)


def test_a_listed_match_agrees_with_its_view(ana, matches):
    carried = ("id", "status", "seq", "updated_at", "settings", "seats", "you", "turn")
    carried += ("to_move", "deadline", "seen_seq", "unread_messages")
    carried += ("finished_at", "ending", "ended_by", "club", "tournament", "round")
    for summary in ana.every("/matches"):
        view = ana.view(summary)
        assert summary == {name: view[name] for name in carried}


@pytest.mark.parametrize(
    "query",
    [
        *("status=over", "my_turn=maybe", "limit=0", "limit=201", "cursor=abc"),
        *("updated_since=yesterday", "updated_since=0001-01-01T00:00:00%2B05:00"),
    ],
)
def test_a_bad_filter_is_refused_by_name(ana, query):
    assert fields_at_fault(ana.get(f"/matches?{query}")) == [query.partition("=")[0]]

import pytest

from games.models import Event
from tests.support.api import fields_at_fault, ok, play_out, start

FIELDS = {
    "match_created": {"settings", "commitments"},
    "player_joined": {"seat"},
    "game_started": {"game_number", "first_seat", "open", "hand"},
    "move_played": {
        *("game_number", "turn", "seat", "animal", "count", "from_open", "captured"),
        *("open", "auto", "drew_count", "drew"),
    },
    "game_finished": {"game_number", "scores", "secret"},
    "match_finished": {"totals", "winners"},
}


def test_the_log_tells_the_whole_match_without_gaps(ana, bobo):
    view = play_out(start(ana, bobo, games=2), ana, bobo)
    events = ana.events(view)
    assert [event["seq"] for event in events] == list(range(1, view["seq"] + 1))
    assert [event["turn"] for event in events if "turn" in event] == list(range(1, view["turn"]))
    assert [event["type"] for event in events if "turn" not in event] == [
        *("match_created", "player_joined", "player_joined"),
        *("game_started", "game_finished") * 2,
        "match_finished",
    ]
    for event in events:
        assert set(event) == {"seq", "type", "at", "deadline"} | FIELDS[event["type"]]


@pytest.mark.parametrize("limit", [1, 3, 4, 200])
def test_pages_add_up_to_the_log(ana, bobo, limit):
    match = start(ana, bobo)
    assert ana.every(f"/matches/{match['id']}/events?limit={limit}") == ana.events(match)


@pytest.mark.parametrize(("after", "seqs"), [(2, [3, 4]), (4, []), (99, [])])
def test_after_gives_only_what_is_new(ana, bobo, after, seqs):
    page = ok(ana.get(f"/matches/{start(ana, bobo)['id']}/events?after={after}&limit=2"))
    assert ([event["seq"] for event in page["results"]], page["next"]) == (seqs, None)


@pytest.mark.parametrize("after", ["-1", "x", "1.5", "9" * 30])
def test_a_bad_after_is_refused(ana, after):
    response = ana.get(f"/matches/{ana.create()['id']}/events?after={after}")
    assert fields_at_fault(response) == ["after"]


def test_a_stored_event_cannot_be_saved_over_or_deleted(ana):
    ana.create()
    event = Event.objects.first()
    for change in (event.save, event.delete):
        with pytest.raises(TypeError, match="log"):
            change()

from datetime import UTC, datetime
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from games.models import Event, Game, Match, Seat
from tests.support.api import ok, play_out, start

LONG_AGO = datetime(2001, 1, 1, tzinfo=UTC)


def verify(*options):
    """The exit status and the output."""
    out = StringIO()
    try:
        call_command("verify", *options, stdout=out)
    except CommandError as error:
        return error.returncode, f"{out.getvalue()}{error}"
    return 0, out.getvalue()


def stored():
    return [list(model.objects.order_by("pk").values()) for model in (Match, Seat, Event)]


def event(seq):
    return Event.objects.filter(seq=seq)


def rewrite(seq, **changes):
    event(seq).update(payload=event(seq).get().payload | changes)


@pytest.fixture
def match(ana, bobo):
    """Events 1 to 4 start it; 5 and 6 are moves."""
    match = start(ana, bobo)
    ana.move(match)
    return bobo.move(match)


def test_sound_matches_of_every_status_pass(match, ana, bobo):
    play_out(start(ana, bobo, games=2, first_seat=1), ana, bobo)
    ana.create()
    ok(ana.post(f"/matches/{ana.create()['id']}/leave"))
    assert verify() == (0, "Matches: 4 checked, 0 differ from their log, 0 broken.\n")


INDEX_DAMAGE = {
    "has status 'finished'": lambda: Match.objects.update(status="finished"),
    "has to_move 1": lambda: Match.objects.update(to_move=1),
    "has seq 4": lambda: Match.objects.update(seq=4),
    "has deadline None": lambda: Match.objects.update(deadline=None),
    "has visibility 'public'": lambda: Match.objects.update(visibility="public"),
    "seat 1 has total 9": lambda: Seat.objects.filter(number=1).update(total=9),
    "game 1 has scores": lambda: Game.objects.update(scores=[1, 2]),
    "game 1 is missing": lambda: Game.objects.all().delete(),
    "game 7 is not in the log": lambda: Game.objects.update(number=7),
}


@pytest.mark.parametrize("line", INDEX_DAMAGE)
def test_a_damaged_index_is_listed_and_rebuilt_only_on_request(match, line):
    sound = stored()
    INDEX_DAMAGE[line]()
    status, out = verify()
    assert (status, line in out, match["id"] in out) == (1, True, True)
    assert verify() == (status, out)
    assert verify("--repair")[0] == verify()[0] == 0
    assert stored() == sound


LOG_DAMAGE = {
    "a gap": lambda: event(5).delete(),
    "a lost end": lambda: event(6).delete(),
    "no events": lambda: Event.objects.all().delete(),
    "a version that never was": lambda: event(5).update(version=0),
    "no payload": lambda: event(5).update(payload=[]),
    "a false capture": lambda: rewrite(6, captured={"animal": 1, "count": 1}),
    "a move out of turn": lambda: rewrite(6, seat=0),
    "another secret": lambda: rewrite(1, secrets=["00" * 32]),
    "a secret that is not hex": lambda: rewrite(1, secrets=["zebra"]),
    "other entropy": lambda: rewrite(3, entropy="x"),
    "entropy that is not text": lambda: rewrite(3, entropy=7),
}


@pytest.mark.parametrize("damage", LOG_DAMAGE)
def test_a_damaged_log_is_reported_and_never_papered_over(match, damage):
    LOG_DAMAGE[damage]()
    before = stored()
    for options in ([], ["--repair"]):
        status, out = verify(*options)
        assert status == 1
        assert f"{match['id']}: the log is broken" in out
    assert stored() == before


def test_a_broken_match_does_not_stop_the_repair_of_others(match, ana):
    event(5).delete()
    Match.objects.filter(pk=ana.create()["id"]).update(turn=9)
    status, out = verify("--repair")
    assert (status, out.splitlines()[-1]) == (1, "Matches: 2 checked, 1 repaired, 1 broken.")

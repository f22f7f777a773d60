import re
import shlex
import subprocess
import sys

import pytest

from games.api.samples import VIEW
from games.bots import arena
from tests.support.installed import kariba


def run(*arguments):
    return subprocess.run(
        [*kariba(), "arena", *arguments], capture_output=True, text=True, check=False
    )


def shares(done):
    assert done.returncode == 0, done.stderr
    lines = re.findall(r"([\d.]+)% won \(([\d.]+)% to ([\d.]+)%\)", done.stdout)
    return [tuple(map(float, line)) for line in lines]


def python(code):
    return shlex.join([sys.executable, "-uc", code])


def test_a_seed_gives_the_same_result_on_any_number_of_cores():
    one, two = (run("normal", "easy", "--games", "60", "--jobs", jobs) for jobs in "12")
    [(mean, low, high), (rest, *_)] = shares(one)
    assert shares(one) == shares(two)
    assert 75 < low < mean <= high <= 100
    assert mean + rest == pytest.approx(100)


def test_seats_are_swapped_so_a_bot_with_no_whims_ties_with_itself():
    first = python(
        "import sys, json\nfor line in sys.stdin:"
        " print(json.dumps(json.loads(line)['legal_moves'][0]))"
    )
    done = run(first, first, "--games", "12", "--players", "3", "--variant", "open_play")
    assert shares(done)[0][0] == 33.3
    assert "+0.0 cards" in done.stdout.replace("-0.0", "+0.0")


def test_kariba_bot_can_be_a_side():
    side = shlex.join([*kariba(), "bot", "--level", "normal"])
    assert len(shares(run(side, "sampler", "--games", "4", "--jobs", "1"))) == 2


@pytest.mark.parametrize(
    ("side", "cause"),
    [
        ("clever", "no bot's name"),
        (python("pass"), "ended before"),
        (python("input(); print('hello')"), "not a move"),
        (python("""input(); print('{"animal": 1, "count": 9}')"""), "not among the legal"),
    ],
)
def test_a_side_that_fails_is_named_in_one_line(side, cause):
    done = run(side, "easy", "--games", "4", "--jobs", "1")
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert cause in done.stderr


def test_a_clean_sweep_still_has_an_interval():
    share = arena.share_of([arena.Outcome(1, 9, 0, 1)] * 10)
    assert share == pytest.approx((1, 0.722, 1), abs=0.001)


def test_a_side_is_shown_every_field_that_the_api_shows():
    side = python(
        "import sys, json\nfor line in sys.stdin:\n view = json.loads(line)\n"
        f" assert sorted(view) == {sorted(VIEW)}\n print(json.dumps(view['legal_moves'][0]))"
    )
    assert len(shares(run(side, "easy", "--games", "4", "--jobs", "1"))) == 2

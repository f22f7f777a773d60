import json
from datetime import UTC, datetime, timedelta, timezone
from uuid import UUID

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from accounts.lib.api.codec import to_json
from games.engine.events import Capture
from games.services.play import Played

letters = st.text(st.characters(exclude_categories=["Cs"]), max_size=8)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | letters,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(letters, inner, max_size=3),
)


@settings(derandomize=True, database=None, deadline=None)
@given(values)
def test_answers_are_spelled_as_the_standard_library_spells_them(value):
    assert to_json(value) == json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()


@pytest.mark.parametrize("zone", [UTC, timezone(timedelta(hours=2))])
def test_a_time_is_in_utc_with_six_decimals(zone):
    moment = datetime(2026, 3, 1, 12, tzinfo=UTC).astimezone(zone)
    assert to_json(moment) == b'"2026-03-01T12:00:00.000000Z"'


@pytest.mark.parametrize(
    ("awkward", "text"),
    [("\ud800", '"?"'), (2**64, str(2**64)), ({1: 2}, '{"1":2}'), (Played(0, 1), "[0,1]")],
)
def test_what_orjson_refuses_is_written_all_the_same(awkward, text):
    assert to_json([UUID(int=0), awkward]).decode() == f'["{UUID(int=0)}",{text}]'


def test_a_part_of_the_engines_state_is_never_written_whole():
    with pytest.raises(TypeError, match="Capture has no JSON form"):
        to_json({"captured": Capture(1, 1)})

"""The measure that every page is held to must find each kind of fault."""

import pytest

from tests.browser.layout import layout_faults

FAULTY = {
    "cut off": "<details><select style='width: 120px'><option>Any<option>A stand-in moves</select>",
    "covered": "<b>Kariba</b><i style='position: fixed; inset: 0 0 80% 40px; background: red'></i>",
    "overlap": "<p style='position: absolute; margin: 0'>You win!</p><a href='/'>Replay</a>",
    "clipped": "<p style='width: 60px; overflow: hidden; white-space: nowrap'>A long caption</p>",
    "broken": "<p style='width: 90px; overflow-wrap: anywhere'>Konstantinopolska</p>",
    "spills": "<button style='width: 30px'>Leaderboard</button>",
    "off the screen": "<p style='margin-left: 330px'>Leaderboard</p>",
}


@pytest.mark.parametrize("kind", FAULTY)
def test_a_fault_is_found(new_page, kind):
    page = new_page(viewport={"width": 360, "height": 640})
    page.set_content(f"<!doctype html><main>{FAULTY[kind]}</main>")
    assert kind in [fault.partition(":")[0] for fault in layout_faults(page)]

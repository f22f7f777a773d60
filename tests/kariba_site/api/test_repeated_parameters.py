"""No value of a repeated parameter is silently dropped, on any route or page."""

import pytest

from tests.kariba_site.api.test_schema import OPERATIONS
from tests.support.api import faults, ok

TAKE_SEVERAL = {("list_lobby", "pauses")}  # beside those that the schema describes as arrays
NO_ID = "00000000-0000-0000-0000-000000000000"


class AnyId(dict):
    def __missing__(self, name):
        return NO_ID


@pytest.mark.usefixtures("no_rate_limits")
def test_every_parameter_that_takes_one_value_refuses_two(ana):
    single = [
        (method, path, each["name"])
        for (method, path), operation in OPERATIONS.items()
        for each in operation.get("parameters", [])
        if each["in"] == "query" and "array" not in str(each["schema"])
        if (operation["operationId"], each["name"]) not in TAKE_SEVERAL
    ]
    assert ("get", "/api/v1/me/stream", "after") in single
    for method, path, name in single:
        answer = ana.call(method.upper(), f"{path.format_map(AnyId())}?{name}=1&{name}=2")
        assert faults(answer) == {name: ["repeated"]}, path


def test_the_same_value_twice_drops_nothing(ana):
    assert ok(ana.get("/matches?limit=5&limit=5"))["results"] == []


def test_two_tickets_open_no_stream(ana, visitor):
    ticket = ok(ana.post("/auth/ticket"), 201)["ticket"]
    assert faults(visitor.get(f"/me/stream?ticket=x&ticket={ticket}")) == {"ticket": ["repeated"]}


def test_both_pauses_count_in_the_lobby(ana, bobo):
    both = ana.create(visibility="public", pauses=["nights", "weekends"])
    ana.create(visibility="public", pauses=["weekends"])
    assert [row["id"] for row in bobo.every("/lobby?pauses=nights&pauses=weekends")] == [both["id"]]


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("/?page=1&page=2", "page"),
        ("/lobby?players=2&players=3", "players"),
        ("/login?next=/inbox&next=/lobby", "next"),
    ],
)
def test_a_page_says_which_parameter_it_cannot_take_twice(ana, client, url, name):
    client.force_login(ana.user)
    page = client.get(url)
    assert page.status_code == 400
    assert f"only one value for “{name}”" in page.text


def test_a_page_ignores_what_it_never_reads(ana, client):
    client.force_login(ana.user)
    assert client.get("/?page=1&page=1&from=mail&from=chat").status_code == 200

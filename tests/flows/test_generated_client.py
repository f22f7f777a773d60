"""Clients that openapi-python-client makes from the served schema, and from each release's."""

import importlib
import json
import subprocess
import sys
import uuid
from datetime import UTC, datetime

import pytest

from tests.releases.promises import RELEASES

SCHEMAS = {"served": None} | {release.name: release / "openapi.json" for release in RELEASES}


class Generated:
    """The generated package, with its operations by name."""

    def __init__(self, folder, package, url, schema):
        self.url, self.schema = url, schema
        self.package = importlib.import_module(package)
        self.models = importlib.import_module(f"{package}.models")
        self.operations = {
            path.stem: importlib.import_module(f"{package}.api.{path.parent.name}.{path.stem}")
            for path in folder.glob(f"{package}/api/*/[a-z]*.py")
        }

    def client(self, token=None):
        options = {"raise_on_unexpected_status": True, "httpx_args": {"trust_env": False}}
        if token is None:
            return self.package.Client(self.url, **options)
        return self.package.AuthenticatedClient(self.url, token=token, **options)

    def call(self, client, name, *arguments, **options):
        return self.operations[name].sync_detailed(*arguments, client=client, **options)

    def get(self, client, name, *arguments, **options):
        response = self.call(client, name, *arguments, **options)
        assert response.status_code < 300, response.content
        return response.parsed

    def player(self):
        account = self.models.Registration(f"gen-{uuid.uuid4().hex[:12]}", "zebras-drink-at-dusk")
        with self.client() as anybody:
            return self.client(self.get(anybody, "register", body=account).token)


@pytest.fixture(scope="module", params=SCHEMAS)
def kariba(request, server, tmp_path_factory):
    folder, frozen = tmp_path_factory.mktemp("generated"), SCHEMAS[request.param]
    package = f"kariba_{request.param.replace('.', '_')}"
    schema = frozen.read_bytes() if frozen else server.http.get("/api/v1/schema").content
    (folder / "schema.json").write_bytes(schema)
    (folder / "config.json").write_text('{"post_hooks": []}')  # they only reformat
    options = f"--path schema.json --config config.json --meta none --output-path {package}"
    command = [sys.executable, "-m", "openapi_python_client", "generate", "--fail-on-warning"]
    done = subprocess.run(
        [*command, *options.split()], cwd=folder, capture_output=True, text=True, check=False
    )
    assert (done.returncode, done.stderr) == (0, "")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        yield Generated(folder, package, server.url, json.loads(schema))


@pytest.fixture
def players(kariba):
    with kariba.player() as ana, kariba.player() as bobo:
        yield [ana, bobo]


def start(kariba, players, **settings):
    new_match = kariba.models.NewMatch(first_seat=0, **settings)
    match = kariba.get(players[0], "create_match", body=new_match, idempotency_key="once")
    joining = kariba.models.Joining(code=match.join_code)
    return kariba.get(players[1], "join_match", match.id, body=joining)


def play_out(kariba, players, match):
    while match.status == "active":
        player = players[match.to_move]
        legal = kariba.get(player, "get_match", match.id).legal_moves[-1]
        move = kariba.models.NewMove.from_dict(legal.to_dict())
        match = kariba.get(player, "make_move", match.id, body=move)
    return match


def test_the_client_has_every_operation_of_the_schema(kariba):
    paths = kariba.schema["paths"]
    names = [operation["operationId"] for path in paths.values() for operation in path.values()]
    assert sorted(kariba.operations) == sorted(names)


def test_an_id_from_an_answer_has_the_type_that_a_path_takes(kariba):
    taken = kariba.operations["get_match"].sync.__annotations__["match_id"]
    assert (taken, kariba.models.Match.__annotations__["id"]) == (str, "str")


@pytest.mark.parametrize("variant", ["standard", "open_play"])
def test_the_client_plays_a_match_and_reads_its_log_and_record(kariba, players, variant):
    match = start(kariba, players, variant=kariba.models.NewMatchVariant(variant))

    match = play_out(kariba, players, match)

    events = kariba.get(players[0], "list_events", match.id).results
    (game,) = kariba.get(players[0], "get_record", match.id).games
    assert match.status == "finished"
    assert [event.seq for event in events] == list(range(1, match.seq + 1))
    played = [(event.animal, event.count) for event in events if event.type_ == "move_played"]
    assert played == [(move.animal, move.count) for move in game.moves]
    assert game.scores == events[-1].totals == [seat.total for seat in match.seats]


def test_the_client_reads_a_refusal(kariba, players):
    match = start(kariba, players)
    move = kariba.models.NewMove(turn=1, animal=1, count=1)

    refused = kariba.call(players[1], "make_move", match.id, body=move)

    assert (refused.status_code, refused.parsed.code) == (409, "not_your_turn")


def test_the_client_keeps_a_cache_in_step(kariba, players):
    ana, match = players[0], start(kariba, players)
    long_ago = datetime(2000, 1, 1, tzinfo=UTC)
    (cached,) = kariba.get(ana, "list_matches", updated_since=long_ago).results
    tag = kariba.call(ana, "get_match", match.id).headers["ETag"]
    assert kariba.call(ana, "get_match", match.id, if_none_match=tag).status_code == 304

    kariba.get(players[1], "resign", match.id)

    (changed,) = kariba.get(ana, "list_matches", updated_since=cached.updated_at).results
    news = kariba.get(ana, "list_events", match.id, after=cached.seq).results
    assert (cached.status, changed.status) == ("active", "finished")
    assert [event.type_ for event in news] == ["player_forfeited", "match_finished"]


def test_the_client_reads_an_event_of_a_type_that_it_does_not_know(kariba):
    later = {"type": "later", "seq": 9, "at": "2027-01-07T18:30:00Z", "deadline": None, "more": 1}

    (event,) = kariba.models.EventPage.from_dict({"results": [later], "next": None}).results

    assert (event.type_, event.seq) == ("later", 9)


def test_the_client_lists_matches_by_status(kariba, players):
    match, models = start(kariba, players), kariba.models
    statuses = getattr(models, "ListMatchesStatus", None) or models.ListMatchesStatusType1

    (row,) = kariba.get(players[0], "list_matches", status=statuses("active")).results

    assert (row.id, row.status) == (match.id, "active")

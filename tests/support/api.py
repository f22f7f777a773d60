"""Calling the API in this process, as a player would from outside."""

import json

from django.http import HttpResponse
from django.test import Client

from accounts.auth import tokens
from accounts.services import sign_up
from games.engine.cards import Animal
from games.engine.events import Move
from games.engine.view import state_view
from games.services.play import play
from games.store import log

PASSWORD = "watering-hole-42"


class Player:
    def __init__(self, token=None, user=None):
        self.token, self.user = token, user
        self.client = Client()

    @classmethod
    def signed_up(cls, username, **more):
        user = sign_up.save_user(sign_up.prepare_user(username, PASSWORD, **more), **more)
        return cls(tokens.issue(user).secret, user)

    def call(self, method, path, body=None, headers=None):
        """`body` is sent as JSON, unless it is bytes."""
        data = b"" if body is None else body if isinstance(body, bytes) else json.dumps(body)
        bearer = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        url = path if "/api/" in path else f"/api/v1{path}"
        headers = bearer | (headers or {})
        return whole(self.client.generic(method, url, data, "application/json", headers=headers))

    def get(self, path, headers=None):
        return self.call("GET", path, headers=headers)

    def post(self, path, body=None, headers=None):
        return self.call("POST", path, body, headers)

    def patch(self, path, body):
        return self.call("PATCH", path, body)

    def put(self, path, body=None):
        return self.call("PUT", path, body)

    def delete(self, path):
        return self.call("DELETE", path)

    def create(self, **options):
        return ok(self.post("/matches", options), 201)

    def join(self, match, **more):
        return ok(self.post(f"/matches/{match['id']}/join", {"code": match["join_code"], **more}))

    def view(self, match):
        return ok(self.get(f"/matches/{match['id']}"))

    def events(self, match, after=0):
        return self.every(f"/matches/{match['id']}/events?after={after}")

    def move(self, match, move=None):
        """Makes `move`, or else the first legal one."""
        move = move or self.view(match)["legal_moves"][0]
        return ok(self.post(f"/matches/{match['id']}/moves", move), 201)

    def every(self, path):
        """All the pages of a list."""
        page = ok(self.get(path))
        return page["results"] + (self.every(page["next"]) if page["next"] else [])


def whole(response):
    """Reads a streamed answer to its end, so that it has `content` and `json` like any other."""
    if not response.streaming:
        return response
    read = HttpResponse(response.getvalue(), status=response.status_code, headers=response.headers)
    read.json = lambda: json.loads(read.content)
    return read


def ok(response, status=200):
    assert response.status_code == status, response.content
    return response.json() if response.content else None


def refusal(response):
    """The status and code of a problem document."""
    assert response["Content-Type"] == "application/problem+json", response.content
    return response.status_code, response.json()["code"]


def start(creator, *others, **options):
    """A started match, as its creator sees it. Seat 0 moves first unless `first_seat` is given."""
    match = creator.create(**{"players": 1 + len(others), "first_seat": 0, **options})
    for other in others:
        other.join(match)
    return creator.view(match)


def play_out(match, *players):
    """Plays to the end; `players` are in seat order. Gives the last mover's view.

    It calls the service, which is far quicker than the API.
    """
    state, mover = log.load(match["id"]).state, players[0]
    while state.status == "active":
        mover, last = players[state.to_move], state_view(state, state.to_move)["legal_moves"][-1]
        move = Move(Animal(last["animal"]), last["count"], last["from_open"])
        state = play(mover.user, match["id"], state.turn, move).table.state
    return mover.view(match)


def play_out_by_api(match, *players):
    """Makes the same moves as `play_out`, as a client would."""
    view = players[0].view(match)
    while view["status"] == "active":
        mover = players[view["to_move"]]
        view = mover.move(match, mover.view(match)["legal_moves"][-1])
    return view


def faults(response):
    """The codes of an `invalid` answer, by field."""
    assert refusal(response) == (400, "invalid")
    errors = response.json()["errors"]
    return {field: [fault["code"] for fault in errors[field]] for field in errors}


def fields_at_fault(response):
    return list(faults(response))

"""Two new players play three games, and the record is saved: python3 docs/client.py [URL]"""

import json
import secrets
import sys
import time
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

Json = dict[str, Any]


class Refused(Exception):
    """The server said no, and asking again would not help."""


def call(url: str, token: str = "", body: Json | None = None) -> Any:
    """GET, or POST if there is a body. Every try has the same key, so the effect happens once."""
    headers = {"Content-Type": "application/json", "Idempotency-Key": secrets.token_hex(16)}
    if token:
        headers["Authorization"] = f"Bearer {token}"
    request = Request(url, None if body is None else json.dumps(body).encode(), headers)
    for pause in (0, 0.25, 0.5, 1, 2, 4, 8):
        time.sleep(pause)
        try:
            with urlopen(request, timeout=30) as answer:
                return json.load(answer)
        except (OSError, HTTPException) as error:
            if isinstance(error, HTTPError) and error.code < 500:
                raise Refused(f"{url}: {error.read().decode(errors='replace')}") from error
            print(f"{url}: {error}", file=sys.stderr)
    raise ConnectionError(f"Gave up on {url}. Is the server running?")


def sign_up(api: str, name: str) -> Any:
    account = {"username": f"{name}-{secrets.token_hex(4)}", "password": secrets.token_urlsafe()}
    try:
        return call(f"{api}/auth/register", body=account)["token"]
    except Refused:  # a try whose answer was lost has taken the name
        return call(f"{api}/auth/login", body=account)["token"]


def catch(move: Json) -> int:
    return int(move["captures"]["count"]) if move["captures"] else 0


def play(api: str) -> Any:
    tokens = [sign_up(api, "ana"), sign_up(api, "bobo")]  # by seat
    view = call(f"{api}/matches", tokens[0], {"games": 3, "entropy": secrets.token_hex(8)})
    match = f"{api}/matches/{view['id']}"
    joining = {"code": view["join_code"], "entropy": secrets.token_hex(8)}
    view = call(f"{match}/join", tokens[1], joining)
    while view["status"] == "active":
        token = tokens[view["to_move"]]
        move = max(call(match, token)["legal_moves"], key=catch)
        view = call(f"{match}/moves", token, move)  # it names its turn, so it cannot count twice
    for seat in view["seats"]:
        print(f"{seat['username']}: {seat['total']} points, rank {seat['rank']}")
    return call(f"{match}/record", tokens[0])


if __name__ == "__main__":
    server = sys.argv[1] if len(sys.argv) > 1 else "http://127.0.0.1:8000"
    try:
        record = play(f"{server.rstrip('/')}/api/v1")
    except (Refused, ConnectionError, ValueError) as error:
        sys.exit(str(error))
    Path("kariba-record.json").write_text(json.dumps(record) + "\n")
    print("Saved kariba-record.json")

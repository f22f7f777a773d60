"""Calling a server's API, with each failure sorted by what can be done about it."""

import json
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from http import HTTPStatus

import httpx

from games.engine.payloads import Json

API = "/api/v1"
TIMEOUT = httpx.Timeout(45, connect=10)  # a stream that lives says so every 15 seconds
LONGEST_WAIT_SECONDS = 24 * 3600
PAGE_SIZE = 200


class CannotPlay(Exception):
    """Something that only the bot's owner can put right."""


class Refused(Exception):
    """The server said no, and the same request would fail again."""

    def __init__(self, status: int, code: str, detail: str) -> None:
        super().__init__(detail)
        self.status, self.code = status, code


class Unavailable(Exception):
    """The request may work later. `retry_after` is None if the server did not say when."""

    def __init__(self, why: str, retry_after: float | None = None) -> None:
        super().__init__(why)
        self.retry_after = retry_after


class Server:
    """One account on one server. Threads may share it. The token goes to no other address."""

    def __init__(self, url: str, token: str, transport: httpx.BaseTransport | None = None) -> None:
        self.url = _site(url)
        if not all("!" <= character <= "~" for character in token):
            raise CannotPlay("KARIBA_TOKEN has characters that no token has. Copy it again.")
        self._http = httpx.Client(
            base_url=self.url + API,
            headers={"Authorization": f"Bearer {token}", "User-Agent": "kariba-connect"},
            timeout=TIMEOUT,
            transport=transport,
        )
        self._quiet_until = 0.0
        self._lock = threading.Lock()

    def get(self, path: str, **query: str | int) -> Json:
        return self._call(self._http.build_request("GET", path, params=query))

    def post(self, path: str, body: Json | None = None) -> Json:
        return self._call(self._http.build_request("POST", path, json=body or {}))

    def matches(self, **query: str | int) -> Iterator[Json]:
        """Gives the rows of all pages of the account's matches."""
        while True:
            page = self.get("/matches", **query, limit=PAGE_SIZE)
            yield from page["results"]
            if not page["next"]:
                return
            query["cursor"] = httpx.URL(page["next"]).params["cursor"]

    @contextmanager
    def stream(self) -> Iterator[Iterator[Json]]:
        """Opens the account's stream, and gives its messages until it ends."""
        time.sleep(max(0, self._quiet_until - time.monotonic()))
        with self._reaching(), self._http.stream("GET", "/me/stream") as answer:
            if not answer.is_success:
                answer.read()
                raise self._failure(answer)
            lines = answer.iter_lines()
            yield (json.loads(line[5:]) for line in lines if line.startswith("data:"))

    def _call(self, request: httpx.Request) -> Json:
        while (wait := self._quiet_until - time.monotonic()) > 0:
            time.sleep(wait)
        with self._reaching():
            answer = self._http.send(request)
        if answer.is_success:
            if body := _body(answer):
                return body
            raise Unavailable(f"{self.url} does not answer as a Kariba server does.")
        failure = self._failure(answer)
        # Joining has a limit of its own, for up to an hour, and moves must go on meanwhile.
        if answer.status_code == HTTPStatus.TOO_MANY_REQUESTS and not _is_join(request):
            with self._lock:
                until = time.monotonic() + (_retry_after(answer) or 0)
                self._quiet_until = max(self._quiet_until, until)
        raise failure

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except (httpx.RequestError, json.JSONDecodeError, UnicodeError) as error:
            why = str(error) or type(error).__name__
            raise Unavailable(f"Cannot reach {self.url}: {why}") from None

    def _failure(self, answer: httpx.Response) -> Exception:
        status, problem = answer.status_code, _body(answer)
        code = str(problem.get("code", ""))
        detail = str(problem.get("detail") or f"{status} {answer.reason_phrase}")
        if answer.is_redirect:
            moved_to = answer.headers.get("Location", "").partition(API)[0]
            return Unavailable(
                f"{self.url} redirects to {moved_to}. Give the server's own address."
            )
        if status == HTTPStatus.UNAUTHORIZED and code:
            return CannotPlay(f"{self.url} does not accept KARIBA_TOKEN: {detail}")
        if code == "suspended":
            return CannotPlay(detail)
        if answer.is_server_error or status in (408, 429):
            return Unavailable(f"{self.url} cannot answer now: {detail}", _retry_after(answer))
        if not code:  # a proxy's own page
            return Unavailable(f"{self.url} does not answer as a Kariba server does: {detail}")
        return Refused(status, code, detail)


def _site(url: str) -> str:
    """Gives the site's address, from that or from its API's."""
    try:
        parsed = httpx.URL(url)
        is_web = parsed.scheme in ("http", "https") and parsed.host and (parsed.port or 0) < 2**16
    except (httpx.InvalidURL, UnicodeError):
        is_web = False
    if not is_web or parsed.userinfo or parsed.query or parsed.fragment:
        raise CannotPlay("URL must be a server's address, such as https://kariba.example.")
    return str(parsed).rstrip("/").removesuffix(API)


def _is_join(request: httpx.Request) -> bool:
    return request.url.path.endswith("/join")


def _body(answer: httpx.Response) -> Json:
    try:
        body = answer.json()
    except (ValueError, RecursionError):
        return {}
    return body if isinstance(body, dict) else {}


def _retry_after(answer: httpx.Response) -> float | None:
    """Reads the header, which holds seconds or, from some proxies, a date."""
    text = answer.headers.get("Retry-After", "")
    try:
        if text.isdecimal():
            return min(int(text), LONGEST_WAIT_SECONDS)
        seconds: float = (parsedate_to_datetime(text) - datetime.now(UTC)).total_seconds()
    except (ValueError, TypeError):
        return None
    return min(max(seconds, 0), LONGEST_WAIT_SECONDS)

"""Posting to an address that a user chose: guarded, brief, with no redirects and no proxies."""

import asyncio
import ssl
import time
from collections.abc import Mapping, Sequence
from functools import cache

import httpx
from django.utils.http import parse_http_date_safe
from django.utils.translation import gettext as _

from games.notifications.transports import addresses
from games.notifications.transports.base import GiveUp, TryLater

LIMIT_SECONDS: float = 10  # for everything, from the lookup to the answer's last header
CONNECT_SECONDS = 3  # for each address but the last
MAX_BODY_BYTES = 64 * 1024
MAX_WAIT_SECONDS = 3600


def post(address: str, body: bytes, headers: Mapping[str, str]) -> httpx.Response:
    """Posts `body`, and returns the status and headers. The answer's body is never read."""
    if len(body) > MAX_BODY_BYTES:
        raise GiveUp(_("The message is too large."))
    try:
        return _post(addresses.parse(address), body, headers)
    except addresses.BadAddress as error:
        raise GiveUp(str(error)) from None
    except (OSError, httpx.HTTPError) as error:
        raise TryLater(_reason(error)) from None


def refused(answer: httpx.Response) -> str:
    if 300 <= answer.status_code < 400:
        text = _("The address answered with status %(status)d. Redirects are not followed.")
    else:
        text = _("The address answered with status %(status)d.")
    return text % {"status": answer.status_code}


def retry_after(answer: httpx.Response) -> float:
    text = answer.headers.get("Retry-After", "").strip()
    if text.isascii() and text.isdecimal():
        return min(float(text), MAX_WAIT_SECONDS)
    moment = parse_http_date_safe(text) or 0
    return min(max(moment - time.time(), 0), MAX_WAIT_SECONDS)


@cache
def trusted() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def _post(url: httpx.URL, body: bytes, headers: Mapping[str, str]) -> httpx.Response:
    ends = time.monotonic() + LIMIT_SECONDS
    found = addresses.resolve(url, LIMIT_SECONDS)
    headers = {"User-Agent": "Kariba", **headers, "Host": url.netloc.decode()}
    # A socket's timeout starts again with each byte. Only a task can be stopped as a whole.
    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        exchange = _first_that_connects(url, found, body, headers)
        return runner.run(asyncio.wait_for(exchange, ends - time.monotonic()))


async def _first_that_connects(
    url: httpx.URL, found: Sequence[str], body: bytes, headers: Mapping[str, str]
) -> httpx.Response:
    def request(ip: str, timeout: float | None) -> httpx.Request:
        extras = {"sni_hostname": url.raw_host.decode(), "timeout": {"connect": timeout}}
        pinned = url.copy_with(host=ip)
        return httpx.Request("POST", pinned, content=body, headers=headers, extensions=extras)

    for ip in found[:-1]:
        try:
            return await _send(request(ip, CONNECT_SECONDS))
        except (httpx.ConnectError, httpx.ConnectTimeout):
            continue
    return await _send(request(found[-1], None))


async def _send(request: httpx.Request) -> httpx.Response:
    # A bare transport, since a client would add proxies, cookies and the URL to the log.
    async with httpx.AsyncHTTPTransport(verify=trusted()) as transport:
        answer = await transport.handle_async_request(request)
        await answer.aclose()
        return answer


def _reason(error: BaseException) -> str:
    """Says why a request failed, in our words: the other side's could hold anything."""
    if isinstance(error, TimeoutError | httpx.TimeoutException):
        return _("No answer came in time.")
    if _is_about_tls(error):
        return _("No secure connection could be made. Check the certificate.")
    if isinstance(error, httpx.ConnectError):
        return _("No connection could be made.")
    if isinstance(error, httpx.HTTPError):
        return _("The answer was cut off, too large, or not HTTP.")
    return _("The host's name could not be found.")


def _is_about_tls(error: BaseException | None) -> bool:
    while error and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    return error is not None

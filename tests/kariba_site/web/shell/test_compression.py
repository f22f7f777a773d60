import gzip

import pytest
from django.http import HttpResponse, StreamingHttpResponse
from django.test import RequestFactory

from kariba_site.web.shell.compression import compress

TEXT = b"Three of a kind chase away the nearest weaker animals. " * 40
GZIP = {"Accept-Encoding": "gzip, deflate, br"}


def answer(response, headers=GZIP, path="/rules", method="GET"):
    return compress(lambda _: response)(RequestFactory().generic(method, path, headers=headers))


@pytest.mark.parametrize(
    ("accepted", "encoding"),
    [
        ("gzip", "gzip"),
        ("br, gzip;q=0.5", "gzip"),
        ("", None),
        ("br", None),
        ("gzip;q=0, br", None),
    ],
)
def test_an_answer_is_compressed_for_a_client_that_asks(accepted, encoding):
    sent = answer(HttpResponse(TEXT), {"Accept-Encoding": accepted})
    assert (sent.get("Content-Encoding"), sent["Vary"]) == (encoding, "Accept-Encoding")
    assert (gzip.decompress(sent.content) if encoding else sent.content) == TEXT


def test_a_small_answer_goes_as_it_is():
    assert answer(HttpResponse(TEXT[:1000])).content == TEXT[:1000]


def test_a_stream_is_neither_read_nor_compressed():
    parts = iter([TEXT, TEXT])
    assert "Content-Encoding" not in answer(StreamingHttpResponse(parts))
    assert len(list(parts)) == 2


def test_a_length_does_not_follow_from_the_content_alone(monkeypatch):
    paddings = iter([3, 70])
    monkeypatch.setattr("secrets.randbelow", lambda _: next(paddings))
    assert len({len(answer(HttpResponse(TEXT)).content) for _ in range(2)}) == 2


@pytest.mark.parametrize(
    ("site", "method", "path", "encoding"),
    [
        ("cross-site", "GET", "/matches/1?guess", None),
        ("same-site", "GET", "/matches/1?guess", None),
        ("cross-site", "POST", "/matches/1", None),
        ("cross-site", "GET", "/matches/1", "gzip"),  # a link in a mail
        ("same-origin", "GET", "/matches/1/board?since=3", "gzip"),
        ("cross-site", "GET", "/api/v1/matches?limit=5", "gzip"),
    ],
)
def test_a_page_that_may_repeat_another_sites_words_is_not_compressed(site, method, path, encoding):
    sent = answer(HttpResponse(TEXT), GZIP | {"Sec-Fetch-Site": site}, path, method)
    assert sent.get("Content-Encoding") == encoding

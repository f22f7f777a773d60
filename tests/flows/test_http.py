"""The path from a socket to a WSGI application, byte by byte."""

import json
import socket
import threading

import pytest

from kariba_site.server import bridge, protocol, web
from tests.support.server import wait_for

POST = b"POST / HTTP/1.1\r\nHost: here\r\nConnection: close\r\n"
started, freed = [], threading.Event()


def echo(environ, start_response):
    started.append(environ["PATH_INFO"])
    if environ["PATH_INFO"] == "/held":
        freed.wait(60)
    seen = {key: value for key, value in environ.items() if key.isupper()}
    body = json.dumps(seen | {"body": environ["wsgi.input"].read().decode()}).encode()
    start_response("200 OK", [("Content-Type", "application/json")])
    return [body]


@pytest.fixture(scope="module")
def application():
    return bridge.Bridge(echo, threads=1, max_body=10)


@pytest.fixture(scope="module")
def address(application):
    server = web.server_for(application)
    with web.listen("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        yield listener.getsockname()
        server.should_exit = True
        thread.join()


def exchange(address, request):
    """All that the server says until it closes the connection."""
    with socket.create_connection(address, timeout=30) as connection:
        connection.sendall(request)
        return connection.makefile("rb").read()


def refused(address, request):
    head, _, body = exchange(address, request).partition(b"\r\n\r\n")
    assert b"content-type: application/problem+json" in head
    return int(head.split()[1]), json.loads(body)["code"]


def seen(address, request):
    return json.loads(exchange(address, request).rpartition(b"\r\n\r\n")[2])


def test_headers_with_underscores_are_dropped_and_repeated_ones_joined(address):
    headers = b"X_Real_Ip: 1\r\nCookie: a=1\r\nCookie: b=2\r\nAccept: x\r\nAccept: y\r\n\r\n"
    environ = seen(address, POST + headers)
    assert "HTTP_X_REAL_IP" not in environ
    assert (environ["HTTP_COOKIE"], environ["HTTP_ACCEPT"]) == ("a=1; b=2", "x, y")


def test_a_path_arrives_as_wsgi_spells_it(address):
    environ = seen(address, b"GET /%D0%B1?q=%20 HTTP/1.0\r\n\r\n")
    assert environ["PATH_INFO"].encode("latin-1").decode() == "/б"
    assert environ["QUERY_STRING"] == "q=%20"


def test_a_trailer_is_not_taken_for_a_header(address):
    chunked = b"Transfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n0\r\nAuthorization: late\r\n\r\n"
    environ = seen(address, POST + chunked)
    assert (environ["body"], environ["CONTENT_LENGTH"]) == ("hi", "2")
    assert "HTTP_AUTHORIZATION" not in environ


def test_a_client_that_offers_http2_keeps_its_body(address):
    offer = b"Connection: Upgrade\r\nUpgrade: h2c\r\nContent-Length: 2\r\n\r\nhi"
    assert seen(address, POST + offer)["body"] == "hi"


def test_an_endless_body_is_cut_one_byte_past_the_limit(address, monkeypatch):
    monkeypatch.setattr(bridge, "LINGER_SECONDS", 0.05)
    endless = b"POST / HTTP/1.1\r\nContent-Length: 999999999\r\n\r\n" + b"x" * 50
    environ = seen(address, endless)
    assert (environ["body"], environ["CONTENT_LENGTH"]) == ("x" * 11, "11")


def test_a_stalled_body_holds_no_thread(address):
    with socket.create_connection(address, timeout=30) as stalled:
        stalled.sendall(POST + b"Content-Length: 5\r\n\r\nhi")
        assert seen(address, POST + b"\r\n")["body"] == ""
        stalled.sendall(b" ho")
        assert b'"body": "hi ho"' in stalled.makefile("rb").read()


def test_a_stalled_body_times_out(address, monkeypatch):
    monkeypatch.setattr(bridge, "BODY_SECONDS", 0.05)
    assert refused(address, POST + b"Content-Length: 5\r\n\r\nhi") == (408, "too_slow")


@pytest.mark.parametrize("sent", [b"", POST], ids=["nothing", "half a head"])
def test_a_stalled_head_times_out(address, monkeypatch, sent):
    monkeypatch.setattr(protocol, "HEAD_SECONDS", 0.05)
    assert exchange(address, sent) == b""


def test_an_oversized_head_is_refused(address):
    head = (POST + b"Cookie: ").ljust(protocol.MAX_HEAD_BYTES, b"x")
    assert refused(address, head) == (431, "head_too_large")


def test_what_is_not_http_is_refused(address):
    assert exchange(address, b"hello\r\n\r\n").startswith(b"HTTP/1.1 400")


def test_a_request_whose_client_has_left_is_not_started(address, application, caplog, settings):
    settings.RATE_LIMITS = False  # so that the second waits for the thread, and not in a lane
    with socket.create_connection(address, timeout=30) as holder:
        holder.sendall(b"GET /held HTTP/1.0\r\n\r\n")
        wait_for(lambda: "/held" in started)
        with socket.create_connection(address, timeout=30) as leaver:
            leaver.sendall(b"GET /left HTTP/1.1\r\n\r\n")
            wait_for(application.lanes.ready.qsize)
            leaver.shutdown(socket.SHUT_WR)
            assert leaver.recv(1) == b""
        freed.set()
    assert seen(address, POST + b"\r\n")["body"] == ""
    assert "/left" not in started
    assert not caplog.records

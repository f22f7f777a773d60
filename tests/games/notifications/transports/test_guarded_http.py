import ssl
import time
from datetime import UTC, datetime, timedelta

import httpx
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from games.notifications.transports import guarded_http
from games.notifications.transports.base import GiveUp, TryLater


def post(url):
    return guarded_http.post(url, b"{}", {}).status_code


@pytest.fixture
def tls(tmp_path, monkeypatch):
    """A server's context with a trusted certificate for hooks.test."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name, day = x509.Name.from_rfc4514_string("CN=hooks.test"), timedelta(days=1)
    draft = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    names = x509.SubjectAlternativeName([x509.DNSName("hooks.test")])
    certificate = draft.add_extension(names, critical=False).sign(key, hashes.SHA256())
    pem, file = serialization.Encoding.PEM, tmp_path / "hooks.pem"
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    file.write_bytes(certificate.public_bytes(pem) + secret)
    monkeypatch.setattr(guarded_http, "trusted", lambda: ssl.create_default_context(cafile=file))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(file)
    return context


@pytest.mark.usefixtures("loopback_is_public")
def test_the_checked_address_is_the_one_connected_to_and_it_is_checked_each_time(
    network, receive, tls
):
    receiver, answers = receive(tls=tls), iter([["127.0.0.1"], ["127.0.0.2"]])
    network.names["hooks.test"] = lambda: next(answers)
    url = f"https://hooks.test:{receiver.port}/in?key=1"
    assert post(url) == 200
    with pytest.raises(GiveUp, match="not on the public internet"):
        post(url)
    assert network.tried == [("127.0.0.1", receiver.port)]
    [request] = receiver.requests
    assert (request.path, request.headers["host"]) == ("/in?key=1", f"hooks.test:{receiver.port}")


@pytest.mark.usefixtures("loopback_is_public")
def test_a_certificate_for_another_name_is_refused(network, receive, tls):
    receiver, network.names["other.test"] = receive(tls=tls), ["127.0.0.1"]
    with pytest.raises(TryLater, match="certificate"):
        post(f"https://other.test:{receiver.port}/")
    assert receiver.requests == []


@pytest.mark.parametrize("start", ["http://127.0.0.1", "https://127.0.0.1", "https://hooks.test"])
def test_a_stored_private_address_is_refused_once_the_guard_is_on(network, receive, start):
    network.names["hooks.test"] = ["127.0.0.1"]
    with pytest.raises(GiveUp):
        post(f"{start}:{receive().port}/")
    assert network.tried == []


@pytest.mark.usefixtures("private_allowed")
class TestAnExchange:
    def test_a_hosts_next_address_is_tried(self, network, receive):
        network.names["hooks.test"] = ["::1", "127.0.0.1"]
        assert post(f"http://hooks.test:{receive().port}/") == 200

    def test_no_redirect_is_followed_and_no_proxy_used(self, receive, monkeypatch):
        other = receive()
        for name in ("http_proxy", "all_proxy"):
            monkeypatch.setenv(name, other.url)
        monkeypatch.setenv("no_proxy", "")
        assert post(receive((307, {"Location": other.url})).url) == 307
        assert other.requests == []

    def test_an_answer_that_drips_for_ever_is_cut_off(self, receive, monkeypatch):
        def drip(handler):
            handler.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
            for _ in range(1000):
                handler.wfile.write(b"a")
                time.sleep(0.02)

        monkeypatch.setattr(guarded_http, "LIMIT_SECONDS", 0.3)
        with pytest.raises(TryLater, match="in time"):
            post(receive(drip).url)

    def test_the_answers_body_is_not_read(self, receive):
        assert post(receive((200, {"Content-Length": str(10**12)})).url) == 200

    @pytest.mark.parametrize(
        "raw",
        [b"", b"220 secret banner\r\n\r\n", b"HTTP/1.1 200 OK\r\nX: " + b"a" * 10**6 + b"\r\n\r\n"],
        ids=["nothing", "not HTTP", "huge header"],
    )
    def test_a_broken_answer_is_described_and_not_quoted(self, receive, raw):
        with pytest.raises(TryLater, match=r"^The answer was cut off, too large, or not HTTP\.$"):
            post(receive(lambda handler: handler.wfile.write(raw)).url)

    @pytest.mark.parametrize(
        ("url", "cause"), [("http://gone.test/", "name"), ("http://127.0.0.1:9/", "No connection")]
    )
    def test_an_unreachable_host_is_tried_later(self, url, cause):
        with pytest.raises(TryLater, match=cause):
            post(url)

    def test_an_oversized_message_is_not_sent(self, receive):
        with pytest.raises(GiveUp, match="too large"):
            guarded_http.post(receive().url, bytes(guarded_http.MAX_BODY_BYTES + 1), {})


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        *[("120", 120), ("Thu, 07 Jan 2027 12:01:00 GMT", 60), ("-5", 0), ("nan", 0), ("", 0)],
        *[("Thu, 07 Jan 2027 11:00:00 GMT", 0), pytest.param("9" * 5000, 3600, id="huge")],
    ],
)
def test_retry_after_is_read_within_bounds(time_machine, text, seconds):
    time_machine.move_to(datetime(2027, 1, 7, 12, tzinfo=UTC), tick=False)
    assert guarded_http.retry_after(httpx.Response(429, headers={"Retry-After": text})) == seconds

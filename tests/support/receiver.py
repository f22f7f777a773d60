"""The other end of a webhook or a push: a real HTTP server on loopback."""

import base64
import json
import os
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import http_ece
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from standardwebhooks import Webhook


@dataclass
class Received:
    path: str
    headers: dict[str, str]  # names in lower case
    body: bytes

    def json(self):
        return json.loads(self.body)

    def verified(self, secret):
        """The JSON body, if its signature holds."""
        return Webhook(secret).verify(self.body, self.headers)


class Receiver:
    """Use it in `with`. It gives each of `answers` once, and then 200.

    An answer is a status, a status with headers, or a function that is given the handler.
    """

    def __init__(self, *answers, tls=None):
        self.answers, self.requests = list(answers), []
        self.arrived = threading.Condition()
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self.server.receiver, self.port = self, self.server.server_port
        if tls:
            self.server.socket = tls.wrap_socket(self.server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.server.shutdown()
        self.server.server_close()

    def take(self, request):
        with self.arrived:
            self.requests.append(request)
            self.arrived.notify_all()
            return self.answers.pop(0) if self.answers else 200

    def wait_for(self, count=1, seconds=20):
        """All the requests so far, once there are at least `count`."""
        with self.arrived:
            enough = self.arrived.wait_for(lambda: len(self.requests) >= count, seconds)
            assert enough, f"{len(self.requests)} of {count} requests came"
            return list(self.requests)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        answer = self.server.receiver.take(Received(self.path, headers, body))
        try:
            if callable(answer):
                answer(self)
            else:
                self.answer(*(answer if isinstance(answer, tuple) else (answer, {})))
        except OSError:
            self.close_connection = True  # the sender has gone

    def do_GET(self):
        self.do_POST()

    def answer(self, status, headers):
        self.send_response(status)
        for name, value in {"Content-Length": "0", **headers}.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass


class Subscriber:
    """A browser's side of Web Push."""

    def __init__(self, endpoint):
        self.key, self.auth = ec.generate_private_key(ec.SECP256R1()), os.urandom(16)
        point = self.key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
        keys = {"p256dh": _text(point), "auth": _text(self.auth)}
        self.subscription = {"endpoint": endpoint, "expirationTime": None, "keys": keys}

    def read(self, request):
        plain = http_ece.decrypt(request.body, private_key=self.key, auth_secret=self.auth)
        return json.loads(plain)


def _text(raw):
    return base64.urlsafe_b64encode(raw).decode().rstrip("=")

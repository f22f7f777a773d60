"""A real SMTP server on loopback. Use the `smtp` fixture, or `MailServer` in a `with`."""

import asyncio
import email
import email.policy
import re
import socket

import pytest
from aiosmtpd.controller import Controller

from tests.support.server import wait_for


class MailServer:
    """`mails` holds what arrived. Put replies such as "451 Busy" in `refusals` to fail the next.

    While `hangs`, it takes a mail's text and never answers.
    """

    def __init__(self, **options):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"smtp://127.0.0.1:{self.port}"
        self.mails, self.refusals, self.hangs = [], [], False
        self.controller = Controller(self, hostname="127.0.0.1", port=self.port, **options)

    def __enter__(self):
        self.controller.start()
        return self

    def __exit__(self, *error):
        self.controller.stop()

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        if self.hangs:
            await asyncio.Event().wait()
        if self.refusals:
            return self.refusals.pop(0)
        mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
        mail.recipients, mail.greeting = envelope.rcpt_tos, session.host_name
        self.mails.append(mail)
        return "250 OK"

    def to(self, address, subject=""):
        return [m for m in self.mails if address in m.recipients and subject in m["Subject"]]

    def wait_for(self, address, subject=""):
        """The latest mail to `address` that has `subject` in its subject."""
        return wait_for(lambda: self.to(address, subject))[-1]


def text_of(mail, kind="plain"):
    return mail.get_body([kind]).get_content()


def link_in(mail):
    return re.search(r"https?://\S+", text_of(mail))[0]


def key_in(mail):
    """What `POST /auth/verify-email` takes."""
    return link_in(mail).rpartition("/")[2]


@pytest.fixture
def smtp(settings):
    """A server that this process sends its mail to."""
    with MailServer() as server:
        settings.EMAIL_BACKEND = "accounts.lib.smtp.Backend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", server.port
        yield server

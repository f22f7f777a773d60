import pytest
from django.core.exceptions import ImproperlyConfigured

from kariba_site.config.environment import Environment
from kariba_site.config.mail import mail_server, sender


@pytest.mark.parametrize(
    ("url", "server"),
    [
        ("", ("", 0, "", "", False, False)),
        ("smtp://127.0.0.1:2525", ("127.0.0.1", 2525, "", "", False, False)),
        ("smtp+tls://a%40b:p%2F@mx.example", ("mx.example", 587, "a@b", "p/", True, False)),
        ("smtp://a:p@mx.example:587", ("mx.example", 587, "a", "p", True, False)),
        ("smtps://a:p@mx.example", ("mx.example", 465, "a", "p", False, True)),
    ],
)
def test_the_url_gives_the_server_and_a_password_gets_tls(url, server):
    assert mail_server(Environment({"EMAIL_URL": url}), "EMAIL_URL") == server


@pytest.mark.parametrize("url", ["mx.example", "smtp://", "smtp://mx:port", "smtp://mx?tls=1"])
def test_a_bad_url_names_its_setting(url):
    with pytest.raises(ImproperlyConfigured, match="EMAIL_URL"):
        mail_server(Environment({"EMAIL_URL": url}), "EMAIL_URL")


@pytest.mark.parametrize("text", ["Kariba", "a@b.example, c@d.example", "a@b.example\nBcc: x"])
def test_a_bad_sender_names_its_setting(text):
    with pytest.raises(ImproperlyConfigured, match="FROM"):
        sender(Environment({"FROM": text}), "FROM", "")


@pytest.mark.parametrize(
    ("text", "base_url", "expected"),
    [
        ("", "https://club.example", "Kariba <kariba@club.example>"),
        ("", "http://127.0.0.1:8000", "Kariba <kariba@localhost>"),
        ("Club <play@club.example>", "", "Club <play@club.example>"),
    ],
)
def test_the_sender_follows_the_public_address_unless_set(text, base_url, expected):
    assert sender(Environment({"FROM": text}), "FROM", base_url) == expected

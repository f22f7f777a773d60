"""The pages behind the links in mail speak the account's language, in any browser."""

from urllib.parse import urlsplit

import pytest

from accounts.emails import links
from accounts.models import User


@pytest.fixture
def user(ana):
    User.objects.update(email="ana@mail.example", email_verified=True, language="bg")
    return User.objects.get()


@pytest.mark.parametrize("link", [links.to_verify, links.to_reset, links.to_unsubscribe])
@pytest.mark.parametrize("days", [0, 30])
def test_a_link_speaks_its_accounts_language_even_when_lapsed(clock, client, user, link, days):
    path = urlsplit(link(user)).path
    clock.skip(days=days)
    for answer in (client.get(path), client.post(path, {"password": "123"})):
        assert '<html lang="bg">' in answer.text
        assert "too short" not in answer.text


def test_the_switch_at_its_foot_still_works(client, user):
    choice = {"language": "en", "next": urlsplit(links.to_verify(user)).path}
    assert '<html lang="en">' in client.post("/language", choice, follow=True).text

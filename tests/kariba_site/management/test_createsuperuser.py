import io
import os

import pytest
from django.core.management import CommandError, call_command

from accounts.models import Letter, User
from kariba_site.settings import env

pytestmark = pytest.mark.django_db
PASSWORD = "a long walk to the $waterhole"


def create(*arguments, **options):
    call_command("createsuperuser", *arguments, verbosity=0, **options)
    return User.objects.get(is_superuser=True)


def test_it_takes_an_address_and_asks_its_owner_to_confirm_it():
    user = create("--noinput", "--username", "Ana", "--email", "ana@example.org")
    assert (user.email, user.email_verified) == ("ana@example.org", False)
    assert Letter.objects.count() == 1


@pytest.mark.parametrize("arguments", [[], ["--email", ""]])
def test_it_needs_no_address(arguments):
    assert create("--noinput", "--username", "ana", *arguments).email == ""
    assert not Letter.objects.exists()


def test_a_bad_address_makes_no_user():
    with pytest.raises(CommandError, match="--email: Enter a valid email address"):
        create("--noinput", "--username", "ana", "--email", "ana")
    assert not User.objects.exists()


@pytest.mark.parametrize("arguments", [[], ["--email", "ana@example.org"]])
def test_without_a_terminal_it_fails_and_names_the_other_way(arguments):
    with pytest.raises(CommandError, match=r"no terminal.*--noinput"):
        create(*arguments, stdin=io.StringIO())


def test_the_address_goes_to_the_name_that_was_typed_last(monkeypatch, ana):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    names = iter(["ana", "bobo"])
    monkeypatch.setattr("builtins.input", lambda _prompt: next(names))
    monkeypatch.setattr("getpass.getpass", lambda *_: PASSWORD)
    user = create("--email", "bobo@example.org", stdin=Terminal(), stderr=io.StringIO())
    assert (user.username, user.email) == ("bobo", "bobo@example.org")


def test_djangos_variables_work_from_the_dotenv_file_too(monkeypatch):
    values = {"USERNAME": "ana", "EMAIL": "ana@example.org", "PASSWORD": PASSWORD}
    monkeypatch.setattr(os, "environ", {})
    monkeypatch.setattr(env, "values", {f"DJANGO_SUPERUSER_{k}": v for k, v in values.items()})
    user = create("--noinput")
    assert (user.username, user.email) == ("ana", "ana@example.org")
    assert user.check_password(PASSWORD)

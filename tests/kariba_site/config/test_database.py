import pytest
from django.core.exceptions import ImproperlyConfigured

from kariba_site.config.database import from_url


def read(url):
    return from_url("DATABASE_URL", url, "default.sqlite3", pooler=False)


@pytest.mark.parametrize(
    ("hosts", "names", "ports"),
    [
        ("one:5433", "one", 5433),
        ("[::1]", "::1", ""),
        ("one,two", "one,two", ","),
        ("one:5433,two:5434", "one,two", "5433,5434"),
        ("one,two:5434", "one,two", ",5434"),
        ("[::1]:5433,[::2],%2Frun%2Fpg", "::1,::2,/run/pg", "5433,,"),
    ],
)
def test_each_host_keeps_its_own_port(hosts, names, ports):
    config = read(f"postgresql://ana:p%2F$s@s@{hosts}/kariba?sslmode=require&connect_timeout=9")
    assert (config["HOST"], config["PORT"]) == (names, ports)
    assert (config["USER"], config["PASSWORD"], config["NAME"]) == ("ana", "p/$s@s", "kariba")
    assert (config["OPTIONS"]["sslmode"], config["OPTIONS"]["connect_timeout"]) == ("require", 9)


def test_a_socket_and_a_user_may_be_given_as_options():
    options = read("postgres:///kariba?host=/run/postgresql&user=ana@club")["OPTIONS"]
    assert (options["host"], options["user"]) == ("/run/postgresql", "ana@club")


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        *((f"postgres://ana:hunter2{sign}x@host/kariba", "/ as %2F") for sign in "/?#["),
        ("postgres://ana:123/hunter2@host/kariba", "/ as %2F"),
        ("postgres://ana:hunter2@one:x,two/kariba", "each host"),
        ("postgres://ana:hunter2@one:65536/kariba", "each host"),
        ("postgres://ana:hunter2@one,two", "name of a database"),
        ("mysql://ana:hunter2@host/kariba", "starts with"),
    ],
)
def test_a_bad_url_is_refused_with_its_true_cause_and_no_password(url, cause):
    with pytest.raises(ImproperlyConfigured, match=f"^DATABASE_URL.*{cause}") as caught:
        read(url)
    assert "hunter2" not in str(caught.value)

import ssl
from pathlib import Path

import pytest
from django.core.exceptions import ImproperlyConfigured
from kombu import Connection

from kariba_site.config.environment import Environment, read_dotenv
from kariba_site.config.mail import mail_server

PASSWORDS = [
    *("pa$word", "$x", "a$$b", "a/b", "123/b", "/", "a#b", "a?b", "a@b", "p@ss/word", "a:b"),
    *("a;b", "[a]", "a+b=", "100%", "a b", "a\\b", "a,b", "парола"),
]


def redis(url):
    """What Celery makes of it."""
    return Connection(Environment({"REDIS_URL": url}).redis("REDIS_URL"))


@pytest.mark.parametrize(
    ("written", "meant"), [*zip(PASSWORDS, PASSWORDS, strict=True), ("a%2Fb%2541", "a/b%41")]
)
def test_a_pasted_password_reaches_each_service_whole(tmp_path, written, meant):
    (tmp_path / ".env").write_text(
        f"EMAIL_URL=smtp+tls://ana@example.org:{written}@mx.example:2525\n"
        f"DATABASE_URL=postgres://ana:{written}@db.example/kariba?application_name=a@b\n"
        f"REDIS_URL=redis://:{written}@redis.example/1\n"
    )
    env = Environment(read_dotenv(tmp_path / ".env"))
    assert mail_server(env, "EMAIL_URL")[:4] == ("mx.example", 2525, "ana@example.org", meant)
    database = env.database("DATABASE_URL", Path())
    assert (database["PASSWORD"], database["HOST"]) == (meant, "db.example")
    broker = Connection(env.redis("REDIS_URL"))
    assert (broker.password, broker.hostname, broker.virtual_host) == (meant, "redis.example", "1")


@pytest.mark.parametrize(
    ("url", "name"),
    [("sqlite:////home/a:b@c/games", "/home/a:b@c/games"), ("postgres://a:b@host/c@d", "c@d")],
)
def test_an_at_sign_in_the_name_of_a_database_is_no_password(url, name):
    assert Environment({"URL": url}).database("URL", Path())["NAME"] == name


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("smtp://ana:hunter2%ab@host", "write a % .* as %25"),
        ("smtp://ana:hunter2@host:port", "host and port"),
        ("smtp://ana:hunter2?a=b@host", "percent-encode"),
        ("imap://ana:hunter2@host", "starts with smtp://"),
    ],
)
def test_a_url_that_cannot_work_is_refused_with_its_cause(url, cause):
    with pytest.raises(ImproperlyConfigured, match=f"^EMAIL_URL.*{cause}") as caught:
        mail_server(Environment({"EMAIL_URL": url}), "EMAIL_URL")
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    ("options", "check"),
    [
        ("", ssl.CERT_REQUIRED),
        ("?ssl_cert_reqs=", ssl.CERT_REQUIRED),
        ("?ssl_cert_reqs=CERT_REQUIRED", ssl.CERT_REQUIRED),
        ("?ssl_cert_reqs=Required", ssl.CERT_REQUIRED),
        ("?ssl_ca_certs=/etc/ssl_cert_reqs.pem", ssl.CERT_REQUIRED),
        ("?ssl_cert_reqs=CERT_NONE", ssl.CERT_NONE),
    ],
)
def test_redis_checks_the_certificate_unless_told_not_to(options, check):
    assert redis(f"rediss://host/0{options}").ssl["ssl_cert_reqs"] == check


@pytest.mark.parametrize(
    ("options", "cause"),
    [("ssl_cert_reqs=requierd", "ssl_cert_reqs must be one of"), ("db=1", "the option db")],
)
def test_a_redis_option_that_celery_would_misread_is_refused(options, cause):
    with pytest.raises(ImproperlyConfigured, match=cause):
        redis(f"rediss://host/0?{options}")

"""What a new host gets wrong first is answered with its cause, and never with a traceback."""

import uuid

import psycopg
import pytest

from tests.support.server import Server
from tests.support.services import free_port


def refusal(site, *arguments):
    done = site.command(*arguments)
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    return done.stdout + done.stderr


def beside(url, name):
    return f"{url.rpartition('/')[0]}/{name}"


@pytest.mark.parametrize(
    "command", ["doctor", "invite", "createsuperuser --noinput --username ana"]
)
def test_in_the_wrong_folder_that_is_named_before_migrating_is(tmp_path, command):
    site = Server(tmp_path)
    said = refusal(site, *command.split())
    assert f"The database is empty: {site.data_dir}" in said
    assert said.index("the folder with its .env") < said.index("`kariba migrate`")


def test_djangos_own_commands_explain_a_database_that_is_down(tmp_path):
    site = Server(tmp_path, {"DATABASE_URL": f"postgres://kariba@127.0.0.1:{free_port()}/kariba"})
    for command in (["migrate"], ["changepassword", "ana"]):
        assert "Cannot use the database: connection failed" in refusal(site, *command)
    assert "Traceback" in site.command("migrate", "--traceback").stderr


def test_a_database_that_was_never_created(tmp_path, postgres_url):
    site = Server(tmp_path, {"DATABASE_URL": beside(postgres_url, "missing")})
    assert "Create it, or correct its name" in refusal(site, "doctor")


def test_a_user_who_does_not_own_the_database_is_told_what_works(tmp_path, postgres_url):
    user, name = f"guest_{uuid.uuid4().hex}", postgres_url.rpartition("/")[2]
    site = Server(tmp_path, {"DATABASE_URL": postgres_url.replace("//kariba@", f"//{user}@")})
    with psycopg.connect(postgres_url, autocommit=True) as database:
        database.execute(f"CREATE ROLE {user} LOGIN; GRANT ALL ON DATABASE {name} TO {user}")
        for command in ("doctor", "migrate", "serve --port 0"):
            assert "ALTER DATABASE name OWNER TO user" in refusal(site, *command.split())
        database.execute(f"ALTER DATABASE {name} OWNER TO {user}")
    assert site.command("migrate").returncode == 0
    assert "It has 0 accounts and 0 matches" in site.command("doctor").stdout


def test_a_database_that_is_not_in_utf8(tmp_path, postgres_url):
    name = f"ascii_{uuid.uuid4().hex}"
    with psycopg.connect(postgres_url, autocommit=True) as database:
        database.execute(f"CREATE DATABASE {name} ENCODING 'SQL_ASCII' TEMPLATE template0")
    site = Server(tmp_path, {"DATABASE_URL": beside(postgres_url, name)})
    assert "Its encoding is SQL_ASCII" in refusal(site, "doctor")


def test_tls_to_a_redis_that_has_none(tmp_path, own_redis):
    site = Server(tmp_path, {"REDIS_URL": own_redis.url.replace("redis:", "rediss:")})
    (broker,) = (line for line in refusal(site, "doctor").splitlines() if " broker " in line)
    assert "TLS" in broker

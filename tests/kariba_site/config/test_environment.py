import os
import runpy

import pytest
from django.core.exceptions import ImproperlyConfigured

from kariba_site.config.environment import Environment, read_dotenv
from tests.support.server import OUR_SETTINGS, ROOT

CLEAN = "KARIBA_MIN_TURN_SECONDS=5\nKARIBA_DATA_DIR=моите игри\n"


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Runs the real settings in an empty folder, with only the given environment."""
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith(OUR_SETTINGS)]:
        monkeypatch.delenv(name)

    def run(**values):
        for name, value in {"KARIBA_DATA_DIR": "data", **values}.items():
            monkeypatch.setenv(name, value)
        return runpy.run_path(ROOT / "kariba_site/settings.py")

    return run


def test_the_defaults_are_safe_and_the_key_is_kept(load, tmp_path):
    settings = load()
    assert settings["DEBUG"] is False
    assert len(settings["SECRET_KEY"]) >= 50
    assert load()["SECRET_KEY"] == settings["SECRET_KEY"]
    assert load(KARIBA_DATA_DIR="other")["SECRET_KEY"] != settings["SECRET_KEY"]
    assert (tmp_path / "data").stat().st_mode & 0o777 == 0o700
    assert (tmp_path / "data/secret-key").stat().st_mode & 0o777 == 0o600


def test_an_emptied_key_file_stops_the_start(load, tmp_path):
    load()
    (tmp_path / "data/secret-key").write_text("\n")
    with pytest.raises(ImproperlyConfigured, match="secret-key is empty"):
        load()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("KARIBA_MIN_TURN_SECONDS", text) for text in ("soon", "0", "-1", "1.5", "²")],
        ("KARIBA_WEB_PROCESSES", "1000"),
        ("KARIBA_SECRET_KEY", "hunter2"),
        ("KARIBA_BASE_URL", "kariba.example"),
        ("KARIBA_BASE_URL", "https://kariba.example/play"),
        ("KARIBA_BASE_URL", "https://kariba.example:port"),
        ("KARIBA_TERMS_URL", "https://"),
        ("KARIBA_DATA_DIR", "/dev/null/data"),
        ("KARIBA_DATA_DIR", "~no-such-user/data"),
        ("DATABASE_URL", "mysql://ana:hunter2@localhost/kariba"),
        ("DATABASE_URL", "postgres://ana:hunter2@localhost"),
        ("DATABASE_URL", "postgres://ana:hunter2%ab@localhost/kariba"),
        ("DATABASE_URL", "sqlite://"),
    ],
)
def test_a_bad_setting_names_itself_and_no_secret(load, name, value):
    with pytest.raises(ImproperlyConfigured, match=f"^{name}") as caught:
        load(**{name: value})
    assert "hunter2" not in str(caught.value)


def test_the_environment_wins_over_the_file(load, tmp_path):
    (tmp_path / ".env").write_text(CLEAN)
    assert load()["MIN_TURN_SECONDS"] == 5
    assert load(KARIBA_MIN_TURN_SECONDS="7")["MIN_TURN_SECONDS"] == 7


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        "KARIBA_MIN_TURN_SECONDS=\"5\"\r\nKARIBA_DATA_DIR='моите игри'",
        "  KARIBA_MIN_TURN_SECONDS = 5 \t\n\n\tKARIBA_DATA_DIR=\u00a0моите игри  \n",
        '# Бързо\nexport KARIBA_MIN_TURN_SECONDS=5 # quick\nKARIBA_DATA_DIR = "моите игри" \n',
    ],
)
def test_a_file_as_people_save_it_reads_as_a_clean_one(tmp_path, text, encoding):
    (tmp_path / ".env").write_bytes(text.encode(encoding))
    expected = {"KARIBA_MIN_TURN_SECONDS": "5", "KARIBA_DATA_DIR": "моите игри"}
    assert read_dotenv(tmp_path / ".env") == expected


def test_a_comment_is_not_a_value(tmp_path):
    (tmp_path / ".env").write_text("DATABASE_URL= # later\nKARIBA_SECRET_KEY=#a$b#c\n")
    env = Environment(read_dotenv(tmp_path / ".env"))
    assert (env.text("DATABASE_URL"), env.text("KARIBA_SECRET_KEY")) == ("", "#a$b#c")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"A=1\n\n\nB\n", "line 4"),
        (b'A=1\r\nB="open\r\n', "line 2"),
        (b"A=caf\xe9\n", "cannot be read"),
        (b"A=1\n" + "B=2\n".encode("utf-16-le"), "mixes encodings"),
    ],
)
def test_a_broken_file_says_what_is_wrong(tmp_path, data, message):
    (tmp_path / ".env").write_bytes(data)
    with pytest.raises(ImproperlyConfigured, match=message):
        read_dotenv(tmp_path / ".env")


@pytest.mark.parametrize("url", ["redis://", "redis://host/name", "amqp://host", "host:6379"])
def test_a_bad_redis_url_names_its_setting(url):
    with pytest.raises(ImproperlyConfigured, match="REDIS_URL"):
        Environment({"REDIS_URL": url}).redis("REDIS_URL")


def test_redis_over_tls_checks_the_certificate():
    url = Environment({"REDIS_URL": "rediss://host/1"}).redis("REDIS_URL")
    assert url == "rediss://host/1?ssl_cert_reqs=required"

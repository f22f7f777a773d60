"""`doctor` against services that answer, but would not serve."""

import shutil
import subprocess
import venv

import psycopg
import pytest
import redis
from aiosmtpd.smtp import AuthResult

from tests.support import installed
from tests.support.programs import need
from tests.support.server import Server
from tests.support.services import Redis, free_port
from tests.support.smtp import MailServer

PASSWORD = "hunter2/$a;b#c"


def findings(site):
    """Each subject's last line, as its level and its text."""
    done = site.command("doctor")
    assert "Traceback" not in done.stderr
    assert "hunter2" not in done.stdout + done.stderr
    lines = (line.split(maxsplit=2) for line in done.stdout.splitlines())
    return {subject: f"{level}: {text}" for level, subject, text in lines}


class RedisOverTls(Redis):
    def prepare(self):
        self.tls_port, self.certificate = free_port(), self.folder / "cert.pem"
        options = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=redis"
        command = [need("openssl"), *options.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)

    def command(self):
        tls = "--tls-cert-file cert.pem --tls-key-file key.pem --tls-auth-clients no --tls-port"
        return [*super().command(), *tls.split(), str(self.tls_port)]


def test_an_install_that_lacks_a_library_of_the_workers_is_named(tmp_path, own_redis):
    """Kombu's Redis transport imports `packaging`, which only Celery's `redis` extra brings."""
    folder = tmp_path / "incomplete"
    venv.create(folder, symlinks=True)
    for origin in (installed.environment(), installed.pins()):
        for path in installed.site_packages(origin).iterdir():
            if not path.name.startswith(("packaging", "pins.pth", "__pycache__")):
                (installed.site_packages(folder) / path.name).symlink_to(path)
    program = [folder / "bin/python", shutil.copy(*installed.kariba(), folder / "bin")]
    site = Server(tmp_path, {"REDIS_URL": own_redis.url}, program)
    assert findings(site)["broker"].startswith("problem: No module named 'packaging'. The install")


@pytest.mark.parametrize(
    ("options", "finding"),
    [
        ("ssl_cert_reqs=CERT_REQUIRED&ssl_ca_certs={}", "ok: Redis takes a message"),
        ("ssl_cert_reqs=CERT_NONE", "warning: Redis answers, but ssl_cert_reqs"),
        ("ssl_cert_reqs=", "who signed its certificate"),
    ],
)
def test_redis_over_tls_with_an_awkward_password(tmp_path, options, finding):
    with RedisOverTls() as broker, redis.Redis.from_url(broker.url) as client:
        client.config_set("requirepass", PASSWORD)
        url = f"rediss://:{PASSWORD}@127.0.0.1:{broker.tls_port}/0?{options}"
        site = Server(tmp_path, {"REDIS_URL": url.format(broker.certificate)})
        assert finding in findings(site)["broker"]
        assert client.keys() == []


def test_services_that_answer_but_take_nothing(tmp_path, postgres_url, own_redis):
    class Choosy(MailServer):
        async def handle_MAIL(self, *_arguments):  # noqa: N802
            return "553 5.7.1 Not your address"

    with Choosy() as mail:
        env = {"DATABASE_URL": postgres_url, "REDIS_URL": own_redis.url, "EMAIL_URL": mail.url}
        site = Server(tmp_path, env)
        with psycopg.connect(postgres_url, autocommit=True) as database:
            database.execute("CREATE TABLE django_migrations (app text)")
            database.execute("CREATE ROLE reader LOGIN")
        site.env["DATABASE_URL"] = postgres_url.replace("//kariba@", "//reader@")
        with redis.Redis.from_url(own_redis.url) as client:
            client.replicaof("127.0.0.1", free_port())
        found = findings(site)
    assert found["database"].endswith("Give the user in DATABASE_URL that permission.")
    assert found["broker"].endswith("Point REDIS_URL at the primary server.")
    assert found["mail"].startswith("problem: 553 5.7.1 Not your address.")
    assert found["mail"].endswith("Check KARIBA_EMAIL_FROM.")


def test_a_wrong_password_is_told_from_a_wrong_address(tmp_path, own_redis):
    def refuse(*_arguments):
        return AuthResult(success=False, handled=False)

    with redis.Redis.from_url(own_redis.url) as client:
        client.config_set("requirepass", "another")
    with MailServer(authenticator=refuse, auth_require_tls=False) as mail:
        env = {
            "REDIS_URL": own_redis.url.replace("//", f"//:{PASSWORD}@"),
            "EMAIL_URL": mail.url.replace("//", f"//ana:{PASSWORD}@"),
        }
        found = findings(Server(tmp_path, env))
    assert found["broker"].endswith("Check the user and password in REDIS_URL.")
    assert found["mail"].startswith("problem: 535 ")
    assert found["mail"].endswith("Check the user and password in EMAIL_URL.")

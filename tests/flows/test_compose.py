"""The compose file as Compose reads it. Its commands run as processes, with no container."""

import contextlib
import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.support.programs import need
from tests.support.server import ROOT, Server, wait_for
from tests.support.services import free_port

SECRETS = {"POSTGRES_PASSWORD": "0123abcd", "KARIBA_SECRET_KEY": "0123abcd" * 8}


def compose_config(folder, dotenv):
    shutil.copy(ROOT / "docker-compose.yml", folder)
    (folder / ".env").write_text("".join(f"{name}={value}\n" for name, value in dotenv.items()))
    command = [need("docker-compose"), "config", "--format", "json"]
    env = {"PATH": os.environ["PATH"], "HOME": str(folder)}
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, check=False)


@pytest.fixture
def services(tmp_path):
    result = compose_config(tmp_path, SECRETS | {"KARIBA_MIN_TURN_SECONDS": "1"})
    assert (result.returncode, result.stderr) == (0, "")
    return json.loads(result.stdout)["services"]


@pytest.mark.parametrize("secret", SECRETS)
def test_no_secret_has_a_default(tmp_path, secret):
    result = compose_config(tmp_path, SECRETS | {secret: ""})
    assert result.returncode != 0
    assert secret in result.stderr


def test_lasting_services_have_health_checks_and_only_loopback_ports(services):
    assert [name for name, service in services.items() if "healthcheck" not in service] == [
        "migrate"
    ]
    ports = [port for service in services.values() for port in service.get("ports", [])]
    assert {port["host_ip"] for port in ports} == {"127.0.0.1"}


def test_its_commands_make_a_healthy_site_where_turns_time_out(
    services, tmp_path, postgres_url, own_redis
):
    port = free_port()
    addresses = {
        "postgres:5432/kariba": postgres_url.split("@")[1],
        "redis:6379": f"127.0.0.1:{own_redis.port}",
        "mail:1025": f"127.0.0.1:{free_port()}",
        "web:8000": "127.0.0.1:8000",
        "0.0.0.0": "127.0.0.1",
        "/data": str(tmp_path / "data"),
    }

    def here(text):
        """Only addresses and paths differ from the containers'."""
        for theirs, ours in addresses.items():
            text = text.replace(theirs, ours)
        return str(port) if text == "8000" else text.replace(":8000/", f":{port}/")

    def site_and_arguments(name):
        program, *arguments = map(here, services[name]["command"])
        assert program == "kariba"
        env = {key: here(value) for key, value in services[name]["environment"].items()}
        return Server(tmp_path, env | {"KARIBA_SWEEP_SECONDS": "1"}), arguments

    def is_healthy(name):
        kind, program, *arguments = map(here, services[name]["healthcheck"]["test"])
        assert (kind, program) == ("CMD", "python")
        check = subprocess.run([sys.executable, *arguments], env={}, check=False)
        return check.returncode == 0

    with contextlib.ExitStack() as running:

        def start(name):
            site, arguments = site_and_arguments(name)
            return running.enter_context(site.part(*arguments))

        site, arguments = site_and_arguments("migrate")
        site.command(*arguments).check_returncode()
        web, worker = start("web"), start("worker")
        assert is_healthy("web")
        assert not is_healthy("beat")
        beat = start("beat")
        wait_for(lambda: is_healthy("worker") and is_healthy("beat"))

        web.http.base_url = f"http://127.0.0.1:{port}"
        match, players = web.match(turn_seconds=1, on_timeout="forfeit")
        wait_for(lambda: players[0].view(match)["status"] == "finished")
        assert [part.stop() for part in (web, worker, beat)] == [0, 0, 0]

"""The ready systemd units, as the wheel installs them. Only their paths are changed."""

import re
import shlex
import subprocess
from configparser import ConfigParser

import pytest

from tests.support import installed
from tests.support.backups import contents, run
from tests.support.programs import need
from tests.support.server import ROOT, Server

UNITS = ("kariba.service", "kariba-backup.service", "kariba-backup.timer")
HOSTING = (ROOT / "docs/hosting/setup.md").read_text(encoding="utf-8")


def shipped(name):
    return (installed.environment() / "share/kariba" / name).read_text()


def moved(text, folder):
    text = text.replace("/opt/kariba", str(installed.environment()))
    return text.replace("/var/lib", str(folder))


@pytest.fixture
def units(tmp_path):
    for name in UNITS:
        (tmp_path / name).write_text(moved(shipped(name), tmp_path))
    return [tmp_path / name for name in UNITS]


def complaints(units):
    """It exits with 0 after a line that it ignores, so its words count too."""
    command = [need("systemd-analyze"), "verify", "--man=no", *units]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    lines = (done.stdout + done.stderr).splitlines()
    return lines if done.returncode else [line for line in lines if "kariba" in line]


def service(path):
    unit = ConfigParser(interpolation=None)
    unit.read(path)
    return unit["Service"]


@pytest.mark.parametrize("path", sorted((ROOT / "deploy").iterdir()), ids=lambda path: path.name)
def test_each_ready_file_is_in_the_wheel_and_linked_from_the_hosting_page(path):
    assert shipped(path.name) == path.read_text()
    assert f"(../../deploy/{path.name})" in HOSTING


def test_systemd_accepts_the_units_and_would_notice_a_slip(units):
    assert complaints(units) == []
    units[0].write_text(units[0].read_text().replace("Restart=", "Restrat="))
    assert complaints(units)


def test_the_units_commands_serve_and_back_up_the_site_of_the_recipe(units, tmp_path):
    serving, backing_up = map(service, units[:2])
    for name in backing_up["StateDirectory"].split():
        (tmp_path / name).mkdir()
    (settings,) = re.findall(r"<<END\n(.*?)END\n", HOSTING, re.DOTALL)
    (tmp_path / "kariba/.env").write_text(moved(settings, tmp_path))

    program, role = shlex.split(serving["ExecStart"])
    site = Server(serving["WorkingDirectory"], program=[program], role=role)
    del site.env["KARIBA_DATA_DIR"]
    site.env["XDG_DATA_HOME"] = str(tmp_path / "elsewhere")  # in case .env is not read
    with site:
        player = site.player()
        assert backing_up["WorkingDirectory"] == serving["WorkingDirectory"]
        run(site, *shlex.split(backing_up["ExecStart"])[1:])
        assert site.stop() == 0
    assert (tmp_path / "kariba/kariba.sqlite3").exists()
    (backup,) = (tmp_path / "kariba-backups").iterdir()
    assert [row["username"] for row in contents(backup)[1]["accounts_user"]] == [player.username]

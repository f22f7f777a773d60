"""Installs borrow this environment's dependencies, so they need no network."""

import re
import shutil
import subprocess
import sys
from importlib.metadata import distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.programs import need
from tests.support.server import ROOT, Server, moves_of

SOURCE = ["accounts", "games", "kariba_site"]
FILES = ["pyproject.toml", "README.md", "LICENSE", ".gitignore"]


def run(*command):
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr


def install(what, target):
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir"]
    run(sys.executable, "-m", "pip", "install", *offline, "--target", target, what)
    return target


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT)
    return next(folder.glob("*.whl"))


@pytest.fixture
def git_url(tmp_path):
    """A repository of the source as it stands, committed or not."""
    folder = tmp_path / "repository"
    git = [need("git"), "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for name in SOURCE + FILES:
        (shutil.copytree if name in SOURCE else shutil.copy)(ROOT / name, folder / name)
    run(*git, "init")
    run(*git, "add", ".")
    run(*git, "commit", "--no-gpg-sign", "--no-verify", "-m", "Kariba")
    return f"git+{folder.as_uri()}"


@pytest.mark.parametrize("origin", ["wheel", "git_url"])
def test_installed_away_from_the_checkout_it_serves_a_match(origin, request, tmp_path):
    target = install(request.getfixturevalue(origin), tmp_path / "installed")

    with Server(tmp_path, {"PYTHONPATH": str(target)}, [target / "bin" / "kariba"]) as server:
        match, players = server.match()
        list(moves_of(match, players))
        (tmp_path / "record.json").write_bytes(
            players[0].get(f"/matches/{match['id']}/record").content
        )
        assert server.command("replay", "record.json").returncode == 0

        assert "Парола" in server.http.get("/login", headers={"Accept-Language": "bg"}).text

        assets = re.findall(r'(?:src|href)="([^"]+)"', server.http.get("/api/v1/docs").text)
        assert any(asset.endswith(".js") for asset in assets)
        for asset in assets:
            assert re.match(r"/\w", asset), "the docs page must need no other host"
            assert server.http.get(asset).status_code == 200, asset


def test_the_wheel_declares_its_licence_and_dependencies_that_the_pins_satisfy(wheel):
    [package] = distributions(path=[str(wheel)])
    pins = dict(re.findall(r"^(\S+)==(\S+)", (ROOT / "requirements.txt").read_text(), re.MULTILINE))
    needs = [Requirement(line) for line in package.requires if "extra ==" not in line]

    assert package.metadata["License-Expression"] == "MIT"
    assert {"django", "djangorestframework", "uvicorn"} <= {each.name for each in needs}
    for each in needs:
        assert pins[canonicalize_name(each.name)] in each.specifier

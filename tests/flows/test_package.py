"""The package, installed in each way that the README gives."""

import re
import shutil
import subprocess
import sys
import venv
import zipfile
from importlib.metadata import distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.releases import python_names
from tests.support import installed
from tests.support.installed import FILES, PACKAGES, ROOT, run
from tests.support.programs import need
from tests.support.server import Server, moves_of
from tests.support.smtp import MailServer
from tests.support.turns import quick_server
from tests.support.whole_match import play_against_hard

LIST_PACKAGES = """
from importlib.metadata import distributions
for each in distributions():
    print(each.name, each.version)
"""


def applying(lines, extras=()):
    """Those of the requirements that hold on this machine."""
    for each in map(Requirement, lines):
        if not each.marker or any(each.marker.evaluate({"extra": name}) for name in ("", *extras)):
            yield each


def pins():
    lines = re.findall(r"^\w.*", (ROOT / "requirements.txt").read_text(), re.MULTILINE)
    return {each.name: str(each.specifier).removeprefix("==") for each in applying(lines)}


@pytest.fixture
def wheel_from_the_sdist(tmp_path):
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path / "dist", ROOT)
    return next(tmp_path.glob("dist/*.whl"))


@pytest.fixture
def git_url(tmp_path):
    """A repository of the source as it stands, committed or not."""
    folder = tmp_path / "repository"
    git = [need("git"), "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for name in [*PACKAGES, *FILES]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, folder / name)
    run(*git, "init")
    run(*git, "add", ".")
    run(*git, "commit", "--no-gpg-sign", "--no-verify", "-m", "Kariba")
    return f"git+{folder.as_uri()}"


def install(what, folder):
    """The `kariba` command of a new environment. It borrows the pins, so it needs no network."""
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir"]
    run(sys.executable, "-m", "pip", "wheel", *offline, "--wheel-dir", folder / "dist", what)
    venv.create(folder, symlinks=True)
    installed.pip(folder, "install", *offline, *folder.glob("dist/*.whl"))
    installed.borrow_pins(folder)
    return [folder / "bin/kariba"]


@pytest.mark.parametrize("origin", ["wheel_from_the_sdist", "git_url"])
def test_installed_away_from_the_checkout_it_serves_a_match(origin, request, tmp_path):
    program = install(request.getfixturevalue(origin), tmp_path / "installed")

    with Server(tmp_path, program=program) as server:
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


def test_on_postgres_and_redis_it_plays_a_match_with_a_timeout_and_a_mail(
    tmp_path, postgres_url, own_redis
):
    """`make test-latest` runs this one on an unpinned install."""
    env = {"DATABASE_URL": postgres_url, "REDIS_URL": own_redis.url}
    with MailServer() as smtp, quick_server(tmp_path, EMAIL_URL=smtp.url, **env) as site:
        play_against_hard(site, smtp, games=1)
        assert site.stop() == 0
        assert "Traceback" not in site.log


@pytest.mark.parametrize("name", ["asgi:application", "celery:app", "cli:main", "settings:DEBUG"])
def test_an_entry_point_can_be_the_first_thing_that_a_process_imports(name, tmp_path):
    """As uvicorn or celery does, before anything has set Django up."""
    env = {"DJANGO_SETTINGS_MODULE": "kariba_site.settings", "KARIBA_DATA_DIR": str(tmp_path)}
    code = f"import pkgutil; pkgutil.resolve_name('kariba_site.{name}')"
    run(*installed.python(), "-c", code, cwd=tmp_path, env=env)


def test_what_imported_before_django_was_set_up_still_does(tmp_path):
    lines = (python_names.FROZEN / "0.1.0-before-setup.txt").read_text().splitlines()
    bare = [each for each in lines if " " not in each]
    assert "games.engine.rules" in bare
    run(*installed.python(), "-c", f"import {', '.join(bare)}", cwd=tmp_path, env={})
    env = {"DJANGO_SETTINGS_MODULE": "kariba_site.settings", "KARIBA_DATA_DIR": str(tmp_path)}
    every = ", ".join(each.split()[0] for each in lines)
    run(*installed.python(), "-c", f"import {every}", cwd=tmp_path, env=env)


def test_servers_in_tests_have_the_wheel_and_the_pins_and_nothing_else():
    listing = subprocess.check_output([*installed.python(), "-c", LIST_PACKAGES], text=True)
    found = {
        canonicalize_name(name): number for name, number in map(str.split, listing.splitlines())
    }
    assert found.pop("kariba")
    assert found == pins()


def test_the_pins_hold_all_that_the_wheel_needs_down_to_the_last_extra():
    [package] = distributions(path=[str(installed.wheel())])
    assert package.metadata["License-Expression"] == "MIT"
    folder = installed.site_packages(installed.pins())
    there = {canonicalize_name(each.name): each for each in distributions(path=[str(folder)])}
    needs, seen = list(applying(package.requires)), set()
    for each in needs:  # it grows as it goes
        name = canonicalize_name(each.name)
        assert there[name].version in each.specifier, each
        if (key := (name, frozenset(each.extras))) not in seen:
            seen.add(key)
            needs += applying(there[name].requires or [], each.extras)
    assert {name for name, _ in seen} == there.keys()


def test_the_wheel_holds_every_file_of_the_source():
    with zipfile.ZipFile(installed.wheel()) as wheel:
        names = set(wheel.namelist())
    source = {path.relative_to(ROOT).as_posix() for path in installed.files_in(PACKAGES)}
    assert {name for name in source - names if not name.endswith(".DS_Store")} == set()


def test_whoever_has_only_the_wheel_has_the_pins():
    shipped = installed.environment() / "share/kariba/requirements.txt"
    assert shipped.read_text() == (ROOT / "requirements.txt").read_text()


def test_the_image_is_built_from_all_that_a_build_reads():
    let_in = re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.MULTILINE)
    assert {*let_in, ".gitignore"} == {*PACKAGES, *FILES}

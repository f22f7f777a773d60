"""Kariba as it ships: an environment that holds only the built wheel and the runtime pins.

The development environment would hide a missing dependency, and the checkout a file that the wheel
leaves out. Environments are kept in the user's cache under a hash of what they hold, so the pins
are installed once for all checkouts, and the wheel once for each state of the source.
"""

import contextlib
import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
import sysconfig
import time
import venv
from functools import cache
from pathlib import Path

import platformdirs

ROOT = Path(__file__).parents[2]
PACKAGES = ["accounts", "games", "kariba_site"]
# All else that a build reads: files, and folders of them.
FILES = ["deploy", "pyproject.toml", "requirements.txt", "README.md", "LICENSE", ".gitignore"]
CACHE = platformdirs.user_cache_path("kariba-tests")
UNUSED_SECONDS = 2 * 24 * 3600  # longer than any run
# Names an environment to use in place of ours. `make test-latest` sets it.
ELSEWHERE = "KARIBA_TEST_ENVIRONMENT"


def kariba():
    """The installed command, as the start of an argument list."""
    return (str(environment() / "bin/kariba"),)


def python():
    """The installed command's Python, which sees neither the current folder nor PYTHONPATH."""
    return (str(environment() / "bin/python"), "-I")


@cache
def environment():
    """The environment's folder. Its pins lie in another, to which a `.pth` file points."""
    if elsewhere := os.environ.get(ELSEWHERE):
        return Path(elsewhere).absolute()
    pins()  # each use keeps them from being dropped
    source = [Path(__file__), *files_in(PACKAGES + FILES)]
    return _kept("wheel", source, _install_wheel)


@cache
def pins():
    """The folder of an environment that holds the runtime pins alone."""
    return _kept("pins", [ROOT / "requirements.txt"], _install_pins)


def wheel():
    """The file that was installed."""
    return next(environment().glob("dist/*.whl"))


def files_in(names):
    paths = (path for name in names for path in (ROOT / name, *(ROOT / name).rglob("*")))
    return sorted(path for path in paths if path.is_file() and "__pycache__" not in path.parts)


def site_packages(folder):
    return Path(sysconfig.get_path("purelib", "venv", {"base": folder}))


def pip(folder, *arguments):
    """Runs our pip on the environment in `folder`, which has none of its own."""
    run(sys.executable, "-m", "pip", "--python", folder / "bin/python", *arguments)


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr


def borrow_pins(folder):
    (site_packages(folder) / "pins.pth").write_text(f"{site_packages(pins())}\n")


def _install_pins(folder):
    pip(folder, "install", "--no-deps", "-r", ROOT / "requirements.txt")


def _install_wheel(folder):
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder / "dist", cwd=ROOT)
    pip(folder, "install", "--no-deps", "--no-index", "--no-compile", *folder.glob("dist/*.whl"))
    borrow_pins(folder)


def _kept(kind, files, fill):
    """The environment made from `files`. One process makes it, while any others wait."""
    digest = hashlib.sha256(f"{sys.base_prefix} {sys.version}".encode())
    for path in files:
        digest.update(f"\0{path.relative_to(ROOT)}\0".encode() + path.read_bytes())
    folder = CACHE / f"{kind}-{digest.hexdigest()[:16]}"
    folder.mkdir(parents=True, exist_ok=True)
    lock = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        os.utime(folder)
        if not (folder / "ready").exists():
            venv.create(folder, clear=True, symlinks=True)
            fill(folder)
            (folder / "ready").touch()
            _drop_unused()
    finally:
        os.close(lock)
    return folder


def _drop_unused():
    for folder in CACHE.iterdir():
        with contextlib.suppress(FileNotFoundError):  # another run has dropped it
            if time.time() - folder.stat().st_mtime > UNUSED_SECONDS:
                shutil.rmtree(folder)

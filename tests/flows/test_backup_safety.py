"""A host's slips cost no data: the wrong folder, the wrong file, and a pipe that breaks."""

import os
import pty
import shutil
from pathlib import Path

import pytest

from tests.support.backups import contents, piped, refusal, run
from tests.support.server import ROOT, Server

# `kariba backup` of release 0.1.0 wrote it, from the site that is frozen in tests/releases/0.1.0.
RELEASED = Path(__file__).with_name("0.1.0.backup")
RELEASED_KEY = "the key of a frozen site, which guards nothing"
RELEASED_COUNTS = "{accounts_user} accounts and {games_match} matches".format_map(
    {table: len(rows) for table, rows in contents(RELEASED)[1].items()}
)


@pytest.fixture(scope="module")
def good(tmp_path_factory):
    """The site of release 0.1.0, after a change of its secret key."""
    site = Server(tmp_path_factory.mktemp("good"), {"KARIBA_SECRET_KEY": "k" * 40})
    assert f"It has {RELEASED_COUNTS}." in run(site, "restore", RELEASED)
    return site


@pytest.fixture(scope="module")
def stray(tmp_path_factory):
    """What `migrate` makes in the wrong folder, even with the right key in the environment."""
    site = Server(tmp_path_factory.mktemp("stray"), {"KARIBA_SECRET_KEY": RELEASED_KEY})
    run(site, "migrate")
    return site


@pytest.mark.parametrize(
    "file",
    [RELEASED, *sorted(ROOT.glob("tests/releases/*/site.backup"))],
    ids=lambda file: contents(file)[0]["release"],
)
def test_each_releases_backup_restores_whole(file, tmp_path, database_url):
    site = Server(tmp_path, {"DATABASE_URL": database_url})
    run(site, "restore", file)
    run(site, "verify")
    run(site, "backup", tmp_path / "again")
    then, now = contents(file)[1], contents(tmp_path / "again")[1]
    for table in ("accounts_user", "games_match", "games_event", "chat_message"):
        assert len(now[table]) == len(then[table]) > 0


def test_a_site_overwrites_its_own_backups_old_and_new(good, tmp_path):
    file = shutil.copy(RELEASED, tmp_path)
    for _ in range(2):
        before = contents(Path(file))[0]["taken_at"]
        said = run(good, "backup", file)
        assert contents(Path(file))[0]["taken_at"] != before
    assert f"has {RELEASED_COUNTS}, and is at {good.data_dir / 'kariba.sqlite3'}" in said


def test_another_sites_backup_is_overwritten_only_on_request(stray, tmp_path):
    file = Path(shutil.copy(RELEASED, tmp_path))
    said = refusal(stray, "backup", file)
    assert "backup of another site. This one has 0 accounts and 0 matches" in said
    assert str(stray.data_dir) in said
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [RELEASED.read_bytes()]
    assert "If you expected more" in run(stray, "backup", file, "--overwrite")
    assert "accounts_user" not in contents(file)[1]


def test_a_replaced_site_comes_back_from_the_copy(stray, tmp_path, database_url):
    run(stray, "backup", tmp_path / "empty")
    site = Server(tmp_path, {"DATABASE_URL": database_url})
    run(site, "restore", RELEASED)
    said = run(site, "restore", "empty", "--replace")
    (copy,) = (site.data_dir / "replaced").iterdir()
    assert f"The site has {RELEASED_COUNTS}, and is at " in said
    assert "It has 0 accounts and 0 matches." in said
    assert str(copy) in said
    assert copy.stat().st_mode & 0o777 == 0o600
    assert f"It has {RELEASED_COUNTS}." in run(site, "restore", copy)
    assert (site.data_dir / "secret-key").read_text() == RELEASED_KEY
    run(site, "verify")


def test_a_site_that_cannot_be_copied_is_replaced_only_on_request(good):
    (good.data_dir / "replaced").write_text("in the way")
    assert "add --no-copy" in refusal(good, "restore", RELEASED, "--replace")
    assert "What it replaced" not in run(good, "restore", RELEASED, "--replace", "--no-copy")


def test_keep_drops_the_oldest_of_this_sites_dated_files_and_nothing_else(good, stray, tmp_path):
    # The two from the future are what a fast clock leaves.
    own = [f"kariba-{year}-01-01T000000Z.backup" for year in (2001, 2998, 2999)]
    for name in [*own, "by-hand.backup"]:
        shutil.copy(RELEASED, tmp_path / name)
    (tmp_path / "kariba-2000-01-01T000000Z.backup").write_text("my diary")
    before = set(tmp_path.iterdir())

    assert run(stray, "backup", tmp_path, "--keep", 1).count("no backup of this site") == 4
    (strays,) = set(tmp_path.iterdir()) - before
    said = run(good, "backup", tmp_path, "--keep", 2)
    (new,) = set(tmp_path.iterdir()) - before - {strays}
    assert f"Wrote {new}." in said
    assert {path.name for path in before if not path.exists()} == set(own[:2])
    assert strays.exists()


def test_a_site_goes_through_a_pipe(good, tmp_path, database_url):
    taken = piped(good, "backup", "-")
    assert RELEASED_COUNTS in taken.stderr.decode()
    site = Server(tmp_path, {"DATABASE_URL": database_url})
    cut = piped(site, "restore", "-", input=taken.stdout[:-20])
    assert (cut.returncode, b"standard input is damaged" in cut.stderr) == (1, True)
    whole = piped(site, "restore", "-", input=taken.stdout)
    assert f"It has {RELEASED_COUNTS}." in whole.stdout.decode(), whole.stderr
    assert not list(tmp_path.rglob(".kariba-draft-*"))


def test_a_terminal_gets_no_backup_and_a_broken_pipe_is_a_failure(good):
    for (other_end, ours), reason in ((pty.openpty(), b"add -T"), (os.pipe(), b"Broken pipe")):
        if is_pipe := not os.isatty(ours):
            os.close(other_end)
        done = piped(good, "backup", "-", stdout=ours)
        os.close(ours)
        if not is_pipe:
            os.close(other_end)
        assert (done.returncode, reason in done.stderr) == (1, True), done.stderr
        assert b"Traceback" not in done.stderr

import gzip
import os
from dataclasses import replace

import pytest
from django.core.management import CommandError, call_command

from kariba_site.ops.backup import archive

HEADER = archive.Header("1", "2026-01-01T00:00:00+00:00", [], "secret", "", {})


@pytest.fixture
def file(tmp_path):
    archive.write(tmp_path / "file", HEADER, [archive.Batch("table", ["id"], [[1], [2]])])
    return tmp_path / "file"


def test_a_backup_cut_short_anywhere_is_refused(db, file):
    whole = file.read_bytes()
    for length in range(len(whole)):
        file.write_bytes(whole[:length])
        with pytest.raises(CommandError, match=r"damaged|not a Kariba backup"):
            call_command("restore", file)


def test_a_changed_value_is_noticed(db, file):
    plain = gzip.compress(gzip.decompress(file.read_bytes()), compresslevel=0)
    file.write_bytes(plain.replace(b"[2]", b"[3]"))
    with pytest.raises(CommandError, match="damaged"):
        call_command("restore", file)


@pytest.mark.parametrize(
    ("change", "reason"),
    [({"migrations": [["games", "9999_x"]]}, "newer"), ({"pages": {"notes.txt": ""}}, "damaged")],
)
def test_what_this_release_does_not_know_is_refused(db, file, change, reason):
    archive.write(file, replace(HEADER, **change), [])
    with pytest.raises(CommandError, match=reason):
        call_command("restore", file)


def test_a_failed_backup_leaves_the_one_before(file):
    before = file.read_bytes()
    with pytest.raises(TypeError):
        archive.write(file, HEADER, [archive.Batch("table", ["id"], [[object()]])])
    assert [each.read_bytes() for each in file.parent.iterdir()] == [before]


def test_a_draft_is_not_discarded_while_it_is_written(file):
    with archive.replacing(file) as draft:
        draft.write(b"whole")
        archive.discard_abandoned_drafts(file.parent)
    assert file.read_bytes() == b"whole"


def test_a_backup_overwrites_no_other_file(file):
    file.write_text("my diary")
    with pytest.raises(CommandError, match="Choose another name"):
        call_command("backup", file)
    assert file.read_text() == "my diary"


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(CommandError, match=r"no folder .*absent\."):
        call_command("backup", tmp_path / "absent/file")


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["backup", "{}/absent/"], "no folder"),
        (["backup", "{}/absent", "--keep", "2"], "no folder"),
        (["backup", "{}/file", "--keep", "2"], "not a folder"),
        (["backup", "-", "--keep", "2"], "needs a folder"),
        (["backup", "{}", "--keep", "0"], "from 1 to"),
        (["restore", "{}"], "is a folder"),
        (["restore", "{}/absent"], "No such file"),
    ],
)
def test_a_wrong_argument_is_explained(file, arguments, reason):
    with pytest.raises(CommandError, match=reason):
        call_command(*(each.format(file.parent) for each in arguments))


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "is empty"),
        (b"Enter the passphrase", "is not a Kariba backup"),
        (gzip.compress(b"my diary", mtime=0), "is not a Kariba backup"),
        (gzip.compress(b"kariba backup 99\n", mtime=0), "comes from a newer release"),
    ],
    ids=["empty", "text", "gzip", "newer"],
)
def test_what_comes_through_a_named_pipe_is_refused_for_its_true_cause(content, reason):
    reading, writing = os.pipe()
    os.write(writing, content)
    os.close(writing)
    with pytest.raises(CommandError, match=f"^/dev/fd/{reading} {reason}"):
        call_command("restore", f"/dev/fd/{reading}")
    os.close(reading)

import io
import json
import re

import pytest
from django.core.management import CommandError, call_command

from games.management.commands.replay import MAX_BYTES, Command
from tests.support.positions import RECORDS

# Its entropy is not ASCII, so a wrong decoding changes the decks.
TEXT = (RECORDS / "standard-4p.json").read_text(encoding="utf-8")
RECORD = json.loads(TEXT)
SCORES = [game["scores"] for game in RECORD["games"]]
TOTALS = [sum(seat) for seat in zip(*SCORES, strict=True)]
RESULT = {"scores": SCORES, "totals": TOTALS, "winners": [TOTALS.index(max(TOTALS))]}

SAVED = {
    "clean": TEXT.encode(),
    "crlf": TEXT.replace("\n", "\r\n").encode(),
    "stray spaces": f"\n  {TEXT} \t\n\n".encode(),
    "sorted and indented": json.dumps(RECORD, indent="\t", sort_keys=True).encode(),
    "upper-case hex": re.sub("[0-9a-f]{64}", lambda digits: digits[0].upper(), TEXT).encode(),
    "unknown fields": TEXT.replace("{", '{"note": [1], ').encode(),
    "exactly 1 MiB": TEXT.encode().ljust(MAX_BYTES),
    **{
        f"{encoding}{' with a mark' if mark else ''}": (mark + TEXT).encode(encoding)
        for encoding in ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
        for mark in ("", "\ufeff")
    },
}
UNREADABLE = {
    "is empty": b"",
    "not JSON": TEXT[:500].encode(),
    "must be a JSON object": b"[]",
    "format: is missing": b'{"code": "not_found"}',
    "nested too deeply": b"[" * MAX_BYTES,
    "number that is too long": b"9" * 5000,
    "save it as UTF-8": json.dumps(RECORD, ensure_ascii=False).encode("cp1251"),
    "over 1 MiB": TEXT.encode().ljust(MAX_BYTES + 1),
}


def run(*arguments, encoding="utf-8"):
    out = io.TextIOWrapper(io.BytesIO(), encoding=encoding)
    call_command(Command(), *map(str, arguments), stdout=out)
    out.seek(0)
    return out.read()


@pytest.fixture
def save(tmp_path):
    def saved(data):
        (tmp_path / "record.json").write_bytes(data)
        return tmp_path / "record.json"

    return saved


@pytest.mark.parametrize("data", SAVED.values(), ids=SAVED)
def test_a_record_reads_the_same_however_it_was_saved(save, data):
    assert json.loads(run(save(data), "--json")) == RESULT


@pytest.mark.parametrize("cause", UNREADABLE)
def test_a_file_that_is_no_record_is_refused_with_the_cause(save, cause):
    with pytest.raises(CommandError, match=cause) as refusal:
        run(save(UNREADABLE[cause]))
    assert refusal.value.returncode == 1
    assert str(refusal.value).isprintable()


def test_a_missing_file_or_a_folder_is_named(tmp_path):
    with pytest.raises(CommandError, match=r"cannot read .*absent: No such file"):
        run(tmp_path / "absent")
    with pytest.raises(CommandError, match=r"cannot read .*: Is a directory"):
        run(tmp_path)


def test_a_dash_reads_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(TEXT.encode("utf-16"))))
    assert json.loads(run("-", "--json")) == RESULT


def test_the_report_names_the_winner():
    assert run(RECORDS / "standard-4p.json").endswith(f"Winner: seat{RESULT['winners'][0]}\n")


@pytest.mark.parametrize(("encoding", "shown"), [("utf-8", "я"), ("ascii", r"\u044f")])
def test_names_cannot_steer_or_break_the_terminal(save, encoding, shown):
    record = {**RECORD, "players": ["\x1b[2J\n", "\ud800", None, "я"]}
    report = run(save(json.dumps(record).encode()), encoding=encoding)
    assert rf"Game 1: \x1b[2J\n 21, \ud800 1, seat 2 5, {shown} 19" in report

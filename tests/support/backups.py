"""Running `kariba backup` and `kariba restore` on a site, and reading what they write."""

import gzip
import json
import subprocess

from tests.support.server import TIMEOUT_SECONDS


def run(site, *arguments):
    done = site.command(*map(str, arguments))
    assert done.returncode == 0, done.stderr
    return done.stdout


def refusal(site, *arguments):
    done = site.command(*map(str, arguments))
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    return done.stderr


def piped(site, *arguments, **streams):
    """A command whose standard streams are pipes of bytes, unless `streams` says otherwise."""
    return subprocess.run(
        [*site.program, *arguments],
        cwd=site.folder,
        env=site.env,
        timeout=TIMEOUT_SECONDS,
        check=False,
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams},
    )


def contents(path):
    """The header, and the rows by table."""
    header, *batches = map(json.loads, gzip.decompress(path.read_bytes()).splitlines()[1:-1])
    rows = {}
    for batch in batches:
        named = (dict(zip(batch["columns"], row, strict=True)) for row in batch["rows"])
        rows.setdefault(batch["table"], []).extend(named)
    return header, rows

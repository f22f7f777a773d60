import gzip
import re
from pathlib import Path

import pytest
from django.contrib.staticfiles import finders
from django.templatetags.static import static

GZIP = {"Accept-Encoding": "gzip, deflate, br"}
OURS = [f"web/{path.name}" for path in Path(finders.find("web")).iterdir()]
RELEASED = """
    panel/panel.css web/account.css web/account.js web/animals.svg web/apple-touch-icon.png
    web/base.css web/chart.css web/guide.css web/home.css web/icon-192.png web/icon-512.png
    web/icon.svg web/live.js web/push.js web/replay-shuffle.js web/replay.css web/replay.js
    web/room-chat.js web/room-share.js web/room.css web/table-chase.js web/table-choice.js
    web/table.css web/table.js web/waterhole.css django_htmx/htmx-2.min.js
"""


def source(name):
    return Path(finders.find(name)).read_bytes()


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("web/base.css", "text/css; charset=utf-8"),
        ("web/animals.svg", "image/svg+xml"),
        ("django_htmx/htmx-2.min.js", "text/javascript; charset=utf-8"),
    ],
)
def test_a_hashed_file_is_compressed_and_kept_for_a_year(client, name, kind):
    small, whole = client.get(static(name), headers=GZIP), client.get(static(name))
    assert gzip.decompress(small.content) == whole.content == source(name)
    assert (small["Content-Encoding"], whole.get("Content-Encoding")) == ("gzip", None)
    for answer in (small, whole):
        assert answer["Cache-Control"] == "public, max-age=31536000, immutable"
        assert (answer["Content-Type"], answer["Vary"]) == (kind, "Accept-Encoding")


def test_a_picture_that_is_compressed_already_goes_as_it_is(client):
    assert client.get(static("web/icon-192.png"), headers=GZIP).content == source(
        "web/icon-192.png"
    )


def test_no_file_of_ours_asks_for_another_by_its_plain_name(client):
    texts = [client.get(static(name)).text for name in OURS if name.endswith((".js", ".css"))]
    assert not any(re.search(r"""["']\./""", text) for text in texts)
    assert client.get(static("web/table.js")).content.count(source("web/table-choice.js")) == 1
    assert not any(re.search(r"@import|\burl\((?!.?data:)", text) for text in texts)
    assert source("web/room.css") in client.get(static("web/at-table.css")).content


def test_another_releases_name_gets_our_file_but_may_not_keep_it(client):
    answer = client.get("/static/web/base.0123456789ab.css")
    assert (answer.content, answer["Cache-Control"]) == (source("web/base.css"), "no-store")


def test_the_plain_names_of_the_first_release_answer(client):
    for name in RELEASED.split():
        answer = client.get(f"/static/{name}")
        assert b"".join(answer.streaming_content) == source(name)
        assert answer["Cache-Control"] == "max-age=60, public"


@pytest.mark.django_db
def test_a_hashed_name_for_no_file_is_not_found(client):
    assert client.get("/static/web/nothing.0123456789ab.css").status_code == 404


@pytest.mark.django_db
@pytest.mark.parametrize(("path", "seconds"), [("/manifest.webmanifest", 604800), ("/sw.js", 0)])
def test_the_manifest_and_the_worker_are_not_sent_again_unchanged(client, path, seconds):
    held = client.get(path, headers=GZIP)
    assert held["Cache-Control"] == f"private, max-age={seconds}"
    assert client.get(path, headers=GZIP | {"If-None-Match": held["ETag"]}).status_code == 304

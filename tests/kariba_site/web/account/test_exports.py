import json
import re
from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.lib.api.codec import to_json
from games.services import bot_moves
from games.store import position_cache
from kariba_site import compat, tasks
from kariba_site.ops import pruning
from kariba_site.users import erasure, export, export_jobs, family
from kariba_site.users.models import Export, ExportPart
from tests.support.api import PASSWORD, ok, start, whole
from tests.support.family import child_of


class Killed(BaseException):
    pass


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(export, "BATCH_ROWS", 2)
    monkeypatch.setattr(export, "BATCH_EVENTS", 1)
    monkeypatch.setattr(tasks, "EXPORT_SECONDS", 3600)


def made(reader, subject=None):
    """Gives the path of a ready export."""
    asked = export_jobs.ask_for(reader.user, (subject or reader).user)
    tasks.make_exports()
    return f"/settings/export/{asked.id}"


def told(player):
    return list(player.user.notifications.filter(type="export_finished").values_list("data"))


def kill(*_arguments):
    raise Killed


def test_the_page_asks_and_a_notice_leads_to_the_same_file_as_the_routes(ana, bobo, browse):
    matches = [start(ana, bobo)["id"] for _ in range(3)]
    browser = browse(ana)
    for _ in range(2):
        assert "The file is being made." in browser.post("/settings/export/new", follow=True).text
    assert browser.get(f"/settings/export/{Export.objects.get().id}").status_code == 404
    position_cache.forget_all()
    tasks.make_exports()
    assert not position_cache._positions

    assert re.search(r'href="/settings/export"><bdi>Your file', browser.get("/inbox").text)
    [link] = re.findall(r"/settings/export/[-0-9a-f]{36}", browser.get("/settings/export").text)
    assert ana.user.notifications.get(type="export_finished").read
    answer = whole(browser.get(link))
    assert answer["Content-Disposition"] == 'attachment; filename="kariba-export.json"'
    stored, direct = answer.json(), ok(ana.get("/me/export"))
    assert [each["id"] for each in stored["matches"]] == matches
    assert list(stored) == [
        "format",
        "version",
        "exported_at",
        "account",
        "matches",
        *export.SECTIONS,
    ]
    assert stored["matches"] == direct["matches"]
    earlier = [each for each in direct["notifications"] if each["type"] != "export_finished"]
    assert stored["notifications"] == earlier
    assert len(stored["notifications"]) > export.BATCH_ROWS
    released = json.loads(to_json(compat.everything_about(ana.user)))
    assert (list(released), released["matches"]) == (list(direct), direct["matches"])


def test_the_route_reads_a_batch_only_when_its_reader_wants_it(ana, bobo, monkeypatch):
    first, second = (start(ana, bobo)["id"] for _ in range(2))
    answer = ana.client.get("/api/v1/me/export", headers={"Authorization": f"Bearer {ana.token}"})
    pieces, read = iter(answer), b""
    while first.encode() not in read:
        read += next(pieces)
    ok(bobo.post(f"/matches/{second}/resign"))
    matches = json.loads(read + b"".join(pieces))["matches"]
    assert [each["status"] == "active" for each in matches] == [True, False]


def test_only_who_asked_can_download_and_a_guardian_gets_no_hand(ana, bobo, browse, client):
    mia = child_of(ana, "mia", bobo)
    start(mia, bobo)
    own, guardians = made(mia), made(ana, mia)
    assert whole(browse(mia).get(own)).json()["matches"][0]["game"]["hand"]
    assert not whole(browse(ana).get(guardians)).json()["matches"][0]["game"]["hand"]
    for player, path in ((ana, own), (mia, guardians), (bobo, own), (bobo, guardians)):
        assert browse(player).get(path).status_code == 404
    assert client.get(own).status_code == 302
    assert (told(ana), told(mia)) == ([({"ready": True},)],) * 2

    family.make_ordinary(mia.user, PASSWORD)
    assert not ExportPart.objects.exists()


@pytest.mark.parametrize(
    ("name", "header"),
    [
        ("mia", 'attachment; filename="kariba-export-mia.json"'),
        ("Мия", "attachment; filename*=utf-8''kariba-export-%D0%9C%D0%B8%D1%8F.json"),
    ],
)
def test_a_guardians_download_is_named_after_the_child(ana, browse, name, header):
    child = child_of(ana, name)
    assert whole(browse(ana).get(made(ana, child)))["Content-Disposition"] == header
    assert ana.get(f"/me/children/{child.user.id}/export")["Content-Disposition"] == header


def test_it_is_replaced_expires_is_pruned_and_is_erased(ana, browse):
    first, second = made(ana), made(ana)
    assert [browse(ana).get(path).status_code for path in (first, second)] == [404, 200]
    pruning.prune()
    under_way = iter(browse(ana).get(second))
    Export.objects.update(expires_at=timezone.now() - timedelta(days=2))
    assert browse(ana).get(second).status_code == 404
    pruning.prune()
    assert not Export.objects.exists()
    with pytest.raises(ExportPart.DoesNotExist):  # and not a short file that passes for whole
        list(under_way)
    made(ana)
    erasure.close(ana.user)
    assert not ExportPart.objects.exists()


def test_a_killed_worker_loses_one_part(ana, bobo, monkeypatch):
    start(ana, bobo)
    asked = export_jobs.ask_for(ana.user, ana.user)
    for _ in range(2):
        export_jobs.take_turn()
    with monkeypatch.context() as patch:
        patch.setattr(export, "text_of", kill)
        with pytest.raises(Killed):
            export_jobs.take_turn()
    assert export_jobs.with_progress(ana.user).get().done == 1
    tasks.make_exports()
    assert len(json.loads(b"".join(export_jobs.read(ana.user, asked.id)))["matches"]) == 1
    assert told(ana) == [({"ready": True},)]


def test_one_that_always_kills_its_worker_is_given_up(ana, browse, monkeypatch):
    export_jobs.ask_for(ana.user, ana.user)
    monkeypatch.setattr(export, "text_of", kill)
    for _ in range(export_jobs.TRIES):
        with pytest.raises(Killed):
            tasks.make_exports()
    tasks.make_exports()
    assert told(ana) == [({"ready": False},)]
    assert "could not be made" in browse(ana).get("/settings/export").text


def test_readers_take_turns_and_bots_move_before_each_part(ana, bobo, monkeypatch, time_machine):
    steps, text_of = [], export.text_of

    def note(batch, user, for_guardian):
        time_machine.shift(1)
        steps.append("bobo" if user == bobo.user else "ana")
        return text_of(batch, user, for_guardian)

    time_machine.move_to(timezone.now())
    for subject in (ana, child_of(ana, "mia"), child_of(ana, "leo")):
        export_jobs.ask_for(ana.user, subject.user)
    export_jobs.ask_for(bobo.user, bobo.user)
    monkeypatch.setattr(export, "text_of", note)
    monkeypatch.setattr(bot_moves, "sweep", lambda: steps.append("bots"))
    tasks.make_exports()
    assert steps[2:10] == ["bots", "ana", "bots", "bobo"] * 2
    assert export_jobs.TASK.startswith("thinking.")  # the process of no clock and no delivery

import pytest
from kombu import Connection

from kariba_site.server.folder_broker import Transport


@pytest.fixture
def queue(tmp_path):
    with Connection(transport=Transport, transport_options={"folder": tmp_path}) as broker:
        yield broker.SimpleQueue("clocks", no_ack=True)


def waiting(queue):
    tasks = []
    while message := queue.queue.get(no_ack=True):
        tasks.append(message.headers["task"])
    return sorted(tasks)


def test_a_task_waits_once_however_often_it_is_sent(queue):
    for task in ["clocks.sweep", "clocks.other"] * 20:
        queue.put({}, headers={"task": task})
    assert waiting(queue) == ["clocks.other", "clocks.sweep"]


def test_a_message_cut_short_by_a_crash_is_dropped(queue, tmp_path):
    queue.put({}, headers={"task": "clocks.sweep"})
    (tmp_path / "clocks" / "clocks.cut.json").write_text('{"body": ')
    assert waiting(queue) == ["clocks.sweep"]
    assert list(tmp_path.rglob("*.json")) == []

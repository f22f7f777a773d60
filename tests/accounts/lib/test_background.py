import threading

from accounts.lib import background
from tests.support.server import TIMEOUT_SECONDS, wait_for


def test_a_sweep_takes_no_second_thread_and_runs_again_if_it_was_asked_for_meanwhile():
    answers = []

    @background.on_one_thread
    def sweep():
        answers.append(None if answers else sweep())
        return False

    assert (sweep(), sweep(), answers) == (True, False, [False, None])


def test_a_nudge_returns_while_the_broker_still_hangs(
    db, settings, monkeypatch, django_capture_on_commit_callbacks
):
    settings.NUDGES, sent, broker_answers = True, [], threading.Event()

    def hanging_send(tasks):
        broker_answers.wait(TIMEOUT_SECONDS)
        sent.extend(tasks)
        return True

    monkeypatch.setattr(background, "send", hanging_send)
    with django_capture_on_commit_callbacks(execute=True):
        background.nudge("clocks.sweep")
    assert sent == []
    broker_answers.set()
    assert wait_for(lambda: sent) == ["clocks.sweep"]

import os
import sys

import pytest

from kariba_site.server import web


@pytest.mark.parametrize(
    ("cores", "processes", "kept_to"),
    [
        ({4, 7}, 2, [{4}, {7}]),
        ({4, 7}, 4, [{4}, {7}, {4}, {7}]),
        ({4, 7}, 3, []),
        ({4, 7}, 1, []),
        (set(range(8)), 2, []),
    ],
)
def test_processes_keep_to_a_core_only_if_each_core_gets_the_same_share(
    monkeypatch, settings, cores, processes, kept_to
):
    asked, settings.WEB_PROCESSES = [], processes
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: cores, raising=False)
    monkeypatch.setattr(os, "sched_setaffinity", lambda _, own: asked.append(own), raising=False)
    for index in range(processes):
        web._keep_to_one_core(index)
    assert asked == kept_to

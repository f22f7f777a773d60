"""A pytest plugin that spares every test the same few costs. No test relies on it."""

import gc
from functools import partial
from pathlib import Path

import pytest
from django.db.backends.signals import connection_created
from django.dispatch import receiver

SQLITE_FILE = "test.sqlite3"  # as in settings.py


def pytest_configure():
    """Makes garbage collection rare, as a web process does, or it takes a tenth of a run."""
    gc.set_threshold(20_000, 50)


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup):
    """Migrating leaves thousands of model classes, which each full collection would go through."""
    gc.collect()
    gc.freeze()


@receiver(connection_created)
def skip_syncing(connection, **_signal):
    """The test database need not survive a power cut. Every other one syncs as a site's does."""
    if connection.vendor == "sqlite" and Path(connection.settings_dict["NAME"]).name == SQLITE_FILE:
        connection.connection.execute("PRAGMA synchronous = OFF")


def with_room(call):
    """Calls from a very large frame, which leaves room for all the frames after it.

    CPython keeps frames in blocks of 16 KiB, and asks the system for a fresh one each time the
    stack grows past the end of a block. Django's deep calls do that millions of times in a run.
    A frame of just over 1 MiB gets a block of 2 MiB.
    """
    return call()


with_room.__code__ = with_room.__code__.replace(co_stacksize=140_000)  # in words of 8 bytes


def pytest_runtest_setup(item):
    item.runtest = partial(with_room, item.runtest)

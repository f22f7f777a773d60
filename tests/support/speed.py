"""A pytest plugin that spares every test the same few costs. No test relies on it."""

import gc
from pathlib import Path

import pytest
from django.db.backends.signals import connection_created
from django.dispatch import receiver

SQLITE_FILE = "test.sqlite3"  # as in settings.py


def pytest_configure():
    """Makes garbage collection rare, or it takes a tenth of a run."""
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

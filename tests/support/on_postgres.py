"""Runs pytest, with this command's arguments, on a private PostgreSQL cluster."""

import os
import subprocess
import sys

from tests.support.services import Postgres


class Unanalysed(Postgres):
    """Gathers no statistics, so that a query has the same plan in every run.

    Autovacuum never sees the rows of a test, which are rolled back. It would note that each table
    is empty, and a test with thousands of rows would then get plans that run for an hour.
    """

    def command(self):
        return [*super().command(), "-c", "autovacuum=off"]


if __name__ == "__main__":
    with Unanalysed() as cluster:
        env = os.environ | {"KARIBA_TEST_DATABASE_URL": cluster.url}
        sys.exit(subprocess.call([sys.executable, "-m", "pytest", *sys.argv[1:]], env=env))

"""Runs pytest, with this command's arguments, on a private PostgreSQL cluster."""

import os
import subprocess
import sys

from tests.support.services import Postgres

if __name__ == "__main__":
    with Postgres() as cluster:
        env = os.environ | {"KARIBA_TEST_DATABASE_URL": cluster.url}
        sys.exit(subprocess.call([sys.executable, "-m", "pytest", *sys.argv[1:]], env=env))

"""How long the panel's lists take to open: `python -m tests.bench.panel`.

It fills SQLite, or the empty database in DATABASE_URL, and asks Django for each page in this
process. A figure is the median of five requests. CPU is this process's: it leaves out PostgreSQL's.
"""

import argparse
import os
import sys
import time
from statistics import median

import django
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

LIMIT_MS = 300
REPEATS = 5
LISTS = """
    / /?page=10 /reports/ /reports/?page=100 /sanctions/ /signals/ /deliveries/ /apps/
    /people/ /people/?page=1000 /people/?q=player999 /people/?q=nobody
    /matches/ /matches/?page=1000 /matches/?status=waiting /matches/?status=annulled
    /matches/?player=player0 /matches/?player=player0&status=active
    /audit/ /audit/?page=1000 /audit/?user=player0 /audit/?action=ban /audit/?until=2020-01-01
"""


def set_up(size, days):
    """Gives a browser and the pages to open. Models cannot be imported before Django is set up."""
    from accounts.models import User  # noqa: PLC0415
    from kariba_site.moderation.models import Report  # noqa: PLC0415
    from tests.bench.fill import fill  # noqa: PLC0415

    call_command("migrate", verbosity=0)
    if User.objects.exists():
        sys.exit("This database has users. Name an empty one in DATABASE_URL.")
    print("Filled in {:.0f} ms, with {:.0f} ms of CPU".format(*timed(lambda: fill(size, days))))
    settings.STAFF_MFA = False
    browser = Client()
    browser.force_login(User.objects.create_superuser("operator"))
    busiest = User.objects.named("player0")
    report = Report.objects.filter(about=busiest.id).earliest("created_at")
    return browser, [*LISTS.split(), f"/people/{busiest.id}/", f"/reports/{report.id}/"]


def timed(call):
    wall, cpu = time.perf_counter(), time.process_time()
    call()
    return 1000 * (time.perf_counter() - wall), 1000 * (time.process_time() - cpu)


def measure(browser, path):
    def load():
        answer = browser.get(f"/admin{path}")
        assert answer.status_code == 200, (path, answer.status_code)

    with CaptureQueriesContext(connection) as queries:
        load()
    count = len(queries)
    wall, cpu = map(median, zip(*(timed(load) for _ in range(REPEATS)), strict=True))
    print(f"{wall:7.0f} {cpu:7.0f} {count:7}  {path}", flush=True)
    return wall


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100_000, help="users, and matches")
    parser.add_argument("--days", type=int, default=365, help="over which they were played")
    options = parser.parse_args()
    os.environ["KARIBA_TEST_DATABASE_URL"] = os.environ.get("DATABASE_URL", "")
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    browser, paths = set_up(options.size, options.days)
    print(f"     ms  CPU ms queries  on {connection.vendor}")
    if slow := [path for path in paths if measure(browser, path) > LIMIT_MS]:
        sys.exit(f"Over {LIMIT_MS} ms: {' '.join(slow)}")


if __name__ == "__main__":
    main()

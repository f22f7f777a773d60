from contextlib import contextmanager

from django.db import connection


@contextmanager
def statements():
    """Collects the SQL that is run. Django's own log has none for a compiled query's cursor."""
    seen = []

    def note(run, sql, *rest):
        seen.append(sql)
        return run(sql, *rest)

    with connection.execute_wrapper(note):
        yield seen

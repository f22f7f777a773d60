"""A worker reads the head of its queue from an index, so a look costs the same under any backlog.

PostgreSQL's statistics seldom know of a backlog. Given an order that no index holds, it joins and
sorts all of it for each batch. SQLite's plan shows such an order even for a few rows.
"""

import re

import pytest
from django.db import connection

from accounts.emails import account_mail
from games.notifications import sweep as deliveries
from games.services import bot_moves
from tests.support.api import start
from tests.support.notices import Post, verify

A_QUEUES_HEAD = re.compile(r'ORDER BY "(\w+)"\."due_at" ASC[^()]* LIMIT \d\d+')


@pytest.mark.django_db
def test_no_queue_is_sorted_to_find_its_head(ana, bobo, clock, monkeypatch):
    Post(monkeypatch)
    verify(ana), verify(bobo)
    ana.user.refresh_from_db()
    account_mail.queue_security_alert(ana.user, account_mail.PASSWORD_CHANGED)
    start(ana, bobo, turn_seconds=60)
    ana.create(bots=["hard"], first_seat=1)
    heads = []

    def note(run, sql, params, *rest):
        if found := A_QUEUES_HEAD.search(sql):
            heads.append((found[1], sql, params))
        return run(sql, params, *rest)

    with connection.execute_wrapper(note):
        clock.wait(seconds=61)
        bot_moves.sweep()
        deliveries.sweep()

    assert {table for table, _, _ in heads} == {
        "accounts_letter",
        "games_match",
        "notifications_delivery",
        "notifications_notification",
    }
    if connection.vendor == "sqlite":
        for _, sql, params in heads:
            steps = connection.cursor().execute(f"EXPLAIN QUERY PLAN {sql}", params).fetchall()
            assert not [step for step in steps if "TEMP B-TREE" in step[-1]], sql

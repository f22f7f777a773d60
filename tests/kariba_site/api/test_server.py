import re
from datetime import UTC, datetime

import pytest
import time_machine

from kariba_site import __version__
from tests.support.api import ok


def test_anyone_may_ask_what_the_server_offers(visitor, settings):
    settings.MIN_TURN_SECONDS, settings.TERMS_URL = 7, "https://kariba.example/terms"
    with time_machine.travel(datetime(2027, 1, 7, tzinfo=UTC), tick=False):
        facts = ok(visitor.get("/server", {"Authorization": "Bearer revoked"}))
    assert (facts["version"], facts["time"]) == (__version__, "2027-01-07T00:00:00.000000Z")
    assert facts["animals"][::7] == [
        {"number": 1, "name": "mouse"},
        {"number": 8, "name": "elephant"},
    ]
    assert facts["variants"] == ["standard", "open_play"]
    assert facts["limits"]["min_turn_seconds"] == 7
    assert facts["links"]["terms"] == settings.TERMS_URL
    assert facts["links"]["privacy"] == "http://testserver/privacy"


@pytest.mark.parametrize("accept", ["text/html", "application/json"])
def test_the_docs_page_loads_only_from_this_server(client, accept):
    page = client.get("/api/v1/docs", headers={"Accept": accept}).text
    links = re.findall(r'(?:src|href)="([^"]*)"', page)
    assert any("swagger-ui-bundle" in link for link in links)
    for link in links:
        assert re.match(r"/\w", link)
        assert client.head(link).status_code == 200


def test_the_docs_page_reads_our_schema_and_calls_no_validator(client):
    script = client.get("/api/v1/docs?script=").text
    assert "/api/v1/schema" in script
    assert '"validatorUrl": null' in script
    assert "://" not in script

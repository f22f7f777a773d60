import pytest
from django.http import HttpResponse
from django.utils.cache import patch_vary_headers

from accounts.lib.api.vary import vary_on


@pytest.mark.parametrize("before", [None, "Cookie", "Cookie, ORIGIN", "X-Origin, Origin-Id", "*"])
def test_it_adds_a_header_as_django_does(before):
    ours, djangos = (HttpResponse(headers={"Vary": before} if before else {}) for _ in range(2))
    vary_on(ours, "origin")
    patch_vary_headers(djangos, ["origin"])
    assert ours["Vary"] == djangos["Vary"]

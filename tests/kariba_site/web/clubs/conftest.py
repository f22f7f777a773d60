import pytest

from games.clubs import services


@pytest.fixture
def club(ana, bobo):
    """Ana's private club, with Bobo in it."""
    club = services.create(ana.user, "The Waterhole", "We play on Sundays.")
    services.join(bobo.user, club.id, club.join_code)
    club.url, club.link = f"/clubs/{club.id}", f"/clubs/join/{club.join_code}"
    return club

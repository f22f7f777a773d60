import re

from games.analysis import services
from games.bots.hard import player
from tests.support.api import play_out


def test_the_replay_page_offers_an_analysis_and_then_shows_its_chart_and_three_moves(
    browse, ana, monkeypatch
):
    monkeypatch.setattr(player, "appraise", lambda view, played: (played, -view["turn"] / 10))
    match = play_out(ana.create(bots=["easy"]), ana)
    browser, page = browse(ana), f"/matches/{match['id']}/replay"
    assert "Analyse this match" in browser.get(page).text
    assert not services.sweep()

    assert "The bot is thinking." in browser.post(f"{page}/analysis", follow=True).text
    while services.sweep():
        pass
    panel = browser.get(f"{page}/analysis", headers={"HX-Request": "true"}).text
    assert re.findall(r"\?turn=(\d+)", panel) == [str(match["turn"] - back) for back in (1, 2, 3)]
    assert panel.count("<polyline") >= 2
    assert "hx-trigger" not in panel


def test_a_running_match_gets_none(browse, ana):
    browse(ana).post(f"/matches/{ana.create(bots=['easy'])['id']}/replay/analysis")
    assert not services.Analysis.objects.exists()

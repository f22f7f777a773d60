from importlib import import_module
from pathlib import Path

from games import migrations
from games.models import Match
from tests.support.api import start

[FILLING] = Path(migrations.__file__).parent.glob("*_fill_glance.py")
glance_of = import_module(f"games.migrations.{FILLING.stem}").glance_of


def test_the_index_and_its_migration_follow_every_move_of_a_match(ana, bobo):
    match = start(ana, bobo, games=2, variant="open_play")
    view = ana.view(match)
    while view["status"] == "active":
        stored, game = Match.objects.get(), view["game"]
        assert stored.glance == glance_of(stored)
        last = stored.glance.pop("last_move")
        assert stored.glance == {
            "game_number": game["number"],
            "waterhole": game["waterhole"],
            "scores": game["scores"],
        }
        assert bool(last) == bool(game["recent_moves"])
        if last:
            assert last.items() <= (game["recent_moves"][-1] | {"auto": False}).items()
        view = (ana, bobo)[view["to_move"]].move(match)
    assert Match.objects.get().glance is None

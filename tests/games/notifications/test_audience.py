"""Everything that can happen in a match is done for real, and must have words and an audience."""

import json
import re
from typing import NamedTuple, get_args

import pytest
from django.utils import translation

from accounts import preferences
from games import selectors, wording
from games.engine import events
from games.engine.state import Ending
from games.models import Match
from games.notifications import audience, messages
from games.notifications.channels import hand_out
from games.notifications.messages import about_no_match
from games.notifications.models import ABOUT_A_CHILD, ABOUT_FRIENDS, Notification
from games.services import rulings
from games.store import log
from games.store.verify import verify
from games.wording import clubs, tournaments
from kariba_site.api.server import schema_json
from tests.games.notifications.stage import Stage
from tests.support.api import start
from tests.support.notices import inbox
from tests.support.server import ROOT

CYRILLIC = re.compile("[а-я]")


class Story(NamedTuple):
    """`steps` are methods of `Stage`. The rest is what the last step must bring about."""

    steps: str
    events: str  # with their reasons
    told: dict  # to whom: each notification's type, and how its title and lines begin
    ending: str | None = None


def finished(why_to_ana, why_to_bobo):
    return {
        "ana": f"match_finished: Your match against bobo {why_to_ana}",
        "bobo": f"match_finished: Your match against ana {why_to_bobo}",
    }


INVITED = "invited: You are invited to play with ana | ana has kept a seat for you."
DECLINED = "invitation_declined: bobo declined your invitation | You can invite someone else"
LEFT = "player_left: bobo left your match before the start"
REMOVED = "removed: You have no seat in the match with ana any more | "
MORE_TIME = "time_given: You have more time against bobo | Move by … | "
MOVED = "deadline_moved: Your deadline against bobo has moved | Move by … | "
GOES_ON = "abort_declined: Your match against ana goes on | ana "
STOPPED = "was called off | A moderator stopped the match."
ANNULLED = "match_finished: A moderator has annulled your match … | A moderator annulled the"
STAND_IN = "stand_in_moved: A stand-in moved for you against bobo | "
STORIES = [
    Story("open", "match_created player_joined", {}),
    Story("open invite", "player_invited", {"bobo": INVITED}),
    Story("open join", "player_joined", {}),
    Story("open invite leave", "player_left", {"ana": DECLINED}),
    Story("open invite block", "player_left", {"ana": DECLINED}),
    Story("open join leave", "player_left", {"ana": LEFT}),
    Story("open join expel", "player_left", {"ana": LEFT}),
    Story("open join remove", "player_left", {"bobo": REMOVED + "The host removed you."}),
    Story("open invite remove", "player_left", {"bobo": "removed: ana withdrew the invitation"}),
    Story(
        "open fill",
        "player_joined game_started",
        {"ana": "match_started: Your match against Easy bot 1, Easy bot 2 … your_turn:"},
    ),
    Story(
        "open invite call_off",
        "match_aborted/creator_left",
        {"bobo": "match_finished: Your match against ana was called off | ana called the match"},
        "creator_left",
    ),
    Story(
        "open expire",
        "match_aborted/expired",
        {"ana": "match_finished: Your match was called off | Not enough players joined in time."},
        "expired",
    ),
    Story(
        "open_one_too_many join",
        "player_joined game_started match_unrated/same_players",
        dict.fromkeys(("ana", "bobo"), "match_started: … has started | This match is not rated: "),
    ),
    Story(
        "start move",
        "move_played",
        {"bobo": "your_turn: Your turn against ana | Move by … | ana played 1 "},
    ),
    Story(
        "start play_out",
        "move_played game_finished match_finished",
        dict.fromkeys(("ana", "bobo"), "… | The last card was played. | Cards chased: ana ("),
        "played_out",
    ),
    Story(
        "start resign",
        "player_forfeited/resigned match_finished",
        finished("is over | You win! | bobo resigned.", "is over | ana wins | You resigned."),
        "resigned",
    ),
    Story(
        "start expel",
        "player_forfeited/removed match_finished",
        finished("… | bobo was removed from the match.", "… | You were removed from the match."),
        "removed",
    ),
    Story(
        "start_strict miss",
        "player_forfeited/timed_out match_finished",
        {
            "ana": "timed_out: You ran out of time … | bobo wins | You ran out of time.",
            "bobo": "match_finished: … | You win! | ana ran out of time.",
        },
        "timed_out",
    ),
    Story(
        "start miss",
        "move_played",
        {"ana": STAND_IN + "A stand-in played … for you.", "bobo": "your_turn: … for ana."},
    ),
    Story(
        "start miss reply miss",
        "move_played",
        {"ana": STAND_IN + "One more miss loses the match.", "bobo": "your_turn:"},
    ),
    Story(
        "start miss reply miss reply",
        "move_played",
        {"ana": "your_turn: … | Move by … | One more miss loses the match."},
    ),
    Story("start_three resign", "player_forfeited/resigned", {}),
    Story(
        "start offer",
        "abort_offered",
        {"ana": "abort_offered: bobo offers to call your match off | If everyone agrees"},
    ),
    Story("start_three offer agree", "abort_offered", {}),
    Story("start offer withdraw", "abort_withdrawn", {}),
    Story("start offer decline", "abort_declined", {"bobo": GOES_ON + "declined to call"}),
    Story("start offer move", "move_played", {"bobo": GOES_ON + "played on, so … your_turn:"}),
    Story(
        "start_three agree resign",
        "player_forfeited/resigned",
        dict.fromkeys(("ana", "cleo"), "abort_declined: … | bobo is out of the match, so"),
    ),
    Story(
        "start offer agree",
        "abort_offered match_aborted/agreed",
        {"bobo": "match_finished: Your match against ana was called off | The players agreed"},
        "agreed",
    ),
    Story(
        "start give_time",
        "deadline_moved/more_time",
        {"ana": MORE_TIME + "bobo added 1 hour 30 minutes to the turn."},
    ),
    Story(
        "start extend",
        "deadline_moved/moderator",
        {"ana": MORE_TIME + "A moderator added 2 hours to the turn."},
    ),
    Story("start outage", "deadline_moved/outage", {"ana": MOVED + "The site was down, so 2 days"}),
    Story(
        "run_fast start set_back",
        "deadline_moved/clock",
        {"ana": MOVED + "The site's clock was corrected, so the turn began again."},
    ),
    Story("start go_away", "deadline_moved/vacation", {}),
    Story("start go_away come_back", "deadline_moved/vacation", {}),
    Story("start ban", "deadline_moved/review", {"ana": "sanctioned: Your account is banned"}),
    Story("start abort", "match_aborted/moderator", finished(STOPPED, STOPPED), "moderator"),
    Story(
        "start resign annul",
        "match_annulled/moderator",
        dict.fromkeys(("ana", "bobo"), ANNULLED),
        "resigned",
    ),
    Story(
        "start repair",
        "deadline_moved/repair",
        {"ana": MORE_TIME + "The match could not be opened, so 3 hours went back on the clock."},
    ),
    Story(
        "open join expel_host",
        "match_aborted/creator_removed",
        {"bobo": "match_finished: … was called off | The host could no longer play"},
        "creator_removed",
    ),
    Story(
        "open_one_too_many invite",
        "player_invited",
        {"bobo": INVITED + " | This match will not be rated: "},
    ),
    Story(
        "start_tournament cancel_tournament",
        "match_aborted/cancelled",
        dict.fromkeys(("ana", "bobo"), "…match_finished: … called off | The tournament was cancel"),
        "cancelled",
    ),
    Story("start write", "", {"ana": "message: bobo wrote in your match's chat"}),
    Story(
        "start resign rematch",
        "match_created player_joined player_invited",
        {"bobo": "invited: ana offers you a rematch | ana has kept a seat for you."},
    ),
    Story(
        "start resign rematch leave",
        "player_left",
        {"ana": "invitation_declined: bobo declined the rematch | You can invite someone else"},
    ),
]
# What else a player can do to a match. It changes nothing for anyone else.
PRIVATE = {"seen", "messages/read", "code", "plan"}
ACTED = {
    *("moves", "join", "leave", "resign", "abort", "abort/decline", "more-time"),
    *("rematch", "invite", "remove", "bots", "messages"),
}


def notices(player):
    """As the API lists them, but also for someone who is banned."""
    player.user.refresh_from_db()
    rows = list(player.user.notifications.exclude(type="deadline_near").order_by("at"))
    return dict(zip(rows, messages.compose_all(rows), strict=True))


def name_of(event):
    return event.type + (f"/{event.reason}" if hasattr(event, "reason") else "")


@pytest.mark.parametrize("story", STORIES, ids=lambda story: story.steps)
def test_what_happens_has_words_and_reaches_whom_it_concerns(story, clock, sign_up):
    people = {name: sign_up(name) for name in ("ana", "bobo", "cleo")}
    stage = Stage(clock=clock, **people)
    *first, last = story.steps.split()
    for step in first:
        getattr(stage, step)()
    known, seqs = set(Notification.objects.all()), dict(Match.objects.values_list("id", "seq"))
    getattr(stage, last)()

    match = Match.objects.get(pk=stage.match["id"])
    added = log.entries(match.id, seqs.get(match.id, 0))
    assert {name_of(entry.event) for entry in added} == set(story.events.split())
    assert (match.ending, verify(match.id)) == (story.ending, [])
    for name, player in people.items():
        fresh = [words for row, words in notices(player).items() if row not in known]
        text = " ".join(f"{each.type}: " + " | ".join([each.title, *each.lines]) for each in fresh)
        pattern = (
            ".*".join(map(re.escape, story.told[name].split("…"))) if name in story.told else "$"
        )
        assert re.match(pattern, text), (name, text)
        if last != "play_out":
            assert len({each.type for each in fresh}) == len(fresh)  # told once
        with translation.override("bg"):
            lines = [
                line for each in notices(player).values() for line in (each.title, *each.lines)
            ]
        assert [line for line in lines if not CYRILLIC.search(line)] in ([], ["Be kind."])
    for seat in (0, 1, None):
        check_words(match, added, seat)


def check_words(match, added, seat):
    view = selectors.match_view(log.load(match.id), seat)
    for shown in (selectors.entry_view(entry, seat) for entry in added):
        english = wording.event(view, shown)
        assert re.fullmatch(r"[^%_]+\.", english)
        assert not re.search(r"-\d|Bot \d", english)
        if shown["type"] in ("deadline_moved", "match_aborted", "match_unrated"):
            assert english != wording.event(view, shown | {"reason": "unheard_of"})
        with translation.override("bg"):
            assert CYRILLIC.search(wording.event(view, shown))


def reasons_in_the_source():
    """Each event with a reason that the source gives it, by a literal or a constant."""
    constants = {"REASON": rulings.REASON, "CLOCK_SET_BACK": events.CLOCK_SET_BACK}
    constants |= {"CANCELLED": rulings.CANCELLED}
    makers = {
        "DeadlineMoved(": "deadline_moved",
        "_owed(table, ": "deadline_moved",
        "MatchAborted(": "match_aborted",
        "endings.abort(table.state, ": "match_aborted",
        "endings.annul(table.state, ": "match_annulled",
        "MatchUnrated(": "match_unrated",
    }
    paths = [path for top in ("games", "kariba_site") for path in (ROOT / top).rglob("*.py")]
    source = "\n".join(path.read_text() for path in paths)
    for maker, kind in makers.items():
        for text, name in re.findall(re.escape(maker) + r'\s*(?:"(\w+)"|([A-Z_]+)\b)', source):
            yield f"{kind}/{text or constants[name]}"
    yield from (f"player_forfeited/{reason}" for reason in get_args(events.ForfeitReason))


def test_the_stories_cover_every_event_reason_and_ending():
    covered = {name for story in STORIES for name in story.events.split()}
    kinds = get_args(events.Event)
    assert {name.partition("/")[0] for name in covered} == {kind.type for kind in kinds}
    assert {name for name in covered if "/" in name} == set(reasons_in_the_source())
    assert {story.ending for story in STORIES} == {None, *get_args(Ending)}
    assert set(audience.RULES) == set(kinds)
    assert set(wording.events.WORDS) == {kind.type for kind in kinds}
    decided = {f"deadline_moved/{reason}" for reason in audience.DEADLINE_RULES}
    assert decided == {name for name in covered if name.startswith("deadline_moved")}


def test_whatever_a_player_can_do_to_a_match_has_a_story_or_is_private():
    paths = json.loads(schema_json())["paths"]
    changing = [path for path in paths if set(paths[path]) - {"get", "parameters"}]
    actions = {found[1] for path in changing if (found := re.search(r"/matches/{\w+}/(.+)", path))}
    assert actions == ACTED | PRIVATE


def test_every_type_of_notification_has_words(ana):
    told = " ".join(text for story in STORIES for text in story.told.values())
    facts = {"kind": "mute", "reason": "", "until": None}
    unknown = about_no_match(Notification(user=ana.user, type="unheard_of"))
    elsewhere = {"deadline_near", "export_finished", *tournaments.TYPES}  # their tests read them
    elsewhere |= {*ABOUT_FRIENDS, *ABOUT_A_CHILD, *clubs.TYPES}
    for kind in set(preferences.TYPES) - {*re.findall(r"(\w+):", told), *elsewhere}:
        assert about_no_match(Notification(user=ana.user, type=kind, data=facts)) != unknown, kind


def test_a_reminder_says_what_is_at_stake(clock, ana, bobo):
    start(ana, bobo, on_timeout="forfeit")
    clock.wait(days=1, hours=13)
    hand_out()
    reminder = inbox(ana)[-1]
    assert reminder["title"] == "Time is running out against бобо"
    assert reminder["lines"][1] == "If your time runs out, you lose the match."

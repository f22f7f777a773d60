import pytest

from kariba_site import __version__
from tests.support.server import Server

BAD_SETTING = {"KARIBA_MIN_TURN_SECONDS": "soon"}


@pytest.mark.parametrize("arguments", [[], ["--help"]])
def test_help_leads_with_our_commands_and_makes_no_data_folder(tmp_path, arguments):
    site = Server(tmp_path)
    text = site.command(*arguments).stdout
    places = [text.index(name) for name in ("serve", "replay", "verify", "migrate")]
    assert places == sorted(places)
    assert "runserver" not in text
    assert not site.data_dir.exists()


def test_version_is_ours_and_not_djangos(tmp_path):
    assert Server(tmp_path).command("--version").stdout == f"kariba {__version__}\n"


@pytest.mark.parametrize("command", ["serve", "migrate"])
def test_a_bad_setting_is_one_line_that_names_it(tmp_path, command):
    result = Server(tmp_path, BAD_SETTING).command(command)
    [line] = result.stderr.splitlines()
    assert result.returncode == 1
    assert "KARIBA_MIN_TURN_SECONDS" in line


def test_replay_needs_no_settings_and_no_data_folder(tmp_path):
    site = Server(tmp_path, BAD_SETTING)
    [line] = site.command("replay", "absent.json").stderr.splitlines()
    assert "absent.json" in line
    assert not site.data_dir.exists()


def test_runserver_points_to_serve(tmp_path):
    result = Server(tmp_path).command("runserver")
    assert result.returncode == 1
    assert "kariba serve" in result.stderr

"""The `kariba` command: our own commands first, and Django's behind them."""

import sys
import textwrap
from argparse import ArgumentParser
from dataclasses import dataclass
from pathlib import Path

import django
from django.conf import settings
from django.core import management
from django.core.exceptions import ImproperlyConfigured
from django.core.management.base import handle_default_options
from django.db import DatabaseError

from kariba_site import __version__
from kariba_site.server import macos


@dataclass(frozen=True)
class Command:
    summary: str
    # The app of a command that runs with no settings, database or data folder.
    offline_in: str | None = None


COMMANDS = {
    "serve": Command("Run web, worker and beat together until stopped"),
    "replay": Command("Check a match record and print its result", offline_in="games"),
    "verify": Command("Replay every stored match and compare it with the database"),
    "doctor": Command("Check the settings and services, and say what to do"),
    "backup": Command("Write the whole site to one file"),
    "restore": Command("Bring a site back from such a file"),
    "invite": Command("Print a code that lets someone register"),
    "resetmfa": Command("Remove a second factor that someone has lost"),
    "web": Command("Run the web server alone"),
    "worker": Command("Run the workers alone"),
    "beat": Command("Run beat alone, which asks for sweeps"),
    "bot": Command("Read match views, and print a bot's moves", offline_in="games"),
    "arena": Command("Play bots against each other", offline_in="games"),
    "connect": Command("Play on a server as a bot, with your own program", offline_in="games"),
    "train": Command("Train the weights of the hard bot", offline_in="games"),
}
DJANGO_APPS = ("core", "contrib/auth")
FORKING = {"serve", "web", "worker", "beat"}
DEVELOPMENT_SERVERS = {"runserver", "testserver"}


def main() -> None:
    match sys.argv[1:]:
        case [] | ["help" | "--help" | "-h"]:
            sys.stdout.write(_help())
        case ["version" | "--version"]:
            sys.stdout.write(f"kariba {__version__}\n")
        case ["help", name] if not name.startswith("-"):
            _run(name, ["--help"])
        case [name, *arguments]:
            _run(name, arguments)


def _run(name: str, arguments: list[str]) -> None:
    if name in DEVELOPMENT_SERVERS:
        sys.exit(f"Use `kariba serve` in place of `{name}`.")
    if name in FORKING:
        macos.restart_for_forking()
    argv = ["kariba", name, *arguments]
    if name in COMMANDS and (app := COMMANDS[name].offline_in):
        settings.configure()
        management.load_command_class(app, name).run_from_argv(argv)
    else:
        _set_up(arguments)
        _execute(argv)


def _execute(argv: list[str]) -> None:
    """Run the command, and give a database's error one line: Django's commands give a traceback."""
    try:
        management.execute_from_command_line(argv)
    except DatabaseError as error:
        if "--traceback" in argv:
            raise
        from kariba_site.ops import probes  # noqa: PLC0415 - it needs the settings

        sys.exit(f"kariba: {probes.explain_database_error(error)}")


def _set_up(arguments: list[str]) -> None:
    """Load the settings here: Django's own entry point hides or buries a bad one."""
    parser = ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--settings", default="kariba_site.settings")
    parser.add_argument("--pythonpath")
    handle_default_options(parser.parse_known_args(arguments)[0])
    try:
        django.setup()
    except ImproperlyConfigured as error:
        sys.exit(f"kariba: {error}")


def _help() -> str:
    ours = "".join(f"  {name:<10}{command.summary}\n" for name, command in COMMANDS.items())
    djangos = textwrap.indent(textwrap.fill(", ".join(_django_commands()), 76), "  ")
    return (
        f"usage: kariba COMMAND [options]\n\nCommands:\n{ours}\n"
        f"Django's commands:\n{djangos}\n\n"
        "`kariba COMMAND --help` explains one; `kariba --version` prints the version.\n"
    )


def _django_commands() -> list[str]:
    """Lists Django's commands without the settings, so that help creates no data folder."""
    folders = [Path(django.__file__).parent / app / "management" for app in DJANGO_APPS]
    names = {name for folder in folders for name in management.find_commands(str(folder))}
    return sorted(names - DEVELOPMENT_SERVERS)

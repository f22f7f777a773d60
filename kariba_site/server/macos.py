"""Lets forked children look up names on macOS, whose system libraries do not expect a fork."""

import os
import sys

# Each turns off something that is known to crash a forked child.
FORK_SAFETY = {
    "OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES",  # Objective-C's abort when a class is first used
    "OS_ACTIVITY_MODE": "disable",  # the system's logging inside getaddrinfo
    "PGGSSENCMODE": "disable",  # libpq's search for Kerberos tickets
}


def restart_for_forking() -> None:
    """On macOS, starts this command again with `FORK_SAFETY` in its environment.

    The system reads those values as a process starts, so setting them here would be too late. A
    value that the operator has set is kept.
    """
    if sys.platform == "darwin" and not FORK_SAFETY.keys() <= os.environ.keys():
        arguments = [sys.executable, *sys.orig_argv[1:]]
        os.execve(sys.executable, arguments, FORK_SAFETY | dict(os.environ))  # noqa: S606

"""Keeps one forked child running for each role, and stops them all together."""

import contextlib
import gc
import logging
import multiprocessing
import os
import resource
import signal
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess

logger = logging.getLogger(__name__)

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
STOP_SECONDS = 5
MAX_DEATHS = 5
DEATHS_SECONDS = 10
MAC_OPEN_FILES = 10240  # macOS says that there is no limit, and may refuse more than this


@dataclass(frozen=True)
class Role:
    """One process. `run` does its work, and must end soon after SIGTERM."""

    name: str
    run: Callable[[], object]


class KeepsDying(Exception):
    """A role died so often that another restart would not help."""


class Supervisor:
    def __init__(self, roles: Sequence[Role]) -> None:
        self.roles = roles
        self.children: dict[Role, BaseProcess] = {}
        self.deaths: dict[Role, list[float]] = defaultdict(list)
        self.stop_asked, self.ask_stop = os.pipe()
        # Only the supervisor holds the writing end: however it dies, the children see it close.
        self.lifeline, self.lifeline_held = os.pipe()

    def run(self, on_started: Callable[[], object] = lambda: None) -> None:
        """Return after Ctrl-C or SIGTERM, or raise `KeepsDying`. No child is left either way."""
        _allow_many_sockets()
        for number in STOP_SIGNALS:
            signal.signal(number, lambda *_: os.write(self.ask_stop, b"."))
        gc.collect()
        gc.freeze()  # or each child's collector would copy the pages that they share
        try:
            for role in self.roles:
                self._start(role)
            on_started()
            self._watch()
        finally:
            self._stop_all()

    def _watch(self) -> None:
        while True:
            ready = wait([self.stop_asked, *(child.sentinel for child in self.children.values())])
            if self.stop_asked in ready:
                return
            for role in self.roles:
                if self.children[role].sentinel in ready:
                    self._restart(role)

    def _restart(self, role: Role) -> None:
        child = self.children[role]
        child.join()
        now = time.monotonic()
        self.deaths[role] = [at for at in self.deaths[role] if now - at < DEATHS_SECONDS] + [now]
        if len(self.deaths[role]) >= MAX_DEATHS:
            raise KeepsDying(f"{role.name} keeps dying (exit code {child.exitcode}), so all stop.")
        logger.warning("%s died (exit code %s) and is restarted.", role.name, child.exitcode)
        self._start(role)

    def _start(self, role: Role) -> None:
        fork = multiprocessing.get_context("fork")
        child = fork.Process(target=self._be_child, args=[role], name=role.name)
        # Signals wait until the child has dropped the supervisor's handlers.
        signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
        try:
            child.start()
            self.children[role] = child
        finally:
            signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)

    def _be_child(self, role: Role) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        os.close(self.lifeline_held)
        threading.Thread(target=_end_with_supervisor, args=[self.lifeline], daemon=True).start()
        signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
        role.run()

    def _stop_all(self) -> None:
        for child in self.children.values():
            child.terminate()
        deadline = time.monotonic() + STOP_SECONDS
        for child in self.children.values():
            child.join(max(0, deadline - time.monotonic()))
            child.kill()
            child.join()


def _end_with_supervisor(lifeline: int) -> None:
    os.read(lifeline, 1)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(STOP_SECONDS)
    os._exit(1)


def _allow_many_sockets() -> None:
    """Raises the limit on open files: streams and deliveries need more than is usual."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    most = MAC_OPEN_FILES if hard == resource.RLIM_INFINITY else hard
    with contextlib.suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, most), hard))

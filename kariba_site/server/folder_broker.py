"""The broker that needs no server: a folder for each queue, a file for each waiting task.

Kombu's own file transport lets a worker read a half-written message, and piles messages up while
no worker runs. Our tasks take no arguments, so here a newer message replaces the one that waits.
"""

import contextlib
import fcntl
import os
from collections.abc import Iterator
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import virtual
from kombu.utils.json import dumps, loads


class Channel(virtual.Channel):
    do_restore = False

    def _put(self, queue: str, message: dict[str, Any], **_options: Any) -> None:
        with self._locked(queue) as folder:
            (folder / f"{message['headers']['task']}.json").write_text(dumps(message))

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        for name in self._waiting(queue):
            file = self._folder(queue) / name
            # Another worker may have taken it, or a crash may have cut it short.
            with self._locked(queue), contextlib.suppress(FileNotFoundError, ValueError):
                content = file.read_bytes()
                file.unlink()
                return loads(content)
        raise Empty

    def _waiting(self, queue: str) -> list[str]:
        """An idle worker asks four times a second, and a glob would cost it far more."""
        try:
            names = os.listdir(self._folder(queue))  # noqa: PTH208
        except FileNotFoundError:
            return []
        return [name for name in names if name.endswith(".json")]

    def _folder(self, queue: str) -> Path:
        transport: Any = self.connection
        return Path(transport.client.transport_options["folder"], queue)

    @contextlib.contextmanager
    def _locked(self, queue: str) -> Iterator[Path]:
        folder = self._folder(queue)
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / "lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield folder


class Transport(virtual.Transport):
    Channel = Channel
    driver_type = driver_name = "folder"
    polling_interval = 0.25

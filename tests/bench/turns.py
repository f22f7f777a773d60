"""Two processes that take turns, so that a slow spell of the machine slows both alike."""

import os
from contextlib import contextmanager
from pathlib import Path

PLACES = (0, 1)


def prepare(folder):
    """Makes a pipe for each process, on which it waits for its turn."""
    for place in PLACES:
        os.mkfifo(Path(folder, str(place)))


@contextmanager
def joined(folder, place):
    """Waits for the other process, and gives a context manager that lasts one turn."""
    modes = ["rb" if each == place else "wb" for each in PLACES]
    with (
        Path(folder, "0").open(modes[0], buffering=0) as first,
        Path(folder, "1").open(modes[1], buffering=0) as second,
    ):
        own, other = (first, second) if place == 0 else (second, first)

        @contextmanager
        def turn():
            assert own.read(1), "the other process has ended"
            yield
            other.write(b".")

        if place == 1:
            other.write(b".")
        yield turn
        if place == 0:  # or the other's last turn would end on a closed pipe
            own.read(1)

"""The wall clock of the simulation's servers. The machine's own is never touched.

`patched.py` adds the seconds in one shared file to the time that each server process reads.
"""

import asyncio
import mmap

HOUR, MONTH = 3600, 30 * 24 * 3600
# How many seconds fast the clock runs, and for how long. A heartbeat may miss the brief ones.
ERRORS = [
    (HOUR, 5),
    (MONTH, 0.4),
    (-HOUR, 0.4),
    (-MONTH, 5),
    (MONTH, 5),
    (HOUR, 0.4),
    (-HOUR, 5),
    (-MONTH, 0.4),
]
REST_SECONDS = 4


class WallClock:
    def __init__(self, folder):
        path = folder / "seconds-fast"
        path.write_bytes(bytes(8))
        with path.open("r+b") as file:
            self.shared = memoryview(mmap.mmap(file.fileno(), 8)).cast("q")
        self.env = {"SIMULATION_CLOCK": str(path)}
        self.steps = 0

    async def go_wrong(self, number, begin_a_turn):
        """One error, put right, with a turn begun before it, during it and after it."""
        seconds_fast, lasting = ERRORS[number % len(ERRORS)]
        await begin_a_turn()
        self.set(seconds_fast)
        await asyncio.gather(begin_a_turn(), asyncio.sleep(lasting))
        self.set(0)
        await begin_a_turn()
        await asyncio.sleep(REST_SECONDS)

    def set(self, seconds_fast):
        self.shared[0] = seconds_fast
        self.steps += 1


def true_time(stamp, stored_at):
    """When a server really made `stamp`. PostgreSQL, whose clock is right, stored it just after."""
    candidates = [stamp, *(stamp - seconds_fast for seconds_fast, _ in ERRORS)]
    return min(candidates, key=lambda each: abs(each - stored_at))

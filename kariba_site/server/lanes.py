"""A web process's threads, shared out by person.

Each person has a lane, and only the first job of a lane stands in the threads' queue. So a person
holds one thread at most, and with it one database connection, one password hash and one place among
SQLite's writers. Lanes are touched only on the event loop.
"""

import asyncio
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Hashable
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, NamedTuple, Protocol, TypeVar

T = TypeVar("T")

WAIT_SECONDS, WATCH_SECONDS = 10.0, 0.25  # for a job to start; between looks at those that wait
MOST_WAITING = 200  # in one lane: a class behind one address may load its first page together
REFUSAL_SECONDS = 1.0  # or a client that asks again at once would keep the loop busy

# Threads take turns at Python, so even one that is always busy slows the rest.
SHARE = 0.1  # of the process's time, for one person while others are about
CROWD_SHARE = 0.2  # a class may sign in together from one address
SAVED_SECONDS = 5.0  # a share that is not used is kept for this long
LONGEST_REST_SECONDS = 2.0  # an outage makes every request slow, and is nobody's debt

# A lane is heavy once it has spent this much of `SAVED_SECONDS`. It then lets running jobs end
# before it starts one, so that a newcomer seldom meets two heavy ones together.
HEAVY_SECONDS, HEAVY_WITH_BACKLOG_SECONDS = 2.5, 0.5
GIVE_WAY_SECONDS, LOOK_SECONDS = 0.1, 0.005  # at most so long, and looking so often
# After each query, a thread waits this long for Python if another is computing: 5 ms is usual.
# Switching so often costs time, so it is done only beside a heavy lane, or one with a backlog.
QUICK_SWITCH_SECONDS = 0.0001


class Crowd(NamedTuple):
    """The key of a lane that many people may share."""

    name: Hashable


class Caller(Protocol):
    def key(self) -> Hashable:
        """Names the lane, and may change while a job waits. None is a lane for that job alone."""

    def is_gone(self) -> bool: ...


class NotStarted(Exception):
    """The job was dropped, and did nothing."""


class Gone(NotStarted):
    """Its client had left."""


class Greedy(NotStarted):
    """It stood behind too many of the same person's."""


class Busy(NotStarted):
    """No thread came free."""


class _Job:
    def __init__(self, caller: Caller, work: Callable[[], Any], droppable: bool) -> None:
        self.caller, self.work, self.droppable = caller, work, droppable
        self.future: asyncio.Future[Any] = asyncio.get_running_loop().create_future()
        self.claim = threading.Lock()  # taken for good, by whoever starts it or drops it


class _Lane:
    def __init__(self, key: Hashable, now: float) -> None:
        self.key = key
        self.share = CROWD_SHARE if isinstance(key, Crowd) else SHARE
        self.waiting: deque[_Job] = deque()
        self.busy = False  # its first job is with the threads, or it rests
        self.due = now - SAVED_SECONDS  # when its share will have paid for what it has used


class Lanes:
    def __init__(self, threads: int) -> None:
        self.threads, self.started = threads, False
        self.ready: SimpleQueue[tuple[_Lane, _Job]] = SimpleQueue()
        self.running: set[_Lane] = set()
        self.heavy: set[_Lane] = set()
        self.by_key: dict[Hashable, _Lane] = {}
        self.deadlines: dict[_Job, float] = {}
        self.watching = False
        self.tidy_at = 0.0
        self.usual_switch = sys.getswitchinterval()

    async def run(self, caller: Caller, work: Callable[[], T]) -> T:
        """Does `work` on a thread in the caller's turn, or raises `NotStarted`."""
        lane = self._lane(caller.key())
        if len(lane.waiting) >= MOST_WAITING:
            await asyncio.sleep(REFUSAL_SECONDS)
            raise Greedy
        job = _Job(caller, work, droppable=True)
        self._join(lane, job)
        self.deadlines[job] = time.monotonic() + WAIT_SECONDS
        if not self.watching:
            self._watch()
        try:
            result: T = await job.future
        finally:
            del self.deadlines[job]
        return result

    async def go_on(self, caller: Caller, work: Callable[[], T]) -> T:
        """As `run`, for more of a request that has begun, which is never dropped."""
        job = _Job(caller, work, droppable=False)
        self._join(self._lane(caller.key()), job)
        result: T = await job.future
        return result

    def _lane(self, key: Hashable) -> _Lane:
        now = time.monotonic()
        if key is None:
            return _Lane(key, now)
        if now >= self.tidy_at:
            idle = now - 2 * SAVED_SECONDS
            self.by_key = {
                k: lane for k, lane in self.by_key.items() if lane.busy or lane.due > idle
            }
            self.tidy_at = now + SAVED_SECONDS
        return self.by_key.get(key) or self.by_key.setdefault(key, _Lane(key, now))

    def _join(self, lane: _Lane, job: _Job) -> None:
        if not self.started:  # not sooner: a thread would not outlive the fork
            self.started = True
            for number in range(self.threads):
                threading.Thread(target=self._work, name=f"web_{number}", daemon=True).start()
        lane.waiting.append(job)
        if not lane.busy:
            self._advance(lane)

    def _advance(self, lane: _Lane, since: float | None = None) -> None:
        """Hands the lane's first job to the threads, now or after a pause."""
        while lane.waiting and (key := lane.waiting[0].caller.key()) != lane.key:
            self._join(self._lane(key), lane.waiting.popleft())
        lane.busy = bool(lane.waiting)
        if not lane.busy:
            return
        now = time.monotonic()
        spent = lane.due - (now - SAVED_SECONDS)
        is_heavy = spent > (HEAVY_WITH_BACKLOG_SECONDS if len(lane.waiting) > 1 else HEAVY_SECONDS)
        if is_heavy and (pause := self._pause(lane, now, since or now)):
            asyncio.get_running_loop().call_later(pause, self._advance, lane, since or now)
            return
        job = lane.waiting.popleft()
        if is_heavy or lane.waiting:
            self.heavy.add(lane)
            sys.setswitchinterval(QUICK_SWITCH_SECONDS)
        self.ready.put((lane, job))

    def _pause(self, lane: _Lane, now: float, since: float) -> float:
        """How long a heavy lane, which has been ready since then, should wait yet."""
        if len(self.by_key) == 1:
            return 0
        if lane.due > now:
            return max(lane.due - now, LOOK_SECONDS)
        gives_way = self.running and now < max(since, lane.due) + GIVE_WAY_SECONDS
        return LOOK_SECONDS if gives_way else 0

    def _watch(self) -> None:
        """Drops the jobs that have waited too long. One timer costs less than one for each."""
        now = time.monotonic()
        for job, deadline in self.deadlines.items():
            if deadline <= now and job.claim.acquire(blocking=False) and not job.future.done():
                job.future.set_exception(Greedy if len(self.running) < self.threads else Busy)
        self.watching = bool(self.deadlines)
        if self.watching:
            asyncio.get_running_loop().call_later(WATCH_SECONDS, self._watch)

    def _work(self) -> None:
        while True:
            self._do(*self.ready.get())

    def _do(self, lane: _Lane, job: _Job) -> None:
        began, result, error = time.monotonic(), None, None
        self.running.add(lane)
        try:
            if not job.claim.acquire(blocking=False) or (job.droppable and job.caller.is_gone()):
                raise Gone
            result = job.work()
        except BaseException as raised:
            error = raised
        used = (time.monotonic() - began) / len(self.running)  # the rest went to the other threads
        self.running.discard(lane)
        with suppress(RuntimeError):  # the loop has closed
            job.future.get_loop().call_soon_threadsafe(self._finish, lane, job, used, result, error)

    def _finish(
        self, lane: _Lane, job: _Job, used: float, result: object, error: BaseException | None
    ) -> None:
        self._charge(lane, job.caller.key(), used)
        if lane in self.heavy:
            self.heavy.remove(lane)
            if not self.heavy:
                sys.setswitchinterval(self.usual_switch)
        self._advance(lane)
        if job.future.done():
            return
        if error:
            job.future.set_exception(error)
        else:
            job.future.set_result(result)

    def _charge(self, lane: _Lane, key: Hashable, used: float) -> None:
        """Charges the lane, or the person whom the job proved to be from, if they can pay."""
        now = time.monotonic()
        if key != lane.key and (own := self._lane(key)).due <= now:
            lane = own
        due = max(lane.due, now - SAVED_SECONDS) + used / lane.share
        lane.due = min(due, now + LONGEST_REST_SECONDS)

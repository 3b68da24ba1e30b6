"""Run requests off the event loop, with all heavy ones in one bounded queue."""

import asyncio
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request

from nogo.limits import yield_callback
from nogo.web import limits
from nogo.web.scheduling.thread_pool import AdaptiveThreadPool

Result = TypeVar("Result")
FIRST_POLL_SECONDS, POLL_SECONDS = 0.02, 0.1


@dataclass
class Job:
    """Work that can be paused or cancelled wherever it calls `yield_control`."""

    higher_priority_pool: AdaptiveThreadPool | None = None
    is_cancelled: bool = False

    def run(self, work: Callable[[], Result]) -> Result:
        yield_callback.set(self._pause_or_cancel)
        return work()

    def _pause_or_cancel(self) -> None:
        if self.higher_priority_pool:
            self.higher_priority_pool.pause_while_active()
        if self.is_cancelled:
            raise asyncio.CancelledError  # a BaseException, which `except Exception` lets through


class ConcurrencyLimit:
    """Only the event loop's thread acquires a slot, so the count needs no lock."""

    def __init__(self, description: str, slot_count: int) -> None:
        self._description, self._free_count = description, slot_count

    @contextmanager
    def acquire(self) -> Iterator[None]:
        if not self._free_count:
            message = f"Too many {self._description} are running. Try again in a few seconds."
            raise HTTPException(429, message, {"Retry-After": "5"})
        self._free_count -= 1
        try:
            yield
        finally:
            self._free_count += 1


class Queue:
    """It has its own threads, so that its work starves no other queue."""

    def __init__(self, thread_count: int, timeout: float, yields_to: "Queue | None" = None) -> None:
        """Work may wait `timeout` seconds for a thread, and pauses while `yields_to` is active."""
        self._pool, self._timeout = AdaptiveThreadPool(thread_count), timeout
        self._higher_priority_pool = yields_to._pool if yields_to else None

    async def run(
        self, request: Request, work: Callable[[], Result], *, can_time_out: bool = True
    ) -> Result:
        """Return the result of `work`, which is cancelled if the client disconnects."""
        loop, done = asyncio.get_running_loop(), asyncio.Event()
        job = Job(self._higher_priority_pool)
        outcome: list[Any] = []

        def run_job() -> None:
            try:
                with _shorten_switch_interval() if job.higher_priority_pool else nullcontext():
                    outcome.append(job.run(work))
            except BaseException as error:
                outcome.append(error)
            if not job.is_cancelled:
                loop.call_soon_threadsafe(done.set)

        deadline, poll_seconds = loop.time() + self._timeout, FIRST_POLL_SECONDS
        self._pool.submit(run_job)
        try:
            while not await _wait_for_event(done, poll_seconds):
                if await request.is_disconnected():
                    raise ClientDisconnect
                if can_time_out and loop.time() > deadline and self._pool.cancel(run_job):
                    raise HTTPException(503, "The server is too busy. Try again in a few seconds.")
                self._pool.add_thread_if_stalled()
                poll_seconds = POLL_SECONDS
        except BaseException:
            job.is_cancelled = True
            self._pool.cancel(run_job)
            raise
        if isinstance(outcome[0], BaseException):
            raise outcome.pop()
        return outcome[0]


@contextmanager
def _shorten_switch_interval() -> Iterator[None]:
    """A quick request needs the GIL a dozen times, and by default would wait 5 ms for each."""
    default_interval = sys.getswitchinterval()
    sys.setswitchinterval(0.00005)
    try:
        yield
    finally:
        sys.setswitchinterval(default_interval)


async def _wait_for_event(event: asyncio.Event, timeout: float) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(timeout):
            await event.wait()
    return event.is_set()


class Scheduler:
    def __init__(self) -> None:
        self.quick = Queue(limits.QUICK_THREAD_COUNT, limits.QUICK_WAIT_SECONDS)
        # A second thread would double the latency of quick requests. More workers use more cores.
        self.heavy = Queue(1, limits.HEAVY_WAIT_SECONDS, yields_to=self.quick)
        self.health = Queue(1, limits.QUICK_WAIT_SECONDS)
        self.post_limit = ConcurrencyLimit("POST requests", limits.MAX_POSTS)
        self.download_limit = ConcurrencyLimit("downloads", limits.MAX_DOWNLOADS)
        self._heavy_limit = ConcurrencyLimit("heavy requests", limits.MAX_HEAVY_REQUESTS)

    async def run_heavy(self, request: Request, work: Callable[[], Result]) -> Result:
        with self._heavy_limit.acquire():
            return await self.heavy.run(request, work)


def get_scheduler(request: Request) -> Scheduler:
    return request.app.state.scheduler

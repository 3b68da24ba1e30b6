"""A thread pool that keeps as few threads active as it can.

Threads that contend for the GIL slow each other down: four serve a quarter fewer short requests
than one does. So another starts only while the active ones are blocked, or are very slow.
"""

import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from threading import Lock

BLOCKED_SECONDS, SLOW_SECONDS = 0.003, 0.1
PAUSE_SECONDS = 0.002


class AdaptiveThreadPool:
    def __init__(self, max_threads: int) -> None:
        self._max_threads, self._executor = max_threads, ThreadPoolExecutor(max_threads)
        self._lock = Lock()
        self._pending: deque[Callable[[], None]] = deque()
        self._active_count, self._last_start, self._next_pause = 0, _read_clocks(), 0.0

    def submit(self, task: Callable[[], None]) -> None:
        with self._lock:
            self._pending.append(task)
        self.add_thread_if_stalled()

    def pause_while_active(self) -> None:
        """Pause another pool's thread while this pool is active, for at most half of the time."""
        if self._active_count and time.perf_counter() > self._next_pause:
            time.sleep(PAUSE_SECONDS)
            self._next_pause = time.perf_counter() + PAUSE_SECONDS

    def cancel(self, task: Callable[[], None]) -> bool:
        """Remove `task` from the queue, and return whether it was still there."""
        with self._lock:
            if was_pending := task in self._pending:
                self._pending.remove(task)
            return was_pending

    def add_thread_if_stalled(self) -> None:
        """A caller that waits for a task calls this periodically."""
        with self._lock:
            needs_thread = not self._active_count or self._is_stalled()
            if needs_thread and self._pending and self._active_count < self._max_threads:
                self._active_count, self._last_start = self._active_count + 1, _read_clocks()
                self._executor.submit(self._run_tasks)

    def _run_tasks(self) -> None:
        start = None
        while True:
            with self._lock:
                # If another thread has started a task meanwhile, it can take the rest too.
                is_redundant = start not in (None, self._last_start) and not self._is_stalled()
                if not self._pending or (is_redundant and self._active_count > 1):
                    self._active_count -= 1
                    return
                task = self._pending.popleft()
                start = self._last_start = _read_clocks()
            task()

    def _is_stalled(self) -> bool:
        """Whether, since a task last started, the process has been idle or much time has passed."""
        wall, cpu = (now - then for now, then in zip(_read_clocks(), self._last_start, strict=True))
        return wall - cpu > BLOCKED_SECONDS or wall > SLOW_SECONDS


def _read_clocks() -> tuple[float, float]:
    return time.perf_counter(), time.process_time()

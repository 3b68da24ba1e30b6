"""Run functions on all cores. Threads suffice, since the kernels release the GIL."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def map_parallel(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Yield `function(item)` in the order of `items`. Few results are buffered, to bound memory."""
    from numba import config

    worker_count = config.NUMBA_NUM_THREADS
    with ThreadPoolExecutor(worker_count) as pool:
        futures: deque[Future[Result]] = deque()
        for item in items:
            futures.append(pool.submit(function, item))
            if len(futures) > worker_count + 1:
                yield futures.popleft().result()
        while futures:
            yield futures.popleft().result()


def prefetch_items(items: Iterator[Item]) -> Iterator[Item]:
    """Yield `items`, computing the next one in another thread. An item of None ends the stream."""
    context = copy_context()  # so that a request can cancel that thread too

    def get_next_item() -> Item | None:
        return context.run(lambda: next(items, None))

    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(get_next_item)
        while (item := future.result()) is not None:
            future = pool.submit(get_next_item)
            yield item

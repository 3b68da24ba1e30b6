"""The cache of the contents that a process has read, and of the values derived from them."""

import sys
from collections.abc import Callable, Hashable
from contextlib import suppress
from operator import itemgetter
from threading import Lock
from typing import Any, TypeVar

import numpy as np
from cachetools import LRUCache

from nogo import forks, settings

ValueT = TypeVar("ValueT")


class Cache:
    """A thread-safe LRU cache that holds at most `max_bytes`.

    A value's size is measured on insertion, so the value must not grow afterwards.
    """

    def __init__(self, max_bytes: int | None = None) -> None:
        self._entries: LRUCache[tuple[object, Hashable], tuple[Any, int]] = LRUCache(
            max_bytes or settings.get_cache_bytes(), getsizeof=itemgetter(1)
        )
        self._lock = Lock()
        self._load_locks: dict[Hashable, Lock] = {}
        forks.fork_aware_objects.add(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return Cache, (self._entries.maxsize,)

    def after_fork(self) -> None:
        if self._lock.locked():  # a thread of the parent was changing the entries
            self._entries = LRUCache(self._entries.maxsize, getsizeof=itemgetter(1))
        self._lock, self._load_locks = Lock(), {}

    @property
    def size_bytes(self) -> int:
        return int(self._entries.currsize)

    def get_or_load(self, owner: object, name: Hashable, load: Callable[[], ValueT]) -> ValueT:
        """If several threads miss the same key, one calls `load` and the others wait for it."""
        key = owner, name
        with self._lock:
            try:  # every query passes here, and `suppress` is slower
                return self._entries[key][0]
            except KeyError:
                pass
        with self._lock:
            load_lock = self._load_locks.setdefault(key, Lock())
        with load_lock:
            try:
                with self._lock, suppress(KeyError):
                    return self._entries[key][0]
                value = load()
                size = measure_size(value)
                with self._lock, suppress(ValueError):  # it is larger than `max_bytes`
                    self._entries[key] = value, size
                return value
            finally:
                self._load_locks.pop(key, None)

    def contains(self, owner: object, name: Hashable) -> bool:
        return (owner, name) in self._entries

    def evict_owner(self, owner: object) -> None:
        with self._lock:
            for key in [key for key in self._entries if key[0] is owner]:
                del self._entries[key]


def measure_size(value: object) -> int:
    """Return the deep size of `value` in bytes. What two cached values share counts for both."""
    size, visited, pending = 0, {}, [value]
    while pending:
        item = pending.pop()
        if id(item) in visited:
            continue
        visited[id(item)] = item  # the reference prevents the reuse of its id
        size += sys.getsizeof(item)  # includes the buffer of an array that owns it
        for members in _list_referents(item):
            types = set(map(type, members))
            if types in ({str}, {bytes}):  # too many to visit one by one
                size += sum(map(len, members)) + len(members) * sys.getsizeof(members[0][:0])
            elif types == {int}:
                size += len(members) * sys.getsizeof(1)
            else:
                pending += members
    return size


def _list_referents(item: Any) -> list[Any]:
    """Return the objects that `item` refers to, in lists that are usually of one type."""
    if isinstance(item, np.ndarray):
        return [item.tolist() if item.dtype == object else [item.base]]
    if isinstance(item, dict):
        return [list(item), list(item.values())]
    if isinstance(item, list | tuple):
        return [item]
    return [[vars(item)]] if hasattr(item, "__dict__") else []

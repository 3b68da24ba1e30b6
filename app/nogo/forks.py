"""Support for forked processes, such as the workers of a PyTorch DataLoader."""

import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable
from threading import Thread
from typing import Any, Protocol, TypeVar
from weakref import WeakSet

from nogo.errors import NogoError

Result = TypeVar("Result")


class ForkAware(Protocol):
    def after_fork(self) -> None:
        """Discard the connections and locks inherited from the parent."""


fork_aware_objects: WeakSet[ForkAware] = WeakSet()
_polars_is_inherited = False


def _reset_child() -> None:
    global _polars_is_inherited
    _polars_is_inherited = "polars" in sys.modules
    for resource in fork_aware_objects:
        resource.after_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_reset_child)


def terminate_with_parent() -> None:
    """In a child of multiprocessing, raise SIGTERM once the parent has exited, even by SIGKILL."""
    from multiprocessing import parent_process  # slow to load

    def wait_for_parent() -> None:
        if parent := parent_process():
            parent.join()
            os.kill(os.getpid(), signal.SIGTERM)

    Thread(target=wait_for_parent, daemon=True).start()


def call_with_polars(function: Callable[..., Result], *args: Any) -> Result:
    """Return `function(*args)`, run in a new interpreter if Polars would deadlock in this one.

    A fork has none of its parent's threads, and Polars waits for them indefinitely. This uses
    subprocess, since the workers of a pool may not use multiprocessing themselves.
    """
    if not _polars_is_inherited:
        return function(*args)
    process = subprocess.run(
        [sys.executable, "-P", "-c", f"import {__name__} as forks; forks._run_parent_request()"],
        input=pickle.dumps((function, args)),
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        check=True,
    )
    result = pickle.loads(process.stdout)
    if isinstance(result, NogoError):
        raise result
    return result


def _run_parent_request() -> None:
    function, args = pickle.load(sys.stdin.buffer)
    try:
        result = function(*args)
    except NogoError as error:
        result = error
    pickle.dump(result, sys.stdout.buffer)

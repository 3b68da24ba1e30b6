"""Compile kernels with Numba."""

from collections.abc import Callable
from typing import Any

from numba import njit


def compile_kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Return a decorator for a kernel that releases the GIL and is cached on disk if possible.

    Numba invalidates the cache only when the kernel's own file changes. So everything that a kernel
    uses, constants included, must be defined in that file.
    """

    def decorate(kernel: Callable[..., Any]) -> Any:
        try:
            return njit(nogil=True, cache=True, **options)(kernel)
        except RuntimeError:  # no cache directory is writable, so each process compiles for itself
            return njit(nogil=True, **options)(kernel)

    return decorate

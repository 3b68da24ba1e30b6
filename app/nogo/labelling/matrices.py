"""Put each organism's cells in the caller's rows and columns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from nogo.arrays import Array
from nogo.labelling.cells import LABELS, UNKNOWN, WEIGHTS, Cells
from nogo.limits import yield_control
from nogo.parallel import map_parallel

GENES_A_TILE = 128


@dataclass(frozen=True)
class Part:
    rows: Array  # the caller's
    places: Array  # for each of those, its gene in `cells`, in rising order
    slots: Array  # by the caller's column, its row in `cells`, or -1
    cells: Cells


def matrices(parts: Sequence[Part], shape: tuple[int, int]) -> dict[str, Array]:
    """The parts' arrays are freed one by one, so that memory stays near the result's."""
    target, risk = _turned(parts, "target", shape, 0), _turned(parts, "risk", shape, np.nan)
    kind = _turned(parts, "kind", shape, UNKNOWN)
    weight = np.empty(shape, np.float32)

    def weigh(rows: slice) -> None:
        kinds = kind[rows].astype(np.intp)
        WEIGHTS.take(kinds, out=weight[rows], mode="clip")
        LABELS.take(kinds, out=kind[rows].view(np.int8), mode="clip")

    _in_tiles(weigh, shape[0])
    return {"label": kind.view(np.int8), "target": target, "weight": weight, "risk": risk}


def _turned(parts: Sequence[Part], name: str, shape: tuple[int, int], blank: float) -> Array:
    result = np.empty(shape, getattr(parts[0].cells, name).dtype)
    unused = np.ones(shape[0], bool)
    for part in parts:
        values = vars(part.cells).pop(name)
        if len(values):
            _fill(result, part, values, blank)
            unused[part.rows] = False
    result[unused] = blank
    return result


def _fill(result: Array, part: Part, values: Array, blank: float) -> None:
    def copy(some: slice) -> None:
        places = part.places[some]
        tile = values[part.slots, places[0] : places[-1] + 1]
        tile[part.slots < 0] = blank
        result[part.rows[some]] = tile.T[places - places[0]]

    _in_tiles(copy, len(part.rows))


def _in_tiles(work: Callable[[slice], None], genes: int) -> None:
    """A tile fits the cache, which a plain transpose of a large matrix does not use."""
    tiles = (slice(first, first + GENES_A_TILE) for first in range(0, genes, GENES_A_TILE))
    for _ in map_parallel(work, tiles):
        yield_control()

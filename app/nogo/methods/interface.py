"""The interface of a ranking method."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, ClassVar, TypeAlias, TypeVar

from nogo.arrays import Array, Sparse

if TYPE_CHECKING:
    from nogo.go.snapshot import Snapshot

Model: TypeAlias = dict[str, Array]
Count = TypeVar("Count", int, Array)
NO_TERM = -1


def count_safest_half(candidate_count: Count) -> Count:
    return candidate_count // 2 + (candidate_count == 1)


class Method(ABC):
    """Scores sets of positive genes. A low score means a safer negative.

    A set's scores must be bit-identical for any block and any thread count, so that a user's gene
    list reproduces a stored ranking. The functions in `kernels` guarantee this, and BLAS does not.
    """

    # Whether two terms with the same positives can rank differently.
    uses_term: ClassVar[bool] = False
    # Whether it reads a snapshot's source species, which take seconds to load.
    uses_source_species: ClassVar[bool] = False

    @staticmethod
    def fit(snapshot: "Snapshot") -> Model:
        """Return the arrays that scoring needs besides the matrix, to store with the release."""
        return {}

    @staticmethod
    def subset_model(model: Model, genes: Array) -> Model:
        """Return `model` restricted to the rows `genes`, in which a term may have no positive."""
        return model

    @abstractmethod
    def __init__(self, matrix: Sparse, model: Model) -> None: ...

    @abstractmethod
    def score(self, positives: Sparse, columns: Array) -> Array:
        """Return float32 sets x genes scores. Must be thread-safe.

        `positives` is boolean sets x genes, and `columns` has each set's column or NO_TERM.
        """

    def reorder(self, genes: Array, candidate_counts: Array) -> None:  # noqa: B027
        """Permute each row of `genes` in place. The sorted scores are not permuted with it."""

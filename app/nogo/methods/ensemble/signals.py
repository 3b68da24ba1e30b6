"""The steps from which the features are made. Values are genes x sets."""

import numpy as np

from nogo.arrays import Array, Sparse
from nogo.methods.ensemble.columns import add_share, moments, relative
from nogo.methods.ensemble.weighting import averaging, scaled, squared
from nogo.methods.interface import NO_TERM
from nogo.methods.kernels import multiply_dense


class Neighbours:
    """Averages a value over the genes that share a gene's tokens, rare tokens counting most."""

    def __init__(self, view: Sparse) -> None:
        self._gather, self._spread = averaging(view.T.tocsr()), averaging(squared(view))

    def __call__(self, values: Array) -> Array:
        return multiply_dense(self._spread, multiply_dense(self._gather, values))


def dense(rows: Sparse, weights: Array | None = None) -> Array:
    """Turn sparse sets x tokens into dense tokens x sets."""
    return scaled(rows, columns=weights).T.toarray("C")


def of_terms(by_term: Sparse, columns: Array, weights: Array | None = None) -> Array:
    """Tokens x sets: each set's term's row, or zeros for a set without a term."""
    tokens = dense(by_term[columns], weights)
    tokens[:, columns == NO_TERM] = 0
    return tokens


def log_ratio(values: Array, floor: float) -> Array:
    """Overwrites `values`."""
    return np.log(relative(values, floor), out=values)


def mixed(of_others: Array, own: Array, share: float) -> Array:
    """A gene with no neighbours keeps something of its own value."""
    return log_ratio(add_share(of_others, own, np.float32(share)), 0.01)


def standardised(values: Array) -> Array:
    mean, deviation = moments(values)
    return (values - mean) / (deviation + np.float32(1e-3))

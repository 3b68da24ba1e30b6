"""What `labels` returns."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from nogo.arrays import Array


@dataclass(frozen=True, repr=False, eq=False)
class Labels:
    """The arrays are genes x terms, in your order.

    Attributes
    ----------
    genes : DataFrame
        A row a gene: input, id, symbol, status and fold, and with several organisms its own.
    terms : DataFrame
        A row a term: input, id, name, branch, status and positives.
    label : ndarray of int8
        1 for a positive, -1 for a gene of the safest half or a curated NOT, and otherwise 0.
    target : ndarray of float32
        1 for a positive, and for a candidate more the likelier it is to be an undiscovered one.
    weight : ndarray of float32
        0 where nothing is known, and otherwise 1.
    risk : ndarray of float32
        A candidate's chance of having the term, over a random one's. It is NaN for other genes.
    attrs : dict
        The organism, release, method and options.
    """

    genes: pd.DataFrame
    terms: pd.DataFrame
    label: Array
    target: Array
    weight: Array
    risk: Array
    attrs: dict[str, Any]

    def __repr__(self) -> str:
        shape = "{:,} genes x {:,} terms".format(*self.label.shape)
        return f"<nogo.Labels {self.attrs['organism']} {self.attrs['release']}: {shape}>"

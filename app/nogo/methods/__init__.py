"""The registry of ranking methods. Implementations load lazily, which keeps start-up fast."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from nogo.errors import NotFoundError

if TYPE_CHECKING:
    from nogo.go.snapshot import Snapshot
    from nogo.methods.interface import Method


@dataclass(frozen=True)
class MethodEntry:
    label: str
    colour: str  # from Okabe and Ito's palette, which colour-blind readers can tell apart
    implementation: str
    origin: str = "a method of this site's own"  # completes "ranked by"


# In order of preference: a release's default is the first of these that it has.
METHODS = {
    "ensemble": MethodEntry(
        "Ensemble", "#D55E00", "nogo.methods.ensemble:Ensemble", "NoGO's own ensemble method"
    ),
    "snob": MethodEntry(
        "SNOB",
        "#0072B2",
        "nogo.methods.snob:Snob",
        "Selection of Negatives through Observed Bias (SNOB; Youngs et al. 2014)",
    ),
    "rocchio": MethodEntry(
        "Rocchio",
        "#CC79A7",
        "nogo.methods.rocchio:Rocchio",
        "Rocchio's algorithm, as Youngs et al. (2014) applied it to genes",
    ),
    "netl": MethodEntry(
        "NETL",
        "#009E73",
        "nogo.methods.netl:Netl",
        "Negative Examples from Topic Likelihood (NETL; Youngs et al. 2014)",
    ),
}
RANDOM_COLOUR = "#6B7280"


def normalize_method_name(name: str) -> str:
    if name.lower() not in METHODS:
        raise NotFoundError(f"There is no method {name!r}. Choose from {', '.join(METHODS)}.")
    return name.lower()


def load_method(name: str) -> "type[Method]":
    return resolve_name(METHODS[normalize_method_name(name)].implementation)


def fit_method(name: str, snapshot: "Snapshot") -> "Method":
    method_class = load_method(name)
    return method_class(snapshot.matrix, method_class.fit(snapshot))

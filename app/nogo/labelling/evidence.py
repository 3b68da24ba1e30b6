"""Which positives count, by the evidence behind them."""

import re
from collections.abc import Sequence

import numpy as np

from nogo.arrays import Sparse, build_boolean_matrix, concatenate_ranges, get_row_indices
from nogo.errors import InputError
from nogo.go.vocabulary import EXPERIMENTAL_CODES, NON_EXPERIMENTAL_CODES
from nogo.release.contents import Evidence
from nogo.release.release import Release


def counted_positives(release: Release, evidence: Sequence[str] | None) -> Sparse:
    """Columns x genes. `evidence` has codes, or the words experimental, no-iea or all."""
    words = set(re.findall(r"[^\s,;]+", " ".join(evidence or ()).upper().replace("_", "-")))
    if not words or words == {"ALL"}:
        return release.positives
    if not release.has_content(Evidence):
        raise InputError(
            f"{release.organism} {release.name} was built by NoGO {release.summary.version}, which "
            "kept no evidence codes. Build it again to choose positives by evidence."
        )
    codes = release.get_content(Evidence).codes
    if not any(codes):
        raise InputError(f"The annotations of {release.organism} have no evidence codes.")
    groups = {"EXPERIMENTAL": EXPERIMENTAL_CODES, "NO-IEA": {*codes} - {"IEA"}, "ALL": codes}
    if unknown := sorted(words - {*groups, *EXPERIMENTAL_CODES, *NON_EXPERIMENTAL_CODES, *codes}):
        raise InputError(
            f"{unknown[0][:40]!r} is no evidence code. Give experimental, no-iea, or some of "
            f"{', '.join([*EXPERIMENTAL_CODES, *NON_EXPERIMENTAL_CODES])}."
        )
    wanted = {code for word in words for code in groups.get(word, [word])}
    kinds = tuple(kind for kind, code in enumerate(codes) if code in wanted)
    return release.get_derived(_propagated, kinds)


def codes_of_positives(release: Release, column: int, genes: list[int]) -> list[str | None]:
    """Those of each gene's rows for the term and its descendants, or None if none were kept."""
    if not release.has_content(Evidence):
        return [None] * len(genes)
    rows, below = (
        release.get_content(Evidence),
        get_row_indices(release.get_derived(_descendants), column),
    )
    chosen = concatenate_ranges(
        *(rows.columns.searchsorted(below, side) for side in ("left", "right"))
    )
    is_wanted = np.zeros(release.gene_count, bool)
    is_wanted[genes] = True
    chosen = chosen[is_wanted[rows.genes[chosen]]]
    codes: dict[int, list[str]] = {gene: [] for gene in genes}
    pairs = np.unique(rows.genes[chosen].astype(int) * len(rows.codes) + rows.kinds[chosen])
    for pair in pairs.tolist():  # a sparse matrix would be slower for a page's few genes
        gene, code_index = divmod(pair, len(rows.codes))
        codes[gene].append(rows.codes[code_index])
    return [",".join(filter(None, codes[gene])) or None for gene in genes]


def _descendants(release: Release) -> Sparse:
    return release.ancestors[:, : release.summary.terms].T.tocsr()


def _propagated(release: Release, kinds: tuple[int, ...]) -> Sparse:
    rows = release.get_content(Evidence)
    kept = np.isin(rows.kinds, kinds)
    direct = build_boolean_matrix(rows.columns[kept], rows.genes[kept], release.positives.shape)
    return (release.get_derived(_descendants) @ direct).sorted_indices()

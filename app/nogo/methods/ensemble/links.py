"""Link genes to another species' by their names and families, and learn how far to trust that."""

from itertools import chain

import numpy as np
import polars as pl
from scipy import sparse
from scipy.optimize import nnls

from nogo.arrays import Array, Sparse, build_boolean_matrix, count_column_entries
from nogo.compiling import compile_kernel
from nogo.go.organisms import ALL_ORGANISMS
from nogo.go.snapshot import IS_POSITIVE, Snapshot, SourceSpecies
from nogo.methods.ensemble.weighting import averaging, put, scaled, unit_rows
from nogo.methods.interface import Model

LINKS, WEAKEST = 6, 0.4
FAMILY = r"^(InterPro|PANTHER|EC|HAMAP|UniRule|Pfam|TIGR_TIGRFAMS|Rfam|RHEA):"
VAGUE = r"^(UniProtKB-KW|UniProtKB-SubCell|GO|UniPathway|ARBA):"
# A token that more genes have says little, and would make the search quadratic.
COMMONEST = 300
LEAST_TO_LEARN_FROM = 200
TELLING = 400  # about the weight of ten rare terms


def fit_links(snapshot: Snapshot) -> Model:
    """All that `Borrowed` needs, so that a release answers without the lenders' files."""
    lenders = [lender.snapshot for lender in snapshot.source_species]
    if not lenders:
        return {}
    links = sparse.hstack(
        [trusted_links(snapshot, each) for each in snapshot.source_species], "csr"
    )
    # A link that is far weaker than the gene's best adds nothing but work.
    best = np.repeat(links.max(axis=1).toarray().ravel(), np.diff(links.indptr))
    links.data[links.data < WEAKEST * best] = 0
    links.eliminate_zeros()
    if not links.nnz:  # so that no array is empty
        links = sparse.csr_array(([1e-6], ([0], [0])), shape=links.shape)
    others = np.setdiff1d(np.concatenate([each.terms for each in lenders]), snapshot.terms)
    place = np.zeros(len(snapshot.ontology.ids), np.int32)
    place[np.append(snapshot.terms, others)] = np.arange(width := len(snapshot.terms) + len(others))
    counts = np.concatenate([np.diff(each.matrix.indptr) for each in lenders])
    return put("links", links) | {
        "lent starts": np.append(0, counts.cumsum()).astype(np.int32),
        "lent terms": np.concatenate([place[each.terms][each.matrix.indices] for each in lenders]),
        "lent width": np.array(width),
        "lent names": np.frombuffer("\t".join(chain(*map(_names, lenders))).encode(), np.uint8),
    }


def _names(lender: Snapshot) -> list[str]:
    """For explaining a rank."""
    known = [each.name for each in ALL_ORGANISMS if {*each.taxa} & {*lender.taxa}]
    species = known[0] if len(known) == 1 else lender.report.path.name
    return [f"{symbol} ({species})" for symbol in lender.genes["symbol"][: lender.matrix.shape[0]]]


def trusted_links(snapshot: Snapshot, lender: SourceSpecies) -> Sparse:
    """Genes x the lender's genes: the share of a gene's functions that its link should have."""
    ours, theirs = _tokens(snapshot), _tokens(lender.snapshot)
    shape = (snapshot.matrix.shape[0], lender.snapshot.matrix.shape[0])
    views = [_vectors(ours[name], theirs[name], shape) for name in ours]
    left, right = (sparse.hstack(side, "csr") for side in zip(*views, strict=True))
    genes, linked = _likeliest(left, right.T.tocsr())
    cosines = np.column_stack([_row_products(a[genes], b[linked]) for a, b in views])
    signs = np.hstack([cosines, cosines**3])
    if len(genes) < LEAST_TO_LEARN_FROM:
        trust = cosines.max(axis=1, initial=0) / 2
    else:  # the two species' present annotations show what each sign of likeness is worth
        agreement, weights = _agreement(snapshot, lender.snapshot, genes, linked)
        worth = nnls(signs * weights[:, None], -np.log1p(-0.9 * agreement) * weights)[0]
        trust = 1 - np.exp(-(signs * worth).sum(axis=1))
    found = sparse.csr_array((trust.astype(np.float32), (genes, linked)), shape=shape)
    return found.maximum(0.9 * _given(snapshot, lender, shape)).astype(np.float32).tocsr()


def _tokens(snapshot: Snapshot) -> dict[str, pl.DataFrame]:
    """For each sign of likeness, rows of `gene` and `token`."""
    size = snapshot.matrix.shape[0]
    genes = snapshot.genes.head(size).with_columns(gene=pl.int_range(size, dtype=pl.Int32))
    # The with/from ids of an interaction are partners, and not relatives.
    rows = snapshot.rows.filter(IS_POSITIVE, pl.col("gene") < size, pl.col("with_from") != "")
    rows = (
        rows.filter(~pl.col("evidence").is_in(["IPI", "IGI"])).select("gene", "with_from").unique()
    )
    cited = rows.select("gene", token=pl.col("with_from").str.extract_all("[^|,]+")).explode(
        "token"
    )
    token, lower = pl.col("token"), pl.element().str.to_lowercase()
    is_family = token.str.contains(FAMILY)
    lists = {
        "symbol": pl.concat_list("symbol").list.eval(lower),
        "synonyms": pl.col("synonyms").list.eval(lower),
        "name": pl.col("name").str.to_lowercase().str.extract_all("[a-z0-9]+"),
        "ids": pl.col("ids"),
    }
    tokens = {
        name: genes.select("gene", token=each).explode("token") for name, each in lists.items()
    }
    tokens["families"] = cited.filter(is_family)
    tokens["ids"] = pl.concat([tokens["ids"], cited.filter(~is_family, ~token.str.contains(VAGUE))])
    return {name: each.filter(token != "").unique() for name, each in tokens.items()}


def _vectors(ours: pl.DataFrame, theirs: pl.DataFrame, shape: tuple[int, int]) -> list[Sparse]:
    """Each side's genes x tokens by tf-idf, so that the product of two rows is their cosine."""
    tokens = np.asarray(pl.concat([ours["token"], theirs["token"]]).rank("dense")).astype(int)
    width = int(tokens.max(initial=0)) + 1
    sides = [
        build_boolean_matrix(side["gene"].to_numpy(), own, (genes, width))
        for side, own, genes in zip(
            (ours, theirs), np.split(tokens, [ours.height]), shape, strict=True
        )
    ]
    counts = [np.bincount(side.indices, minlength=width) for side in sides]
    rarity = np.log(1 + sum(shape) / np.maximum(counts[0] + counts[1], 1))
    shared = np.flatnonzero((np.minimum(*counts) > 0) & (np.maximum(*counts) <= COMMONEST))
    # A token that the other species lacks altogether, such as a database's own id, tells little.
    rarity[np.minimum(*counts) == 0] /= 2
    return [unit_rows(scaled(side, columns=rarity))[:, shared] for side in sides]


def _likeliest(left: Sparse, right: Sparse) -> tuple[Array, Array]:
    """For each row of `left @ right`, the columns of its largest values."""
    genes, linked = [], []
    for first in range(0, left.shape[0], 4096):
        sums = (left[first : first + 4096] @ right).tocsr()
        best = _largest(sums.indptr, sums.indices, sums.data, LINKS)
        rows, places = np.nonzero(best >= 0)
        genes.append(first + rows)
        linked.append(best[rows, places])
    return np.concatenate(genes), np.concatenate(linked)


@compile_kernel()
def _largest(starts: Array, columns: Array, values: Array, count: int) -> Array:
    best = np.full((len(starts) - 1, count), -1, np.int32)
    for row in range(len(best)):
        held = np.zeros(count)
        for at in range(starts[row], starts[row + 1]):
            if values[at] > held[-1]:
                place = count - 1
                while place and values[at] > held[place - 1]:
                    held[place], best[row, place] = held[place - 1], best[row, place - 1]
                    place -= 1
                held[place], best[row, place] = values[at], columns[at]
    return best


def _agreement(
    snapshot: Snapshot, lender: Snapshot, genes: Array, linked: Array
) -> tuple[Array, Array]:
    """The share of each gene's terms that its link has too, and how much that tells.

    Rare terms count most. Two genes that are known only as membrane proteins agree by chance.
    """
    _, ours, theirs = np.intersect1d(snapshot.terms, lender.terms, return_indices=True)
    matrix = snapshot.matrix[:, ours]
    rare = scaled(matrix, columns=np.log(1 + matrix.shape[0] / count_column_entries(matrix)) ** 2)
    shares = _row_products(averaging(rare)[genes], lender.matrix[:, theirs][linked])
    return shares, np.sqrt(np.minimum(rare.sum(axis=1), TELLING)[genes] / TELLING)


def _row_products(one: Sparse, other: Sparse) -> Array:
    return np.asarray(one.multiply(other).sum(axis=1), float)


def _given(snapshot: Snapshot, lender: SourceSpecies, shape: tuple[int, int]) -> Sparse:
    ours, theirs = (
        {id_: gene for gene, id_ in enumerate(each.genes["id"].head(size))}
        for each, size in zip((snapshot, lender.snapshot), shape, strict=True)
    )
    pairs = [(ours[a], theirs[b]) for a, b in lender.orthologs if a in ours and b in theirs]
    genes, linked = np.array(pairs, int).reshape(-1, 2).T
    return build_boolean_matrix(genes, linked, shape)

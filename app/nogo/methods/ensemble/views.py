"""Draw from a snapshot what the matrix leaves out: evidence, names and the ontology's links."""

import numpy as np
import polars as pl
from scipy import sparse

from nogo.arrays import Array, Sparse, build_boolean_matrix
from nogo.go.snapshot import IS_POSITIVE, Snapshot
from nogo.methods.ensemble.features import COUNTS
from nogo.methods.ensemble.landmarks import SHARPNESS, fit_landmarks, strongest
from nogo.methods.ensemble.links import fit_links
from nogo.methods.ensemble.weighting import put, tf_idf, unit_rows
from nogo.methods.interface import Model

BROAD_SHARPNESS = 4


def fit_views(snapshot: Snapshot) -> Model:
    size, columns = snapshot.matrix.shape
    rows = snapshot.rows.filter(IS_POSITIVE, pl.col("gene") < size).rename({"gene": "row"})
    genes = snapshot.genes.head(size).with_columns(row=pl.int_range(size, dtype=pl.Int32))
    # A gene's own ids count among its with/from ids, which joins interaction partners.
    partners = [
        rows.select("row", token=pl.col("with_from").str.extract_all(r"[^|,]+")),
        genes.select("row", token="ids"),
    ]
    stem = "#" + pl.col("symbol").str.to_lowercase().str.extract("^([a-z]{2,})")
    views = {
        "with": _shared_tokens(pl.concat(partners), size),
        "references": _shared_tokens(
            rows.select("row", token=pl.col("reference").str.split("|")), size
        ),
        "names": _shared_tokens(
            genes.select("row", token=pl.concat_list(_words("name"), stem)), size
        ),
        "direct": snapshot.build_direct_matrix()[:size][:, snapshot.terms].tocsr(),
    }
    curated = np.bincount(
        rows.filter(~pl.col("evidence").is_in(["IEA", ""]))["row"], minlength=size
    )
    papers = np.bincount(
        rows.filter(pl.col("reference") != "").unique(["row", "reference"])["row"], minlength=size
    )
    counts = {
        "curated rows": curated,
        "references": papers,
        "with/from ids": np.diff(views["with"].indptr),
        "name words": np.diff(views["names"].indptr),
        "direct terms": np.diff(views["direct"].indptr),
    }
    views = {name: tf_idf(view) for name, view in views.items()}

    # Terms' and genes' names in one vocabulary. A gene also has the words of its direct terms.
    ontology, terms = snapshot.ontology, snapshot.terms.tolist()
    names = tf_idf(_stems([ontology.names[term] for term in terms] + genes["name"].to_list()), 1.5)
    texts = [f"{ontology.names[t]} {ontology.definitions[t]} {ontology.synonyms[t]}" for t in terms]
    gene_words = unit_rows(unit_rows(views["direct"] @ names[:columns]) + names[columns:])

    weighted = [
        tf_idf(snapshot.matrix),
        0.8 * views["with"],
        0.5 * views["references"],
        0.8 * views["names"],
        0.7 * gene_words,
    ]
    shares, cosines = fit_landmarks(sparse.hstack(weighted, "csr", np.float32), snapshot.seed)
    views |= {
        "term words": names[:columns],
        "gene words": gene_words,
        "term texts": tf_idf(_stems(texts), 1.5),
        "relatives": _relatives(snapshot),
        "landmarks": shares,
        "sharp": strongest(np.exp(SHARPNESS * (cosines - 1)), 128),
        "broad": strongest(np.exp(BROAD_SHARPNESS * (cosines - 1)), len(cosines)),
    }
    model = {
        "branches": snapshot.branches,
        "counts": np.array([counts[name] for name in COUNTS], np.int32),
    }
    for name, view in views.items():
        model |= put(name, view)
    return model | fit_links(snapshot)


def _words(column: str) -> pl.Expr:
    return pl.col(column).str.to_lowercase().str.extract_all("[a-z][a-z0-9]+")


def _stems(texts: list[str]) -> Sparse:
    stems = _words("text").list.eval(pl.element().str.slice(0, 6))
    return _shared_tokens(
        pl.DataFrame({"text": texts}).with_row_index("row").select("row", token=stems), len(texts)
    )


def _shared_tokens(lists: pl.DataFrame, size: int) -> Sparse:
    """Rows x tokens, for the tokens that are in two rows or more, and not in nearly all."""
    pairs = lists.explode("token").filter(pl.col("token") != "").unique()
    pairs = pairs.filter(pl.len().over("token").is_between(2, 0.9 * size))
    tokens: Array = (pairs["token"].rank("dense") - 1).to_numpy()
    return build_boolean_matrix(
        pairs["row"].to_numpy(), tokens, (size, int(tokens.max(initial=0)) + 1)
    )


def _relatives(snapshot: Snapshot) -> Sparse:
    """Columns x columns: a term's ancestors, and what it or they regulate or are regulated by."""
    ontology, terms = snapshot.ontology, snapshot.terms
    above, regulates = ontology.ancestors[terms], ontology.regulates
    near = above + above @ regulates.T + above @ regulates @ ontology.ancestors
    near = (near[:, terms] > sparse.eye_array(len(terms), dtype=bool, format="csr")).tocsr()
    near.sort_indices()
    return near

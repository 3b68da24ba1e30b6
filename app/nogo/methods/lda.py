"""Latent Dirichlet allocation by variational Bayes, for documents that are sets of words."""

import numpy as np
from scipy.special import digamma

from nogo.arrays import Array, Sparse
from nogo.compiling import compile_kernel
from nogo.methods.kernels import convert_to_float32, multiply_dense
from nogo.parallel import map_parallel

ALPHA = 0.02  # the prior of a topic in a gene; the paper's fitted one came out near this
ETA = 0.02  # the prior of a term in a topic
# (pass count, maximum updates of a gene per pass, whether its posterior is reset). Resets keep
# a gene out of the local optimum of its initial topics; warm starts then converge cheaply.
SCHEDULE = ((14, 12, True), (16, 3, False), (1, 50, False))
SEED_GENE_WEIGHT = 1.0
TOLERANCE = 0.01
ROWS_PER_TASK = 2048


def fit_lda(matrix: Sparse, topic_count: int, seed: int) -> tuple[Array, Array]:
    """Return the Dirichlet posteriors gamma (genes x topics) and lambda (terms x topics)."""
    gene_count, term_count = matrix.shape
    by_term = matrix.T.tocsr()
    lam = _initialise_topics(matrix, topic_count, np.random.RandomState(seed))
    gamma = np.ones((gene_count, topic_count), np.float32)
    theta = np.empty_like(gamma)
    beta = np.empty_like(lam)

    def update_genes(rows: slice) -> None:
        indptr = matrix.indptr[rows.start : rows.stop + 1]
        _update_genes(indptr, matrix.indices, beta, max_updates, gamma[rows], theta[rows])

    def update_terms(rows: slice) -> None:
        indptr = by_term.indptr[rows.start : rows.stop + 1]
        _update_terms(indptr, by_term.indices, theta, beta[rows], lam[rows])

    for pass_count, max_updates, resets_gamma in SCHEDULE:  # noqa: B007 (`update_genes` reads it)
        for _ in range(pass_count):
            _update_beta(lam, np.exp(-digamma(lam.sum(axis=0))).astype(np.float32), beta)
            if resets_gamma:
                gamma[:] = 1
            list(map_parallel(update_genes, _split_rows(gene_count)))
            list(map_parallel(update_terms, _split_rows(term_count)))
    return gamma, lam


def _initialise_topics(matrix: Sparse, topic_count: int, rng: np.random.RandomState) -> Array:
    """Return lambda, with each topic biased towards a distant seed gene, as in k-means++."""
    matrix, norms = convert_to_float32(matrix), np.sqrt(np.diff(matrix.indptr))
    lam = rng.gamma(100, 0.01, (matrix.shape[1], topic_count)).astype(np.float32)
    distances = np.ones(matrix.shape[0])
    for topic in range(topic_count):
        seed_weights = norms**2 * distances**6 + 1e-9
        gene = rng.choice(len(seed_weights), p=seed_weights / seed_weights.sum())
        terms = matrix[[gene]].toarray().T
        lam[:, [topic]] += SEED_GENE_WEIGHT * terms
        cosines = multiply_dense(matrix, terms)[:, 0] / (norms * norms[gene])
        distances = np.minimum(distances, 1 - cosines)
    return lam


def _split_rows(row_count: int) -> list[slice]:
    return [slice(start, start + ROWS_PER_TASK) for start in range(0, row_count, ROWS_PER_TASK)]


@compile_kernel(fastmath=True, error_model="numpy", inline="always")
def _compute_exp_digamma(x: np.float32) -> np.float32:
    """Approximate exp(digamma(x)) without a call, which would prevent vectorisation."""
    one = np.float32(1)
    y = x + np.float32(1.5)
    shifted = y + one / (np.float32(24) * y) - np.float32(37 / 5760) / (y * y * y)  # at x + 2
    # exp(-z) by repeated squaring. The cap keeps products of two results out of the denormals.
    z = min(one / x + one / (x + one), np.float32(24)) / np.float32(32)
    e = one - z * (one - z / 2 * (one - z / 3 * (one - z / 4 * (one - z / 5 * (one - z / 6)))))
    for _ in range(5):
        e *= e
    return np.float32(shifted * e)


@compile_kernel(fastmath=True, error_model="numpy")
def _update_beta(lam: Array, scale: Array, beta: Array) -> None:
    for term in range(len(lam)):
        for k in range(lam.shape[1]):
            beta[term, k] = _compute_exp_digamma(lam[term, k]) * scale[k]


@compile_kernel(fastmath=True, error_model="numpy", inline="always")
def _compute_expected_counts(
    row_factors: Array, column_factors: Array, columns: Array, counts: Array
) -> None:
    """Set `counts` to the sum over `columns` of the normalised products of the two factors."""
    topic_count = len(row_factors)
    counts[:] = 0
    for column in columns:
        normaliser = np.float32(1e-35)
        for k in range(topic_count):
            normaliser += row_factors[k] * column_factors[np.uint32(column), k]
        scale = np.float32(1) / normaliser
        for k in range(topic_count):
            counts[k] += scale * column_factors[np.uint32(column), k]
    for k in range(topic_count):
        counts[k] *= row_factors[k]


@compile_kernel(fastmath=True, error_model="numpy")
def _update_genes(
    indptr: Array, terms: Array, beta: Array, max_updates: int, gamma: Array, theta: Array
) -> None:
    topic_count = beta.shape[1]
    counts = np.empty(topic_count, np.float32)
    for gene in range(len(gamma)):
        for _ in range(max_updates):
            for k in range(topic_count):
                theta[gene, k] = _compute_exp_digamma(gamma[gene, k])
            gene_terms = terms[indptr[gene] : indptr[gene + 1]]
            _compute_expected_counts(theta[gene], beta, gene_terms, counts)
            change = np.float32(0)
            for k in range(topic_count):
                change += abs(counts[k] + np.float32(ALPHA) - gamma[gene, k])
                gamma[gene, k] = counts[k] + np.float32(ALPHA)
            if change < TOLERANCE * topic_count:
                break


@compile_kernel(fastmath=True, error_model="numpy")
def _update_terms(indptr: Array, genes: Array, theta: Array, beta: Array, lam: Array) -> None:
    for term in range(len(lam)):
        term_genes = genes[indptr[term] : indptr[term + 1]]
        _compute_expected_counts(beta[term], theta, term_genes, lam[term])
        for k in range(lam.shape[1]):
            lam[term, k] += np.float32(ETA)

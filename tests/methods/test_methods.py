import ast
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from scipy.special import digamma
from sklearn.decomposition import LatentDirichletAllocation

from helpers import MINI_ONTOLOGY, ROOT, write_gaf
from nogo.go.snapshot import read_snapshot
from nogo.methods import METHODS, fit_method, lda
from nogo.methods.interface import NO_TERM
from nogo.methods.lda import fit_lda
from nogo.methods.netl import Netl
from nogo.methods.rocchio import Rocchio
from nogo.methods.snob import Snob
from nogo.methods.sorting import rank_block, sort_scores
from nogo.store.packing import pack_ranking
from nogo.store.ranking_format import SCORE_LEVELS, format_score, get_gene_dtype, unpack_ranking

DETERMINISTIC = settings(max_examples=60, deadline=None, derandomize=True)
# Four genes, three terms. The positives are the two genes with the first term.
MATRIX = sparse.csr_array(np.array([[1, 1, 0], [1, 0, 0], [0, 1, 1], [0, 0, 1]], bool))
POSITIVES = sparse.csr_array(np.array([[1, 1, 0, 0]], bool))
FIRST_COLUMN = np.array([0])


def test_snob_matches_a_worked_example():
    # The three terms' conditional probabilities are 1, 1/2 and 0.
    assert Snob(MATRIX, {}).score(POSITIVES, FIRST_COLUMN)[0].tolist() == [0.75, 1, 0.25, 0]


def test_rocchio_matches_a_worked_example():
    # Every term has the same weight, so with r = sqrt(1/2), p = (r + 1, r, 0) / 2 and
    # u = (0, r, r + 1) / 2. The two prototypes mirror each other, so they have one length, and
    # their difference is 20 (p - u) = 10 (r + 1) (1, 0, -1).
    r = math.sqrt(0.5)
    max_score = 10 * (r + 1) / math.hypot(8 * (r + 1), 6 * r, 2 * (r + 1))
    scores = Rocchio(MATRIX, {}).score(POSITIVES, FIRST_COLUMN)[0]
    assert scores == pytest.approx([r * max_score, max_score, -r * max_score, -max_score], rel=1e-6)


def test_netl_matches_a_worked_example():
    theta = np.array([[1, 0], [0.5, 0.5], [0.25, 0.75], [0, 1]], np.float32)  # so v = (3/4, 1/4)
    assert Netl(MATRIX, {"theta": theta}).score(POSITIVES, FIRST_COLUMN)[0].tolist() == [
        0.75,
        0.75,
        0.5,
        0.25,
    ]


@pytest.mark.parametrize("seed", range(5))
def test_lda_recovers_synthetic_topics(seed):
    rng = np.random.default_rng(0)
    topic = np.arange(600) % 3
    matrix = sparse.csr_array(
        (np.arange(90) // 30 == topic[:, None]) & (rng.random((600, 90)) < 0.5)
    )
    posterior, _ = fit_lda(matrix, 3, seed)
    theta = posterior / posterior.sum(axis=1, keepdims=True)
    assert (
        len(set(zip(topic, theta.argmax(axis=1), strict=True)))
        == len(set(theta.argmax(axis=1)))
        == 3
    )
    scores = Netl(matrix, {"theta": theta}).score(
        sparse.csr_array([(topic == 0) & (np.arange(600) < 30)]), FIRST_COLUMN
    )[0]
    assert scores[topic == 0].min() > 0.9 > 0.1 > scores[topic != 0].max()


@pytest.mark.slow
def test_lda_agrees_with_scikit_learn(worm_snapshots):
    matrix = worm_snapshots[0].matrix[:1500]
    matrix = matrix[:, np.unique(matrix.indices)].tocsr()
    counts = matrix.astype(float)
    reference = LatentDirichletAllocation(
        20, doc_topic_prior=lda.ALPHA, topic_word_prior=lda.ETA, max_iter=30, random_state=0
    ).fit(counts)
    reference_perplexity = reference.perplexity(counts)
    gamma, topics = fit_lda(matrix, 20, 0)
    reference.components_ = topics.T.astype(float)
    expected_logs = (
        digamma(reference.components_) - digamma(reference.components_.sum(axis=1))[:, None]
    )
    reference.exp_dirichlet_component_ = np.exp(expected_logs)
    # Given our topics, scikit-learn reports a similar perplexity and infers the same mixtures.
    assert reference.perplexity(counts) < 1.02 * reference_perplexity
    theta = gamma / gamma.sum(axis=1, keepdims=True)
    assert np.abs(reference.transform(counts) - theta).sum(axis=1).mean() < 0.05


def test_a_kernel_uses_no_name_from_another_nogo_module():
    """Numba would keep running stale machine code after an edit to that module."""
    kernel_count = 0
    for file in (ROOT / "app/nogo").rglob("*.py"):
        tree = ast.parse(file.read_text())
        imported = {
            name.asname or name.name
            for node in ast.walk(tree)
            if isinstance(node, ast.ImportFrom) and node.module.startswith("nogo")
            for name in node.names
        }
        for kernel in (node for node in tree.body if isinstance(node, ast.FunctionDef)):
            if any(
                ast.unparse(decorator).startswith("compile") for decorator in kernel.decorator_list
            ):
                nodes = (node for statement in kernel.body for node in ast.walk(statement))
                assert not imported & {
                    child.id for child in nodes if isinstance(child, ast.Name)
                }, kernel.name
                kernel_count += 1
    assert kernel_count > 10


@pytest.mark.parametrize("name", METHODS)
@settings(DETERMINISTIC, max_examples=25)
@given(
    st.lists(
        st.sets(st.sampled_from([1, 2, 3, 4, 5, 11, 12, 21, 22]), min_size=1),
        min_size=1,
        max_size=12,
    )
)
def test_every_candidate_is_ranked_once_and_no_positive(tmp_path_factory, name, terms_by_gene):
    path = write_gaf(
        tmp_path_factory.getbasetemp() / "generated.gaf",
        {f"g{gene_index}": terms for gene_index, terms in enumerate(terms_by_gene)},
    )
    snapshot = read_snapshot(MINI_ONTOLOGY, path)
    block = rank_block(
        fit_method(name, snapshot), snapshot.positives, np.arange(len(snapshot.terms))
    )
    for order, scores, candidate_count, is_positive in zip(
        block.genes, block.scores, block.candidate_counts, snapshot.positives.toarray(), strict=True
    ):
        assert sorted(order[:candidate_count]) == np.flatnonzero(~is_positive).tolist()
        assert np.isfinite(scores[:candidate_count]).all()
        assert (np.diff(scores[:candidate_count]) >= 0).all()


@pytest.mark.parametrize("name", METHODS)
def test_a_score_does_not_depend_on_its_block(worm_snapshots, name):
    snapshot = worm_snapshots[0]
    method, columns = fit_method(name, snapshot), np.arange(0, 6400, 100)
    block_scores = method.score(snapshot.positives[columns], columns)
    for rows in (slice(0, 1), slice(20, 23), slice(30, 47)):
        assert (
            method.score(snapshot.positives[columns[rows]], columns[rows]) == block_scores[rows]
        ).all()
    without_term = method.score(snapshot.positives[columns], np.full(64, NO_TERM))
    assert (without_term != block_scores).any() == method.uses_term


@DETERMINISTIC
@given(arrays(np.float32, st.integers(1, 300), elements=st.floats(allow_nan=False, width=32)))
def test_the_sort_matches_numpy_stable_sort(scores):
    block = sort_scores(
        scores[None].copy(), sparse.csr_array((1, len(scores)), dtype=bool), FIRST_COLUMN
    )
    assert block.genes[0].tolist() == np.argsort(scores, kind="stable").tolist()
    assert (block.scores[0] == np.sort(scores)).all()


@DETERMINISTIC
@given(
    arrays(np.float32, st.integers(0, 300), elements=st.floats(-1e4, 1e4, width=32)),
    st.sampled_from([300, 65_536, 65_537]),
    st.integers(1, 400),
)
def test_packing_loses_only_score_digits(scores, gene_count, limit):
    scores, gene_dtype = np.sort(scores), get_gene_dtype(gene_count)
    genes = (gene_count - 1 - np.arange(len(scores))).astype(np.uint32)
    packed_scores, packed_genes = pack_ranking(genes, scores, gene_dtype)
    top = unpack_ranking(
        packed_scores, packed_genes[: limit * gene_dtype.itemsize], gene_dtype, len(scores)
    )
    assert top.genes.tolist() == genes[:limit].tolist()
    for code, score in zip(top.codes.tolist(), scores[:limit].tolist(), strict=True):
        rounding_error = 10 ** (math.floor(math.log10(abs(score) or 1e-30)) - 2) / 2
        assert abs(float(format_score(code)) - score) <= max(rounding_error * 1.0001, 1e-20)


def test_a_tie_may_exceed_the_maximum_run_length():
    scores = np.append(np.zeros(150_000), 0.5).astype(np.float32)
    gene_dtype = get_gene_dtype(200_000)
    ranking = unpack_ranking(
        *pack_ranking(np.arange(150_001), scores, gene_dtype), gene_dtype, 150_001
    )
    assert (SCORE_LEVELS[ranking.codes] == scores).all()

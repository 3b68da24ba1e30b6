"""Rank every term of a prepared release, and write the release to the database."""

from dataclasses import asdict, replace

import numpy as np

from nogo.arrays import Array
from nogo.build.config import BuildPlan
from nogo.build.inputs import read_release_files
from nogo.build.preparation import prepare_release
from nogo.compiling import compile_kernel
from nogo.go.snapshot import Snapshot
from nogo.methods import METHODS, load_method
from nogo.methods.sorting import RankingBlock, rank_columns
from nogo.progress import Progress
from nogo.release.contents import (
    UNSTORED,
    Content,
    FittedModel,
    RankingIndex,
    SafestTerms,
    find_stored_columns,
)
from nogo.release.summary import StorageSummary
from nogo.store import serialization
from nogo.store.packing import pack_ranking
from nogo.store.ranking_format import get_gene_dtype
from nogo.store.writing import Draft, Writer

SAFEST_TERM_COUNT = 10
# The ratio of disk usage, with scores and page overheads, to the size of the gene indices.
STORAGE_OVERHEAD = 1.2


def publish_release(writer: Writer, plan: BuildPlan, fingerprint: str, progress: Progress) -> None:
    config = plan.config
    with progress.track_step(f"Reading {plan.files.annotations.name}"):
        snapshot = read_release_files(plan.files, config)
    gene_count = snapshot.matrix.shape[0]
    stored_as = {
        method: _deduplicate_columns(snapshot, method, config.min_positives)
        for method in config.methods
    }
    columns = np.hstack([find_stored_columns(stored_as[name]) for name in config.stored_methods])
    ranked_gene_count = int((gene_count - snapshot.positive_counts[columns]).sum())
    required_bytes = int(ranked_gene_count * get_gene_dtype(gene_count).itemsize * STORAGE_OVERHEAD)
    if warning := writer.check_free_space(required_bytes):  # before the holdout, which is slow
        progress.log_message(warning)

    prepared = prepare_release(snapshot, plan, progress)
    snapshot = prepared.snapshot
    with writer.create_draft(plan.release_name, fingerprint) as draft:
        while prepared.contents:  # pop, so that each is freed before the rankings need the memory
            _write_content(draft, prepared.contents.pop())
        for method in config.methods:
            is_stored = method in config.stored_methods
            _write_method(draft, snapshot, method, stored_as[method], progress, is_stored=is_stored)
        storage = StorageSummary(
            rankings=len(columns),
            ranked_genes=ranked_gene_count,
            ranking_bytes=draft.ranking_bytes,
            bytes=draft.ranking_bytes + draft.content_bytes,
        )
        draft.publish(asdict(replace(prepared.summary, stored=storage)))


def _deduplicate_columns(snapshot: Snapshot, method: str, min_positives: int) -> Array:
    """Return, for each column, the first column that has the same ranking, or UNSTORED."""
    stored_as = np.arange(len(snapshot.terms), dtype=np.int32)
    if not load_method(method).uses_term:
        first_columns: dict[bytes, int] = {}
        genes, offsets = snapshot.positives.indices, snapshot.positives.indptr.tolist()
        for column in range(len(stored_as)):
            positives = genes[offsets[column] : offsets[column + 1]].tobytes()
            stored_as[column] = first_columns.setdefault(positives, column)
    return np.where(snapshot.positive_counts >= min_positives, stored_as, UNSTORED)


def _write_content(draft: Draft, content: Content, method: str = "") -> None:
    draft.add_content(content.get_key(method), content.to_dict())


def _write_method(
    draft: Draft,
    snapshot: Snapshot,
    method: str,
    stored_as: Array,
    progress: Progress,
    *,
    is_stored: bool,
) -> None:
    """Write the model of `method`, each gene's safest terms and, if `is_stored`, the rankings."""
    gene_count = snapshot.matrix.shape[0]
    dtype = get_gene_dtype(gene_count)
    prefix_sizes = [
        depth * dtype.itemsize for depth in serialization.get_checksum_depths(gene_count)
    ]
    prefix_checksums = np.zeros((len(stored_as), len(prefix_sizes)), np.uint32)
    columns = find_stored_columns(stored_as)
    # Largest first: where a gene ranks equally well for several terms, the first is kept.
    columns = columns[np.argsort(-snapshot.positive_counts[columns], kind="stable")]
    safest_columns = np.full((gene_count, SAFEST_TERM_COUNT), UNSTORED, np.int32)
    safest_ranks = np.zeros((gene_count, SAFEST_TERM_COUNT), np.int32)
    safest_depths = np.full((SAFEST_TERM_COUNT, gene_count), np.inf, np.float32)

    def pack_block(block: RankingBlock) -> tuple[RankingBlock, list[tuple[int, bytes, bytes]]]:
        rankings = zip(
            block.columns.tolist(), block.genes, block.scores, block.candidate_counts, strict=True
        )
        rows = []
        for column, genes, scores, length in rankings if is_stored else ():
            score_bytes, gene_bytes = pack_ranking(genes[:length], scores[:length], dtype)
            prefix_checksums[column] = [
                serialization.hash_ranking(score_bytes, gene_bytes[:size]) for size in prefix_sizes
            ]
            rows.append((column, score_bytes, gene_bytes))
        return block, rows

    with progress.track_step(f"Ranking by {METHODS[method].label}", len(columns)) as advance:
        method_class = load_method(method)
        model = method_class.fit(snapshot)
        _write_content(draft, FittedModel(model), method)
        scorer = method_class(snapshot.matrix, model)
        for block, rows in rank_columns(scorer, snapshot.positives, columns, pack_block):
            draft.add_rankings(method, rows)
            _update_safest_terms(
                block.columns,
                block.genes,
                block.candidate_counts,
                safest_columns,
                safest_ranks,
                safest_depths,
            )
            advance(len(block.columns))
    stored_as = stored_as if is_stored else np.full_like(stored_as, UNSTORED)
    _write_content(draft, RankingIndex(stored_as, prefix_checksums), method)
    _write_content(draft, SafestTerms(safest_columns, safest_ranks), method)


@compile_kernel()
def _update_safest_terms(
    columns: Array, rankings: Array, lengths: Array, safest: Array, ranks: Array, depths: Array
) -> None:
    """Insert `columns` into each gene's top terms by depth, which is rank / ranking length.

    `safest` and `ranks` are genes x slots, and `depths` is slots x genes. All are updated in place.
    """
    worst_depths = depths[-1]
    max_depth = min(worst_depths.max(), 1)  # no deeper entry can be among any gene's safest
    for row, column in enumerate(columns):
        step = np.float32(1 / max(lengths[row], 1))
        genes = rankings[row, : min(lengths[row], int(max_depth * lengths[row]) + 1)]
        for index in range(len(genes)):
            gene, depth = genes[index], np.float32(np.int32(index + 1)) * step
            if depth < worst_depths[gene]:
                slot = len(depths) - 1
                while slot and depth < depths[slot - 1, gene]:
                    depths[slot, gene] = depths[slot - 1, gene]
                    safest[gene, slot] = safest[gene, slot - 1]
                    ranks[gene, slot] = ranks[gene, slot - 1]
                    slot -= 1
                depths[slot, gene], safest[gene, slot], ranks[gene, slot] = depth, column, index + 1

"""The methods in a comparison, fitted on one snapshot."""

from dataclasses import dataclass, field

import numpy as np

from nogo.arrays import Array
from nogo.benchmark.baselines.rankers import Fewest
from nogo.benchmark.baselines.rules import Rule, Rules
from nogo.go.snapshot import Snapshot
from nogo.methods import fit_method
from nogo.methods.interface import Method
from nogo.methods.sorting import RankingBlock, rank_block, rank_columns


@dataclass
class MethodSet:
    snapshot: Snapshot
    rankers: dict[str, Method]
    rules: dict[str, Rule]
    # For each method that does not cover every term, the only columns on which it is compared.
    column_subsets: dict[str, Array] = field(default_factory=dict)

    @classmethod
    def fit(cls, snapshot: Snapshot, method_names: tuple[str, ...]) -> "MethodSet":
        """Fit NoGO's methods in `method_names`, and add `fewest` and the rules."""
        rankers = {name: fit_method(name, snapshot) for name in method_names}
        rankers["fewest"] = Fewest(snapshot.matrix, {})
        return cls(snapshot, rankers, Rules(snapshot).get_rules_by_name())

    @property
    def complete_rankers(self) -> list[str]:
        """The names of the rankers that cover every term."""
        return [name for name in self.rankers if name not in self.column_subsets]

    @property
    def complete_rules(self) -> list[str]:
        return [name for name in self.rules if name not in self.column_subsets]

    def rank_candidates(self, ranker_name: str, column: int) -> Array:
        """Return the gene indices of the candidates of `column`, safest first."""
        columns = np.array([column])
        block = rank_block(self.rankers[ranker_name], self.snapshot.positives[columns], columns)
        return block.genes[0, : block.candidate_counts[0]].astype(np.int64)

    def compute_depths(self, ranker_name: str, columns: Array) -> Array:
        """Return columns x genes: a candidate's rank over the candidate count, or 1 if positive."""

        def normalize_ranks(block: RankingBlock) -> Array:
            ranks, counts = block.genes.argsort(axis=1), block.candidate_counts[:, None]
            return np.where(ranks < counts, ranks / np.maximum(counts, 1), 1)

        ranker, positives = self.rankers[ranker_name], self.snapshot.positives
        return np.concatenate(list(rank_columns(ranker, positives, columns, normalize_ranks)))


def sample_columns(columns: Array, limit: int, seed: int) -> Array:
    """Return at most `limit` of `columns`, drawn without replacement, in ascending order."""
    return np.sort(np.random.default_rng(seed).permutation(columns)[:limit])

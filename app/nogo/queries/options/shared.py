"""The options that several queries share, as mixins."""

import numpy as np

from nogo import settings
from nogo.methods import METHODS
from nogo.methods.interface import count_safest_half
from nogo.queries.options import types
from nogo.queries.options.declaration import Options, option
from nogo.resolution.genes.index import GeneIndex
from nogo.resolution.genes.lists import GeneList, read_gene_list
from nogo.resolution.readers.term_lists import read_term_entries
from nogo.store.ranking_format import SCORE_LEVELS, encode_scores
from nogo.tables.schema import ColumnOptions
from nogo.validation.risk import compute_risks

DEFAULT_SIZE = 500
SIZE_HELP = "How many genes: a number, a percentage of the list such as 5%, or all. By default, {}."
COLUMN_HELP = "In a table, the heading or the number from 1 of the column of {}."


class TermOption(Options):
    term: str = option(
        types.TEXT, "A GO id, present or former.", example="GO:0003723", kw_only=False
    )


class MethodOption(Options):
    method: str | None = option(
        types.TEXT,
        f"One of {', '.join(METHODS)}. With none, or default, the first that the release has.",
        default=None,
        example="snob",
        kw_only=False,
    )


class EvidenceOption(Options):
    evidence: str | list[str] | None = option(
        types.CODES,
        "Which positives count: experimental, no-iea, or evidence codes. By default, all. Ranking "
        "always uses all, and a gene that has the term by other evidence is never a negative.",
        default=None,
    )


class FoldOptions(Options):
    folds: int = option(types.build_integer_type(2, 100), "How many folds.", default=5)
    seed: int = option(
        types.build_integer_type(0, settings.MAX_SEED),
        "Seeds the folds, and any draw.",
        default=0,
    )


class SizeOption(Options):
    n: types.Size | None = option(
        types.SIZE,
        SIZE_HELP.format(f"{DEFAULT_SIZE}, or the safest half if that is fewer"),
        default=None,
        example=5,
        kw_only=False,
    )

    def resolve_size(self, candidate_count: int, default: int = DEFAULT_SIZE) -> int:
        """Return `n` as a number of genes, which is at most `candidate_count`."""
        if self.n is None or self.n == "all":
            return min(candidate_count, default) if self.n is None else candidate_count
        if isinstance(self.n, str):
            return min(candidate_count, max(1, round(float(self.n[:-1]) / 100 * candidate_count)))
        return min(candidate_count, self.n)


class RiskLimitOptions(SizeOption):
    max_risk: float | None = option(
        types.NON_NEGATIVE,
        "List the genes whose risk is at most this. A random candidate's is 1. Without n, the "
        "list still ends with the safest half.",
        default=None,
    )

    def resolve_size(self, candidate_count: int, default: int = DEFAULT_SIZE) -> int:
        """`max_risk` replaces the `default` size."""
        default = default if self.max_risk is None else candidate_count
        return super().resolve_size(candidate_count, default)

    def compute_max_depth(
        self, method: str, positive_count: int, gene_count: int, *, safest_half_only: bool
    ) -> int:
        """Return the length of the prefix of the whole ranking from which genes may be listed."""
        candidate_count = gene_count - positive_count
        depth = count_safest_half(candidate_count) if safest_half_only else candidate_count
        if self.max_risk is None:
            return depth
        rounded = SCORE_LEVELS[
            encode_scores(compute_risks(method, positive_count, gene_count, np.arange(depth)))
        ]
        return int(np.count_nonzero(rounded <= self.max_risk * (1 + 1e-9)))


class GeneColumnOption(Options):
    gene_column: types.Columns | None = option(
        types.COLUMNS,
        COLUMN_HELP.format("genes") + " Repeat it for several columns. A prefix, as in exclude:2, "
        "limits it to one option's table.",
        default=None,
    )

    @property
    def column_options(self) -> ColumnOptions:
        roles = ("gene", "term", "score", "group")
        return ColumnOptions(*(vars(self).get(f"{role}_column") or () for role in roles))

    def read_genes(self, index: GeneIndex, option_name: str, **alignment: bool) -> GeneList:
        """Resolve the list in the option `option_name`. See `read_gene_list` for `alignment`."""
        items = vars(self)[option_name]
        return read_gene_list(index, option_name, items, self.column_options, **alignment)


class TermColumnOptions(GeneColumnOption):
    term_column: types.Columns | None = option(
        types.COLUMNS, COLUMN_HELP.format("GO ids"), default=None
    )

    def read_terms(self) -> list[str]:
        """Return the entries of the option `terms`."""
        return read_term_entries(vars(self)["terms"], "terms", self.column_options)

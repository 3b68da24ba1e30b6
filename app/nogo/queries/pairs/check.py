"""Verdicts on pairs that a user means to use as negatives."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np

from nogo.forks import call_with_polars
from nogo.labelling.verdicts import VERDICTS
from nogo.limits import UNLIMITED, InputLimits
from nogo.queries import schemas
from nogo.queries.base import MultiOrganismQuery, Table
from nogo.queries.options.declaration import Options, option
from nogo.queries.options.shared import MethodOption, TermColumnOptions
from nogo.queries.options.types import PAIRS, Pairs
from nogo.queries.schemas import Doc, VerdictMetadata
from nogo.release.release import Release
from nogo.store.ranking_format import round_to_three_digits

VerdictTable = Table[VerdictMetadata]


class CheckedPair(schemas.Record):
    input: Annotated[str, Doc("The gene as you wrote it.", "ALB")]
    term: Annotated[str, Doc("The term as you wrote it.", "GO:0003723")]
    id: Annotated[str | None, schemas.GENE_ID_DOC]
    symbol: Annotated[str | None, schemas.SYMBOL_DOC]
    verdict: schemas.PairVerdict
    risk: schemas.OptionalRisk


class CheckResult(VerdictMetadata):
    pairs: Annotated[list[CheckedPair], Doc("A row for each of yours, in order.")]


class _PairsOption(Options):
    pairs: Pairs = option(
        PAIRS,
        "A gene and a GO id in each row.",
        example=[["TP53", "GO:0003677"], ["ALB", "GO:0003723"]],
        kw_only=False,
    )


class CheckQuery(TermColumnOptions, MethodOption, _PairsOption, MultiOrganismQuery[VerdictTable]):
    """Judge pairs of a gene and a term that you mean to use as negatives.

    Every pair gets a row, with its risk and a verdict: annotated positive, likely (in the riskiest
    twentieth), uncertain, safe (in the safest half) or curated NOT, or why it cannot be judged.
    """

    schema = CheckResult

    def execute_all(
        self, releases: Sequence[Release], limits: InputLimits = UNLIMITED
    ) -> VerdictTable:
        return call_with_polars(self._check_pairs, releases, limits)

    def _check_pairs(self, releases: Sequence[Release], limits: InputLimits) -> VerdictTable:
        from nogo.queries.pairs.batches import VerdictStream  # Polars is slow to load

        stream = VerdictStream(self, "pairs", releases, limits)
        table: dict[str, list[Any]] = {key: [] for key in CheckedPair.__annotations__}
        ids = np.array([*stream.index.genes.ids, None], object)
        symbols = np.array([*stream.index.genes.symbols, None], object)
        for batch in stream.iter_batches():
            genes = np.maximum(batch.genes, -1)
            table["input"] += batch.pairs["gene"].to_list()
            table["term"] += batch.pairs["term"].to_list()
            table["id"] += ids[genes].tolist()
            table["symbol"] += symbols[genes].tolist()
            table["verdict"] += np.array(VERDICTS, object)[batch.verdicts].tolist()
            risks = np.where(
                np.isnan(batch.risks), np.array(None), round_to_three_digits(batch.risks)
            )
            table["risk"] += risks.tolist()
        return Table(stream.metadata, "pairs", table, stream.notes)

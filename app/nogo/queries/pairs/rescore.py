"""A predictor's scores, adjusted by each pair's risk."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

import numpy as np

from nogo.forks import call_with_polars
from nogo.labelling import verdicts
from nogo.limits import UNLIMITED, InputLimits
from nogo.queries.base import MultiOrganismQuery, Table
from nogo.queries.options.declaration import Options, option
from nogo.queries.options.shared import COLUMN_HELP, MethodOption, TermColumnOptions
from nogo.queries.options.types import COLUMNS, FRACTION, PAIRS, Columns, Pairs
from nogo.queries.schemas import Doc, Record, VerdictMetadata
from nogo.release.release import Release
from nogo.validation.targets import RISK_WEIGHT, rescore_predictions

if TYPE_CHECKING:
    import polars as pl

    from nogo.queries.pairs.batches import VerdictStream
    from nogo.resolution.readers.term_pairs import TermPairReader

Batches: TypeAlias = Iterator[tuple["pl.DataFrame", "pl.DataFrame"]]  # of rows, and their pairs
SIGNIFICANT_DIGITS = 6


class Prediction(Record):
    gene: Annotated[str, Doc("As you wrote it.", "ALB")]
    term: Annotated[str, Doc("As you wrote it.", "GO:0003723")]
    score: Annotated[float | None, Doc("From 0 to 1. Higher is likelier.")]


class RescoreMetadata(VerdictMetadata):
    passed_through: Annotated[int, Doc("How many pairs kept their scores, being unknown.")]


class RescoreResult(RescoreMetadata):
    predictions: Annotated[list[Prediction], Doc("A row for each of yours, in order.")]


class _PredictionsOption(Options):
    predictions: Pairs = option(
        PAIRS,
        "A gene, a GO id and a score from 0 to 1 in each row, as in CAFA.",
        example=[["TP53", "GO:0003723", 0.4], ["ALB", "GO:0003723", 0.4]],
        kw_only=False,
    )


class RescoreQuery(
    TermColumnOptions, MethodOption, _PredictionsOption, MultiOrganismQuery["RescoreStream"]
):
    """Combine your predictor's scores with each pair's risk.

    A risk below 1 lowers a score, and a risk above 1 raises it, within 0 to 1. The new scores are
    for ranking, and are not probabilities. An annotated positive gets 1, and a curated NOT has a
    risk of at most 1. A pair of which nothing is known keeps its score.
    """

    schema = RescoreResult

    score_column: Columns | None = option(COLUMNS, COLUMN_HELP.format("scores"), default=None)
    risk_weight: float = option(
        FRACTION,
        "The exponent of the risk, between 0 and 1. Near 0, your scores hardly change.",
        default=RISK_WEIGHT,
    )

    def execute_all(
        self, releases: Sequence[Release], limits: InputLimits = UNLIMITED
    ) -> "RescoreStream":
        return RescoreStream(self, releases, limits)


class RescoreStream:
    """It has `metadata` and `notes` once every batch has been read."""

    metadata: RescoreMetadata

    def __init__(
        self, query: RescoreQuery, releases: Sequence[Release], limits: InputLimits
    ) -> None:
        self._query, self._releases, self._limits = query, releases, limits
        self.notes: list[str] = []

    def open(self) -> tuple["TermPairReader", Batches]:
        """Return the reader and its batches, whose pairs gain `score` and `is_changed`.

        The score is null if the input's is no number.
        """
        from nogo.queries.pairs.batches import VerdictStream  # Polars is slow to load

        stream = VerdictStream(self._query, "predictions", self._releases, self._limits)
        return stream.reader, self._iter_batches(stream)

    def read_table(self) -> Table[RescoreMetadata]:
        table = call_with_polars(self._collect_batches)  # which may run on a copy of this object
        self.metadata, self.notes = table.metadata, table.notes
        return table

    def _collect_batches(self) -> Table[RescoreMetadata]:
        columns: dict[str, list[Any]] = {key: [] for key in Prediction.__annotations__}
        for _, pairs in self.open()[1]:
            for name, values in columns.items():
                values += pairs[name].to_list()
        return Table(self.metadata, "predictions", columns, self.notes)

    def _iter_batches(self, stream: "VerdictStream") -> Batches:
        import polars as pl

        passed_count = 0
        for batch in stream.iter_batches():
            scores = stream.reader.parse_scores(batch.pairs)
            is_negated = batch.verdicts == verdicts.DENIED
            risks = np.where(is_negated, np.fmin(batch.risks, 1), batch.risks)
            new_scores = rescore_predictions(scores, risks, self._query.risk_weight)
            new_scores[batch.verdicts == verdicts.POSITIVE] = 1
            passed_count += int((batch.verdicts >= verdicts.UNANNOTATED).sum())
            rounded = pl.Series(new_scores).fill_nan(None).round_sig_figs(SIGNIFICANT_DIGITS)
            score = rounded.fill_null(pl.Series(scores).fill_nan(None))
            pairs = batch.pairs.with_columns(score=score, is_changed=rounded.is_not_null())
            yield batch.rows, pairs
        self.metadata = {**stream.metadata, "passed_through": passed_count}
        outcome = "They keep their scores, as a pair with a risk of 1 does."
        self.notes = [f"{note} {outcome}" for note in stream.notes]

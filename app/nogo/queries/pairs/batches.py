"""Read a user's table of pairs in batches, with the verdicts that `check` and `rescore` share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from nogo.arrays import Array
from nogo.go.table_roles import GENE, TERM
from nogo.labelling.verdicts import VERDICTS, Judge, unjudged
from nogo.limits import InputLimits, yield_control
from nogo.parallel import prefetch_items
from nogo.queries.schemas import VerdictMetadata, describe_release
from nogo.release.release import Release
from nogo.resolution.genes.joint_index import JointIndex
from nogo.resolution.readers.term_pairs import TermPairReader, factorize_column


@dataclass(frozen=True)
class VerdictBatch:
    rows: pl.DataFrame  # see `TermPairReader.iter_batches`
    pairs: pl.DataFrame
    genes: Array  # by pair, its gene or a negative number
    verdicts: Array
    risks: Array


class VerdictStream:
    """Its `metadata` and `notes` are complete once every batch has been read."""

    def __init__(
        self, query: Any, option_name: str, releases: Sequence[Release], limits: InputLimits
    ) -> None:
        """Read the table in the option `option_name` of `query`."""
        self._releases = releases
        self._classifier = Judge(JointIndex(releases), query.method, limits.max_terms)
        self.index = self._classifier.organisms.index
        self.reader = TermPairReader(
            getattr(query, option_name),
            option_name,
            self.index,
            query.column_options,
            has_scores=option_name == "predictions",
            max_pairs=limits.max_rows,
        )
        self._counts = np.zeros(len(VERDICTS), int)

    def iter_batches(self) -> Iterator[VerdictBatch]:
        """Yield the last batch only if some gene and some term of the table were recognised."""
        previous, has_terms = None, False
        for rows, pairs in prefetch_items(self.reader.iter_batches()):
            yield_control()
            names, name_indices = factorize_column(pairs["gene"])
            terms, term_indices = factorize_column(pairs["term"])
            genes = self._classifier.genes(names)[name_indices]
            verdicts, risks = self._classifier.verdicts(genes, term_indices, terms)
            self._counts += np.bincount(verdicts, minlength=len(VERDICTS))
            has_terms = has_terms or pairs["term"].str.contains("[0-9]{7}").any()
            if previous:
                yield previous
            previous = VerdictBatch(rows, pairs, genes, verdicts, risks)
        if not has_terms:
            raise self.reader.build_mismatch_error(TERM, "has no GO id such as GO:0003723.")
        if mismatch := self._classifier.find_gene_mismatch():
            raise self.reader.build_mismatch_error(GENE, mismatch)
        if previous:
            yield previous

    @property
    def metadata(self) -> VerdictMetadata:
        counts = zip(VERDICTS, self._counts.tolist(), strict=True)
        return {
            **describe_release(*self._releases),
            "method": ",".join(self._classifier.methods),
            "total": int(self._counts.sum()),
            "verdicts": {verdict: count for verdict, count in counts if count},
            "read": self.reader.summarize(),
        }

    @property
    def notes(self) -> list[str]:
        return unjudged(self.metadata["verdicts"])

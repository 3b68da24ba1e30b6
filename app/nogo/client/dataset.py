"""The queries of one release of one organism, as methods."""

import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd
from pydantic_core import core_schema

from nogo.client.labels import Labels
from nogo.client.signatures import accept_options
from nogo.errors import InputError
from nogo.output import lists, training_sets
from nogo.output.formats import ExportFormat
from nogo.queries.base import Query, Table
from nogo.queries.lists.custom import CustomNegativesQuery
from nogo.queries.lists.expected_errors import ExpectedErrorsQuery, ExpectedErrorsResult
from nogo.queries.lists.export import ExportQuery
from nogo.queries.lists.likely import LikelyQuery
from nogo.queries.lists.negatives import NegativesQuery, RankedList
from nogo.queries.lists.profile import ProfileQuery, ProfileResult
from nogo.queries.lists.training_set import TrainingSetQuery
from nogo.queries.options.declaration import Options, OptionType, option
from nogo.queries.pairs.check import CheckQuery
from nogo.queries.pairs.labels import LabelsQuery
from nogo.queries.pairs.rescore import RescoreQuery
from nogo.queries.records.gene import GeneQuery, GeneResult
from nogo.queries.records.gene_search import GeneSearchQuery
from nogo.queries.records.organism import OrganismQuery, OrganismResult
from nogo.queries.records.positives import PositivesQuery
from nogo.queries.records.resolve import ResolveQuery
from nogo.queries.records.term import TermQuery, TermResult
from nogo.queries.records.term_search import TermSearchQuery
from nogo.queries.records.validation import ValidationQuery
from nogo.queries.schemas import describe_release
from nogo.release.release import Release

Result = TypeVar("Result", bound=Any)
_PATH = OptionType(core_schema.no_info_plain_validator_function(os.fspath), {}, "a path")


class _PathOption(Options):
    path: str | os.PathLike[str] = option(
        _PATH, "The file to write, compressed if its name ends in .gz.", kw_only=False
    )


class _SaveExportQuery(ExportFormat, ExportQuery, _PathOption):
    """Write many terms' negatives as one file."""


class Dataset:
    """One release of one organism, from `Connection.dataset` or `from_files`.

    A frame's `attrs` hold the organism, release, method and counts. Names that cannot be used raise
    a warning. A data set can be pickled, and used from threads and forked processes.

    The examples start from ``worm = nogo.connect().dataset("worm")``.
    """

    def __init__(self, *releases: Release) -> None:
        self._releases = releases

    def __repr__(self) -> str:
        return "<nogo.Dataset {organism} {release}>".format(**describe_release(*self._releases))

    @property
    def species(self) -> dict[str, "Dataset"]:
        """By name, a data set for each of its species. Most have only one."""
        return {release.organism: Dataset(release) for release in self._releases}

    @accept_options(NegativesQuery)
    def negatives(self, query: NegativesQuery) -> pd.DataFrame:
        """A row a gene: rank, id, symbol, score (lower is safer), risk (1 is random), terms and
        known_in_branch.

        >>> worm.negatives("GO:0003723", "snob", 100).shape
        (100, 7)
        """
        return _convert_list(self._execute(query))

    @accept_options(LikelyQuery)
    def likely(self, query: LikelyQuery) -> pd.DataFrame:
        """The columns of `negatives`, the likeliest gene first.

        >>> worm.likely("GO:0003723", "snob", 1)["symbol"].tolist()
        ['F33H1.3']
        """
        return _convert_list(self._execute(query))

    @accept_options(CustomNegativesQuery)
    def negatives_for(self, query: CustomNegativesQuery) -> pd.DataFrame:
        """The columns of `negatives`. Its `attrs` say how your names matched.

        >>> worm.negatives_for(["unc-22", "unc-54"]).attrs["matched"]
        2
        """
        return _convert_list(self._execute(query))

    @accept_options(ResolveQuery)
    def resolve(self, query: ResolveQuery) -> pd.DataFrame:
        """A row a name: input, id, symbol and status. A list gets one row for each of its items.

        >>> worm.resolve(["unc-22", "T07C4.8"])["symbol"].tolist()
        ['unc-22', 'ced-9']
        """
        return _convert_table(self._execute(query))

    @accept_options(TrainingSetQuery)
    def training_set(self, query: TrainingSetQuery) -> pd.DataFrame:
        """A row a gene: id, symbol, label, fold, target and weight.

        >>> worm.training_set("GO:0003723")["label"].value_counts().to_dict()
        {0: 10546, -1: 2777, 1: 562}
        """
        rows = self._execute(query)
        return _build_frame(training_sets.to_columns(rows), rows.metadata)

    @accept_options(LabelsQuery)
    def labels(self, query: LabelsQuery) -> Labels:
        """The frames `genes` and `terms`, and the genes x terms arrays `label`, `target`, `weight`
        and `risk`.

        >>> worm.labels(["unc-22", "ced-9", "gld-1"], ["GO:0003723"]).target.shape
        (3, 1)
        """
        plan = self._execute(query)
        genes, terms = (_build_frame(table, plan.metadata) for table in (plan.genes, plan.terms))
        return Labels(genes, terms, **plan.arrays, attrs=dict(plan.metadata))

    @accept_options(CheckQuery)
    def check(self, query: CheckQuery) -> pd.DataFrame:
        """A row a pair, in order: input, term, id, symbol, verdict and risk.

        >>> worm.check([("gld-1", "GO:0003723")])["verdict"].tolist()
        ['annotated positive']
        """
        return _convert_table(self._execute(query)).astype({"risk": float})

    @accept_options(RescoreQuery)
    def rescore(self, query: RescoreQuery) -> pd.DataFrame:
        """A row a pair, in order: gene, term and score. Its `attrs` count those `passed_through`.

        >>> worm.rescore([("gld-1", "GO:0003723", 0.4)])["score"].tolist()
        [1.0]
        """
        return _convert_table(_emit_notes(self._execute(query).read_table()))

    @accept_options(PositivesQuery)
    def positives(self, query: PositivesQuery) -> pd.DataFrame:
        """A row a gene: id, symbol and evidence.

        >>> len(worm.positives("GO:0003723"))
        562
        """
        return _convert_table(self._execute(query))

    @accept_options(TermSearchQuery)
    def terms(self, query: TermSearchQuery) -> pd.DataFrame:
        """A row a term, the best match first: id, name, branch and positives.

        >>> worm.terms("rna bind", limit=1)["id"].tolist()
        ['GO:0003723']
        """
        return _convert_table(self._execute(query))

    @accept_options(GeneSearchQuery)
    def genes(self, query: GeneSearchQuery) -> pd.DataFrame:
        """A row a gene, the best match first: id, symbol and name.

        >>> worm.genes("unc-22", limit=1)["symbol"].tolist()
        ['unc-22']
        """
        return _convert_table(self._execute(query))

    @accept_options(ValidationQuery)
    def validation(self, query: ValidationQuery) -> pd.DataFrame:
        """A row for each list size n, and a column for each method. It is empty if the term has no
        curve.

        >>> list(worm.validation("GO:0003723"))
        ['n', 'ensemble', 'snob', 'rocchio', 'netl', 'random']
        """
        curves: dict[str, Any] = dict(self._execute(query).content)
        return _build_frame({"n": curves.pop("sizes"), **curves.pop("errors")}, curves)

    @accept_options(ExpectedErrorsQuery)
    def expected_errors(self, query: ExpectedErrorsQuery) -> ExpectedErrorsResult:
        """The size `n`, its `share` of the term's undiscovered genes, and with a holdout the
        `expected` errors and their 95% interval from `low` to `high`.

        >>> worm.expected_errors("GO:0003723", max_errors=1)["expected"] <= 1
        True
        """
        return self._execute(query).content

    @accept_options(ProfileQuery)
    def profile(self, query: ProfileQuery) -> ProfileResult:
        """The list's `largest_tie` and `commonest_terms`, and whether it is `narrow`.

        >>> worm.profile("GO:0003723", "snob", 2000)["narrow"]
        True
        """
        return self._execute(query).content

    @accept_options(TermQuery)
    def term(self, query: TermQuery) -> TermResult:
        """Its `definition`, `parents`, `children` and `curated_negatives`, and its counts.

        >>> worm.term("GO:0003723")["term"]["name"]
        'RNA binding'
        """
        return self._execute(query).content

    @accept_options(GeneQuery)
    def gene(self, query: GeneQuery) -> GeneResult:
        """Its `terms`, the terms that it is `safest_for`, and its `standing` for `term`.

        >>> worm.gene("unc-22", term="GO:0003723")["standing"]["status"]
        'candidate'
        """
        return self._execute(query).content

    @accept_options(OrganismQuery)
    def describe(self, query: OrganismQuery) -> OrganismResult:
        """Its numbers of `genes` and `terms`, its `inputs`, and the figures of its `holdout`.

        >>> worm.describe()["genes"]
        13885
        """
        return self._execute(query).content

    @accept_options(_SaveExportQuery)
    def export(self, query: _SaveExportQuery) -> Path:
        """The file that was written.

        >>> worm.export("top.gmt", "snob", 10, terms=["GO:0003723"]).name
        'top.gmt'
        """
        query.save(self._execute(query), Path(query.path))
        return Path(query.path)

    def _execute(self, query: Query[Result]) -> Result:
        for release in self._releases:
            if query.release and query.release != release.name:
                raise InputError(f"This data set is release {release.name}, not {query.release}.")
        return _emit_notes(query.execute_all(self._releases))


def _emit_notes(result: Result) -> Result:
    for note in result.notes:
        warnings.warn(note, stacklevel=3)
    return result


def _convert_list(ranked: RankedList) -> pd.DataFrame:
    return _build_frame(lists.to_columns(ranked), ranked.metadata)


def _convert_table(table: Table) -> pd.DataFrame:
    return _build_frame(table.columns, table.metadata)


def _build_frame(columns: dict[str, Any], attrs: Mapping[str, object]) -> pd.DataFrame:
    frame = pd.DataFrame(columns)
    if frame.empty:  # pandas would take its columns of text for numbers
        frame = frame.astype(object)
    frame.attrs = dict(attrs)
    return frame

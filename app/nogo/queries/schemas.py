"""The parts that several queries' results share.

A result's type is a `Record` beside its query. OpenAPI is derived from it and its fields' `Doc`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal, NotRequired, cast

from typing_extensions import TypedDict  # Pydantic rejects typing's before Python 3.12

from nogo.go.vocabulary import BRANCHES
from nogo.labelling.verdicts import Verdict
from nogo.release.release import Release
from nogo.resolution.genes.matching import Status


@dataclass(frozen=True)
class Doc:
    """A field's description. Unlike `pydantic.Field`, it needs no import that is slow to load."""

    description: str
    example: object = None

    def __get_pydantic_json_schema__(
        self, core_schema: object, handler: Callable[[object], dict[str, Any]]
    ) -> dict[str, Any]:
        examples = {} if self.example is None else {"examples": [self.example]}
        return handler(core_schema) | {"description": self.description} | examples


class Record(TypedDict):
    """A JSON object that has only the declared keys."""


Record.__pydantic_config__ = {"extra": "forbid"}  # type: ignore[attr-defined]

Branch = Literal["BP", "MF", "CC"]
BRANCH_DOC = Doc("BP is biological process, MF molecular function, and CC cellular component.")
GENE_ID_DOC = Doc("The gene's id in the annotation file.", "UniProtKB:P04637")
SYMBOL_DOC = Doc("The gene's symbol.", "TP53")
Method = Annotated[str, Doc("The method that ranked the genes.", "snob")]
Methods = Annotated[list[str], Doc("The methods that the release has.")]
PositiveCount = Annotated[int, Doc("How many genes have the term.")]
ListSize = Annotated[int, Doc("The length of the list.")]
Rank = Annotated[int, Doc("The gene's rank in the list, from 1.")]
Score = Annotated[float, Doc("Lower is safer. Scores compare only within one list.")]
Risk = Annotated[float, Doc("The gene's chance of having the term, over a random candidate's.")]
OptionalRisk = Annotated[float | None, Doc("The risk. Null unless the gene is a candidate.")]
PairVerdict = Annotated[Verdict, Doc("Whether the pair is a safe negative, or why it is unknown.")]
FoldCount = Annotated[int, Doc("The number of folds.")]
Seed = Annotated[int, Doc("The seed. The same one gives the same result.")]
Synonyms = Annotated[list[str], Doc("Its other names.")]
ReadSummary = Annotated[str, Doc("Which columns and rows of your tables were read.")]
EarlierRelease = Annotated[str | None, Doc("The release from which the holdout, if any, ranked.")]


class ReleaseMetadata(Record):
    organism: Annotated[str, Doc("The organism's name on this site.", "human")]
    release: Annotated[str, Doc("Give it as release= to get the same result later.", "2019-01-14")]


class NamedTerm(Record):
    id: Annotated[str, Doc("The GO id.", "GO:0003723")]
    name: Annotated[str, Doc("The term's name.", "RNA binding")]


class Term(NamedTerm):
    branch: Annotated[Branch, BRANCH_DOC]


class SizedTerm(Term):
    positives: PositiveCount


class TermMetadata(ReleaseMetadata):
    term: Annotated[Term, Doc("The term that this is about.")]


class Gene(Record):
    id: Annotated[str, GENE_ID_DOC]
    symbol: Annotated[str, SYMBOL_DOC]


class NamedGene(Gene):
    name: Annotated[str, Doc("The gene's full name.")]


class ListedGene(Gene):
    input: NotRequired[Annotated[str | None, Doc("Your name for it, if you gave genes.")]]


class MatchReport(Record):
    matched: Annotated[int, Doc("How many different annotated genes your names meant.")]
    unknown: Annotated[list[str], Doc("Your names that mean no gene here.")]
    ambiguous: Annotated[dict[str, list[Gene]], Doc("Names that fit several genes. None is used.")]
    uncertain: Annotated[dict[str, list[Gene]], Doc("Words that may not be meant as genes.")]
    dates: Annotated[dict[str, list[Gene]], Doc("Symbols that a spreadsheet made dates of.")]
    unannotated: Annotated[list[Gene], Doc("Your genes of which GO knows nothing.")]
    withheld: Annotated[list[Gene], Doc("Genes that may be meant, and so are never listed.")]
    ignored_columns: Annotated[list[int], Doc("A table's other columns, by number from 1.")]
    read: ReadSummary


class Resolution(Record):
    input: Annotated[str, Doc("The name as you wrote it.", "ENSG00000141510.17")]
    id: Annotated[str | None, GENE_ID_DOC]
    symbol: Annotated[str | None, SYMBOL_DOC]
    status: Annotated[Status, Doc("Only matched and unannotated names have an id.")]


class FilterMetadata(Record, total=False):
    filters: Annotated[dict[str, MatchReport] | None, Doc("How genes and exclude matched.")]


class VerdictMetadata(ReleaseMetadata):
    method: Method
    total: Annotated[int, Doc("How many pairs were read.")]
    verdicts: Annotated[dict[str, int], Doc("How many pairs have each verdict.")]
    read: ReadSummary


def describe_release(*releases: Release) -> ReleaseMetadata:
    organisms, names = ([r.organism for r in releases], [r.name for r in releases])
    return {"organism": ",".join(organisms), "release": ",".join(names)}


def describe_term(release: Release, column: int) -> Term:
    terms = release.terms
    branch = cast(Branch, BRANCHES[terms.branches[column]])
    return {"id": terms.ids[column], "name": terms.names[column], "branch": branch}


def describe_sized_term(release: Release, column: int) -> SizedTerm:
    return {**describe_term(release, column), "positives": int(release.terms.sizes[column])}


def describe_gene(release: Release, gene: int) -> Gene:
    return cast(Gene, release.genes.describe_gene(gene))

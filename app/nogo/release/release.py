"""One release of one organism, whose contents are loaded lazily."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path
from typing import TypeVar

from nogo.arrays import Sparse, build_boolean_csr
from nogo.errors import InputError, NotFoundError
from nogo.methods import METHODS
from nogo.release.cache import Cache, ValueT
from nogo.release.contents import AnnotationContent, Content, Genes, OntologyContent, Terms
from nogo.release.summary import InputFile, ReleaseSummary
from nogo.store.ranking_format import Ranking

ContentT = TypeVar("ContentT", bound=Content)
ReleaseT = TypeVar("ReleaseT", bound="Release")


def _derived_property(compute: Callable[["Release"], Sparse]) -> Sparse:
    """Like `functools.cached_property`, but the value lives in the cache, which can evict it."""

    def get_value(release: "Release") -> Sparse:
        return release.get_derived(compute)

    return property(get_value, doc=compute.__doc__)


class Release(ABC):
    """The base of `StoredRelease`, which reads a database, and of `InMemoryRelease`."""

    def __init__(self, organism: str, name: str, summary: ReleaseSummary, cache: Cache) -> None:
        self.organism, self.name, self.summary, self._cache = organism, name, summary, cache
        self.gene_count = summary.genes  # the number of rows in the matrix
        self.methods = [method for method in METHODS if method in summary.methods]

    @abstractmethod
    def read_content(self, content_type: type[ContentT], method: str = "") -> ContentT:
        """Return a content, bypassing the cache."""

    def has_content(self, content_type: type[Content]) -> bool:
        """Return False for a content type that the release's database format lacked."""
        return True

    def has_stored_ranking(self, method: str, column: int) -> bool:
        return False

    def read_stored_rankings(
        self, method: str, columns: Sequence[int], limit: int
    ) -> dict[int, Ranking]:
        """Return at least the top `limit` genes, for each of `columns` whose ranking is stored."""
        return {}

    def list_catalog_releases(self) -> Sequence["Release"]:
        """Return all releases of the same catalog, by organism and then newest first."""
        return [self]

    def list_inputs(self) -> list[InputFile]:
        """Return every file that the rankings depend on, for the provenance."""
        return self.summary.inputs

    def get_content(self, content_type: type[ContentT], method: str = "") -> ContentT:
        key = content_type.get_key(method)
        return self._cache.get_or_load(self, key, lambda: self.read_content(content_type, method))

    def get_derived(self, compute: Callable[..., ValueT], *args: Hashable) -> ValueT:
        """Return `compute(self, *args)`, memoized until the cache evicts it."""
        return self._cache.get_or_load(self, (compute, args), lambda: compute(self, *args))

    def has_derived(self, compute: Callable[..., object], *args: Hashable) -> bool:
        return self._cache.contains(self, (compute, args))

    def resolve_method(self, name: str | None) -> str:
        """Validate the method `name`. None and "default" mean the release's best method."""
        if not name or name.lower() == "default":
            return self.methods[0]
        if name.lower() not in self.methods:
            raise NotFoundError(
                f"{self.organism} {self.name} has no method {name!r}. "
                f"Choose from {', '.join(self.methods)}."
            )
        return name.lower()

    def count_candidates(self, column: int) -> int:
        """Return the number of genes that lack the term, which is the length of its rankings."""
        return self.gene_count - int(self.terms.sizes[column])

    @property
    def terms(self) -> Terms:
        return self.get_content(Terms)

    @property
    def genes(self) -> Genes:
        return self.get_content(Genes)

    @_derived_property
    def matrix(self) -> Sparse:
        """Genes x columns."""
        annotations = self.get_content(AnnotationContent)
        return build_boolean_csr(annotations.starts, annotations.columns, self.summary.terms)

    @_derived_property
    def positives(self) -> Sparse:
        """Columns x genes."""
        return self.matrix.T.tocsr()

    @_derived_property
    def parents(self) -> Sparse:
        """Children x parents, by the term indices of `OntologyContent`."""
        ontology = self.get_content(OntologyContent)
        return build_boolean_csr(ontology.starts, ontology.parents, len(ontology.starts) - 1)

    @_derived_property
    def children(self) -> Sparse:
        """Parents x children, where the children are columns."""
        return self.parents[: self.summary.terms].T.tocsr()

    @property
    def ancestors(self) -> Sparse:
        """Columns x (columns and roots). Each column counts as its own ancestor."""
        return self.get_derived(_compute_ancestors)


def require_single_release(releases: Sequence[ReleaseT]) -> ReleaseT:
    if len(releases) > 1:
        names = ", ".join(release.organism for release in releases)
        raise InputError(
            "Genes are ranked within their own species, and only labels, check and rescore take "
            f"several at once. Choose one of {names}."
        )
    return releases[0]


def _compute_ancestors(release: Release) -> Sparse:
    from nogo.go.ancestry import find_ancestors  # slow to load

    ontology = release.get_content(OntologyContent)
    term_count = len(ontology.definitions)  # the columns and the roots
    parents = release.parents[:term_count, :term_count]
    ids = (release.terms.ids + ontology.ids)[:term_count]
    return find_ancestors(Path(release.organism), parents, ids)[: release.summary.terms]

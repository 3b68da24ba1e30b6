"""Find a term by its id, present or former, and a branch by its name."""

import re
from typing import TYPE_CHECKING, Literal

from nogo.arrays import get_row_indices
from nogo.errors import InputError, NotFoundError, UnrankedTermError
from nogo.go.id_patterns import GO_ID
from nogo.go.vocabulary import BRANCHES, NAMESPACES, ROOTS
from nogo.release.contents import OntologyContent
from nogo.release.release import Release

if TYPE_CHECKING:
    from nogo.go.snapshot import Snapshot

TERM_ID = re.compile(r"(?:GO[:_]?)?([0-9]{7})", re.IGNORECASE)
TermStatus = Literal["matched", "absent", "root", "obsolete", "split", "unknown"]


def parse_term_id(text: str) -> str | None:
    match = TERM_ID.fullmatch(text.strip())
    return f"GO:{match[1]}" if match else None


def require_term_id(text: str) -> str:
    if (term := parse_term_id(text)) is None:
        raise NotFoundError(f"{text!r} is not a GO id. Write it as GO:0003723, or search by name.")
    return term


def look_up_term(release: Release, text: str) -> tuple[str | None, TermStatus]:
    """Return the present id of the one term in `text`, or None, and its status in `release`."""
    ids = set(re.findall(GO_ID, text))
    term = parse_term_id(ids.pop() if len(ids) == 1 else text)
    if term is None or term in release.terms.column_by_id:
        return term, "matched" if term else "unknown"
    ontology = release.get_content(OntologyContent)
    if successors := ontology.aliases.get(term):
        return look_up_term(release, successors[0]) if len(successors) == 1 else (term, "split")
    if term in ROOTS:
        return term, "root"
    if term in ontology.obsolete:
        return term, "obsolete"
    return (
        (term, "absent") if term in release.get_derived(build_unranked_names) else (None, "unknown")
    )


def build_unranked_names(release: Release) -> dict[str, str]:
    """Return by id the names of the roots and of the terms that no gene has."""
    ontology = release.get_content(OntologyContent)
    return dict(zip(ontology.ids, ontology.names, strict=True))


def get_term_name(release: Release, term: str | None) -> str | None:
    """Return the name of any `term` of the ontology, given its present id."""
    if (column := release.terms.column_by_id.get(term or "")) is not None:
        return release.terms.names[column]
    return release.get_derived(build_unranked_names).get(term or "")


def find_term(release: Release, text: str) -> int:
    """Return the column of the term whose present or former id is `text`."""
    term = require_term_id(text)
    if (column := release.terms.column_by_id.get(term)) is not None:
        return column
    current_id, status = look_up_term(release, term)
    if status == "matched":
        return release.terms.column_by_id[current_id or term]
    term = current_id or term
    name = get_term_name(release, term)
    cause, advice = {
        "split": ("was split", "Choose from"),
        "root": ("is the root of a branch, so no gene is a negative for it", ""),
        "obsolete": ("is obsolete", "Try"),
        "absent": (
            f"is a GO term, but no {release.organism} gene has it in release {release.name}",
            "Try a broader term, such as",
        ),
        "unknown": (f"is not in ontology {release.summary.ontology_version}", ""),
    }[status]
    columns = _find_nearest_ranked(release, term) if advice else []
    choices = " or ".join(f"{release.terms.ids[c]} ({release.terms.names[c]})" for c in columns[:5])
    fallback = "Choose a term below it" if status == "root" else "Search by name"
    problem = f"{term} ({name}) {cause}." if name else f"{term} {cause}."
    raise UnrankedTermError(
        problem, f"{advice} {choices}." if choices else f"{fallback}.", term, columns
    )


def _index_all_terms(release: Release) -> dict[str, int]:
    ids = release.terms.ids + release.get_content(OntologyContent).ids
    return {term: index for index, term in enumerate(ids)}


def _find_nearest_ranked(release: Release, term: str) -> list[int]:
    """Return the columns of GO's substitutes for `term`, or else of their nearest ancestors."""
    ontology, ranked_count = release.get_content(OntologyContent), release.summary.terms
    indices = release.get_derived(_index_all_terms)
    substitutes = ontology.aliases.get(term) or ontology.obsolete.get(term) or [term]
    reached = [
        indices[current]
        for old in substitutes
        for current in ontology.aliases.get(old, [old])
        if current in indices
    ]
    for index in reached:
        if index >= ranked_count:
            reached += [
                p for p in get_row_indices(release.parents, index).tolist() if p not in reached
            ]
    columns = [index for index in dict.fromkeys(reached) if index < ranked_count]
    return sorted(columns, key=release.terms.sizes.__getitem__)


def find_snapshot_term(snapshot: "Snapshot", text: str) -> int:
    """Return the column of `snapshot` for the term whose present or former id is `text`."""
    ontology = snapshot.ontology
    successors = [ontology.ids[term] for term in ontology.resolve(require_term_id(text))]
    if len(successors) != 1 or successors[0] not in snapshot.term_ids:
        raise NotFoundError(
            f"No gene of {snapshot.report.path.name} has {text}, or it is no single term below "
            f"the roots of ontology {ontology.version}."
        )
    return snapshot.term_ids.index(successors[0])


def find_branch(text: str) -> int:
    for branch, names in enumerate(zip(BRANCHES, NAMESPACES, "PFC", strict=True)):
        if text.upper() in (name.upper() for name in names):
            return branch
    raise InputError(f"There is no branch {text!r}. Choose from {', '.join(BRANCHES)}.")

"""Explain the verdict on one gene and term, in sentences."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from nogo.arrays import Array, Sparse, build_boolean_csr, get_row_indices
from nogo.labelling import verdicts
from nogo.labelling.evidence import codes_of_positives
from nogo.methods import METHODS
from nogo.queries.records.term import describe_not_annotation, find_not_annotations
from nogo.queries.schemas import Doc, OptionalRisk, PairVerdict, Record
from nogo.release.contents import FittedModel
from nogo.release.release import Release
from nogo.store.ranking_format import round_to_three_digits

SHOWN_GENE_COUNT = 3
MIN_SIMILARITY = 0.2  # the cosine of two genes' weighted terms
MIN_LINK_WEIGHT = 0.3
SUMMARIES = {
    verdicts.SAFE: "{gene} is a safe negative for “{term}”.",
    verdicts.UNCERTAIN: "{gene} is uncertain for “{term}”, so leave it unlabelled.",
    verdicts.LIKELY: "{gene} may well have “{term}”, so never label it negative.",
    verdicts.POSITIVE: "{gene} has the term “{term}”, so it is never a negative for it.",
    verdicts.DENIED: "Curators have ruled {gene} out for “{term}”, so use it as a negative.",
    verdicts.UNANNOTATED: "Nothing is known of {gene}, so it is not ranked for “{term}”.",
}


class Explanation(Record):
    verdict: PairVerdict
    risk: OptionalRisk
    summary: Annotated[str, Doc("The verdict as a sentence.")]
    reasons: Annotated[list[str], Doc("Sentences that explain it, for the chosen method.")]


def explain_verdict(release: Release, method: str, gene: int, column: int) -> Explanation:
    codes, risks = verdicts.Rankings(release, method).judge(np.array([gene]), np.array([column]))
    code = int(codes[0])
    risk = None if np.isnan(risks[0]) else float(round_to_three_digits(risks)[0])
    reasons = _describe_annotations(release, gene, column, code)
    if risk is not None:
        reasons += _describe_similar_positives(release, gene, column)
        if method in ("ensemble", "snob"):
            reasons += _describe_predictive_term(release, gene, column)
        if method == "ensemble":
            reasons += _describe_linked_genes(release, gene, column)
    symbol, term_name = release.genes.symbols[gene], release.terms.names[column]
    summary = SUMMARIES[code].format(gene=symbol, term=term_name)
    if risk is not None and code != verdicts.DENIED:
        summary += f" By {METHODS[method].label}, it is {_describe_risk(risk)} to have the term."
    elif risk is not None and risk > 1:
        summary += " It looks like a positive, though, which makes it a hard one."
    verdict = verdicts.VERDICTS[code]
    return {"verdict": verdict, "risk": risk, "summary": summary, "reasons": reasons}


def _describe_risk(risk: float) -> str:
    if 0.8 < risk < 1.25:
        return "about as likely as a random candidate"
    factor = float(f"{max(risk, 1 / risk):.2g}")
    return f"about {factor:g} times {'more' if risk > 1 else 'less'} likely than a random candidate"


def _describe_annotations(release: Release, gene: int, column: int, verdict: int) -> list[str]:
    reasons = []
    if verdict == verdicts.POSITIVE and (codes := codes_of_positives(release, column, [gene])[0]):
        reasons.append(
            f"GO gives it this term, or one below it, with evidence {codes.replace(',', ', ')}."
        )
    if (row_index := find_not_annotations(release, column).get(gene)) is not None:
        record = describe_not_annotation(release, row_index)
        source = f"{record['evidence']} {record['reference']}".strip() or "no source given"
        statement = f"GO has a NOT annotation for {record['stated_for']['name']} ({source})"
        if verdict == verdicts.DENIED:
            reasons.append(f"{statement}.")
        else:
            reasons.append(f"{statement}, but contradicts it by also giving the gene that term.")
    return reasons


def _compute_idf_weights(release: Release) -> tuple[Array, Array]:
    """Return each term's squared weight, and each gene's norm under those weights."""
    squares = np.log(release.gene_count / release.terms.sizes) ** 2
    return squares, np.sqrt(np.maximum(release.matrix @ squares, 1e-12))


def _describe_similar_positives(release: Release, gene: int, column: int) -> list[str]:
    """Every method starts from the terms that a gene shares with the positives."""
    squares, norms = release.get_derived(_compute_idf_weights)
    gene_terms = get_row_indices(release.matrix, gene)
    positives, weights = get_row_indices(release.positives, column), np.zeros(len(squares))
    weights[gene_terms] = squares[gene_terms]
    similarities = release.matrix[positives] @ weights / (norms[positives] * norms[gene])
    indices = np.argsort(-similarities)[:SHOWN_GENE_COUNT]
    nearest = positives[indices[similarities[indices] >= MIN_SIMILARITY]]
    if not len(nearest):
        return ["Its annotations resemble those of no positive."]

    def describe_positive(positive: int) -> str:
        shared_terms = np.intersect1d(gene_terms, get_row_indices(release.matrix, positive))
        rarest_term = release.terms.names[shared_terms[squares[shared_terms].argmax()]]
        return f"{release.genes.symbols[positive]} (both have “{rarest_term}”)"

    start = "The positives most like it are" if len(nearest) > 1 else "The positive most like it is"
    return [f"{start} {_join_with_and(list(map(describe_positive, nearest)))}."]


def _describe_predictive_term(release: Release, gene: int, column: int) -> list[str]:
    """Ancestors of `column` are skipped, since they co-occur with it by definition."""
    terms = release.terms
    columns = np.setdiff1d(
        get_row_indices(release.matrix, gene), get_row_indices(release.ancestors, column)
    )
    if not len(columns):
        return []
    is_positive = np.bincount(
        get_row_indices(release.positives, column), minlength=release.gene_count
    )
    shared_counts, sizes = release.positives[columns] @ is_positive, terms.sizes[columns]
    best = (shared_counts / (sizes + 5)).argmax()  # so that 1 of 2 does not beat 40 of 100
    conditional, prior = shared_counts[best] / sizes[best], terms.sizes[column] / release.gene_count
    if conditional < min(2 * prior, (1 + prior) / 2):
        return ["None of its own terms goes with this one much more often than by chance."]
    return [
        f"Its term “{terms.names[columns[best]]}” speaks most for this one, which is on "
        f"{shared_counts[best]:,} of that term's {sizes[best]:,} genes "
        f"({_format_percentage(conditional)}), against {_format_percentage(prior)} of all genes."
    ]


def _format_percentage(fraction: float) -> str:
    return f"{float(f'{100 * fraction:.2g}'):g}%"


@dataclass(frozen=True)
class _SpeciesLinks:
    weights: Sparse  # genes x the source species' genes
    terms: Sparse  # the source species' genes x columns, and then other terms
    names: list[str]


def _load_species_links(release: Release) -> _SpeciesLinks | None:
    from nogo.methods.ensemble.weighting import take  # slow to load

    model = release.read_content(FittedModel, "ensemble").arrays
    if "lent names" not in model:
        return None
    terms = build_boolean_csr(model["lent starts"], model["lent terms"], int(model["lent width"]))
    names = model["lent names"].tobytes().decode().split("\t")
    return _SpeciesLinks(take(model, "links"), terms, names)


def _describe_linked_genes(release: Release, gene: int, column: int) -> list[str]:
    if not (links := release.get_derived(_load_species_links)):
        return []
    weights = links.weights[[gene]]
    order = np.argsort(-weights.data)
    linked = weights.indices[order[weights.data[order] >= MIN_LINK_WEIGHT]].tolist()
    positives = [other for other in linked if column in get_row_indices(links.terms, other)]
    if not (names := [links.names[other] for other in (positives or linked)[:SHOWN_GENE_COUNT]]):
        return []
    verbs = ("has", "have") if positives else ("lacks", "lack")
    noun, verb = ("genes", verbs[1]) if len(names) > 1 else ("gene", verbs[0])
    return [f"In other species, the similar {noun} {_join_with_and(names)} {verb} the term."]


def _join_with_and(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))

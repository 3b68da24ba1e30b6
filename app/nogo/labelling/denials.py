"""The pairs that curators have ruled out with NOT."""

from nogo.arrays import Sparse, build_boolean_matrix
from nogo.release.contents import AnnotationContent
from nogo.release.release import Release


def curated_negatives(release: Release) -> Sparse:
    """Columns x all genes, the unannotated included.

    A statement that a positive annotation contradicts counts neither for its term nor below it.
    """
    return release.get_derived(_passed_down)


def _passed_down(release: Release) -> Sparse:
    rows, ancestors = release.get_content(AnnotationContent), release.ancestors
    shape = ancestors.shape[1], len(release.genes.ids)
    used = rows.not_terms < shape[0]
    stated = build_boolean_matrix(rows.not_terms[used], rows.not_genes[used], shape)
    positives = release.positives.copy()
    positives.resize(shape)
    denied = (ancestors @ (stated > positives)).sorted_indices()
    return denied > positives[: denied.shape[0]]  # a NOT may be stated for a root

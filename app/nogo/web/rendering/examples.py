"""Select terms and genes to show as examples, from whichever organism the site has."""

import numpy as np

from nogo.arrays import get_row_indices
from nogo.release.release import Release
from nogo.resolution.genes.index import load_gene_index

FAMILIAR_TERMS = ("GO:0003723", "GO:0007005", "GO:0005730", "GO:0006281")


def select_example_terms(release: Release) -> list[int]:
    """Return the columns of the familiar terms, or else of three that a tenth of the genes have."""
    columns = release.terms.column_by_id
    familiar = [columns[term] for term in FAMILIAR_TERMS if term in columns]
    return (
        familiar or np.argsort(np.abs(release.terms.sizes - release.gene_count / 10))[:3].tolist()
    )


def select_example_genes(release: Release, column: int) -> list[str]:
    """Return unambiguous names of the three positives of `column` that have the most terms."""
    genes = release.genes
    positives = get_row_indices(release.positives, column)
    index = load_gene_index(release)
    selected = positives[np.argsort(-genes.term_counts[positives], kind="stable")[:3]].tolist()
    return [
        genes.symbols[gene] if [*index.look_up(genes.symbols[gene])] == [gene] else genes.ids[gene]
        for gene in selected
    ]

"""Write a synthetic organism of any size, for tests of scale.

    python scripts/harness/generate_organism.py OUTPUT_DIRECTORY GENE_COUNT TERM_COUNT

Genes are grouped into families that share terms, domains and names. The earlier annotation file
omits a random 10% of the later file's rows.
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl

from nogo.build.config import ReleaseFiles
from nogo.go.vocabulary import NAMESPACES, ROOTS

ROWS_PER_GENE = 6
GENES_PER_FAMILY = 12
TERMS_PER_FAMILY = 8


def generate_organism(
    output_directory: Path,
    gene_count: int,
    term_count: int,
    taxon: int = 4565,
    seed: int = 0,
    term_ids: list[str] | None = None,
) -> tuple[ReleaseFiles, ReleaseFiles]:
    """Write two releases, and return the files of the later and of the earlier.

    `term_ids` replaces the `term_count` synthetic ids. With real GO ids, the annotations are also
    valid against the real ontology.
    """
    rng = np.random.default_rng(seed)
    output_directory.mkdir(parents=True, exist_ok=True)
    term_ids = term_ids or [f"GO:{9_000_000 + index}" for index in range(term_count)]
    ontology_path = output_directory / "go.obo"
    ontology_path.write_text(_generate_ontology([*ROOTS, *term_ids], rng))

    later_rows = _generate_gaf_rows(gene_count, term_ids, taxon, rng)
    earlier_rows = later_rows.filter(pl.Series(rng.random(len(later_rows)) > 0.1))

    def write_release(year: int, rows: pl.Series) -> ReleaseFiles:
        path = output_directory / f"{year}.gaf"
        header = f"!gaf-version: 2.1\n!date-generated: {year}-01-01\n"
        path.write_text(header + rows.str.join("").item())
        return ReleaseFiles(ontology_path, path)

    return write_release(2026, later_rows), write_release(2022, earlier_rows)


def _generate_ontology(term_ids: list[str], rng: np.random.Generator) -> str:
    """Return OBO text. `term_ids` starts with the 3 roots, and a term's branch is its index % 3."""
    stanzas = ["format-version: 1.2\ndata-version: releases/2026-01-01\n"]
    for index, term_id in enumerate(term_ids):
        branch = index % 3
        parent_indices: set[int] = set()
        if index >= len(ROOTS):
            indices_in_branch = rng.integers(max(1, index // 9), size=1 + index % 2)
            parent_indices = set(indices_in_branch * 3 + branch)
        is_a_lines = "".join(f"is_a: {term_ids[parent]}\n" for parent in sorted(parent_indices))
        stanzas.append(
            f"[Term]\nid: {term_id}\nname: theme{index % 97} activity {index}\n"
            f"namespace: {NAMESPACES[branch]}\n{is_a_lines}"
        )
    return "\n".join(stanzas)


def _generate_gaf_rows(
    gene_count: int, term_ids: list[str], taxon: int, rng: np.random.Generator
) -> pl.Series:
    """Return GAF lines: ROWS_PER_GENE for each gene, then one for each of `term_ids`."""
    term_count = len(term_ids)
    gene_indices = np.append(
        np.arange(gene_count).repeat(ROWS_PER_GENE), rng.integers(gene_count, size=term_count)
    )
    row_count, families = len(gene_indices), gene_indices // GENES_PER_FAMILY
    terms_by_family = rng.integers(term_count, size=(families.max() + 1, TERMS_PER_FAMILY))
    family_terms = terms_by_family[families, rng.integers(TERMS_PER_FAMILY, size=row_count)]
    term_indices = np.where(
        rng.random(row_count) < 0.85, family_terms, rng.integers(term_count, size=row_count)
    )
    term_indices[-term_count:] = np.arange(term_count)  # so that every term has a gene
    return pl.DataFrame(
        {
            "gene": gene_indices,
            "family": families,
            "term": np.array(term_ids)[term_indices],
            "evidence": rng.choice(["IEA", "IDA"], row_count),
            "pmid": rng.integers(gene_count, size=row_count),
        }
    ).select(
        pl.format(
            "DEMO\tG{}\tgene{}\t\t{}\tPMID:{}\t{}\tInterPro:IPR{}\tP\tfamily{} protein\t\tprotein"
            f"\ttaxon:{taxon}\t20200101\tDEMO\t\t\n",
            "gene", "gene", "term", "pmid", "evidence", "family", "family",
        )
    ).to_series()  # fmt: skip


if __name__ == "__main__":
    for files in generate_organism(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])):
        print(files.ontology, files.annotations)

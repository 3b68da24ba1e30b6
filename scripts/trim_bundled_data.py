"""Write the package's bundled data from GO's full files.

    python scripts/trim_bundled_data.py DATA_DIRECTORY

DATA_DIRECTORY contains 2014/ and 2019/, each with go.obo.gz and each source species' NAME.gaf.gz,
and ids/ with human.gene_info.gz and human-uniprot.tsv.gz. The output is the same files without the
tags and columns that NoGO does not read.
"""

import gzip
import lzma
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from nogo.build.bundled_files import SOURCE_SPECIES, YEARS, get_bundled_files
from nogo.build.demo import ORGANISMS
from nogo.go.obo import TAGS

MODIFICATION_NOTICE = "Trimmed for NoGO from the Gene Ontology Consortium's file, under CC BY 4.0."
LZMA_TEXT_FILTER = {"id": lzma.FILTER_LZMA2, "preset": 9 | lzma.PRESET_EXTREME, "lc": 4, "pb": 0}
# By input file, the output file and the columns to keep.
NAME_TABLES = {
    "human.gene_info.gz": ("human-names-ncbi.tsv.xz", ["GeneID", "Symbol", "Synonyms", "dbXrefs"]),
    "human-uniprot.tsv.gz": (
        "human-names-uniprot.tsv.xz",
        ["symbol", "entrez", "ensembl_protein", "uniprot"],
    ),
}
HEADER_TAGS = ("format-version", "data-version", "ontology", "synonymtypedef")


def trim_ontology(lines: Iterable[str]) -> Iterator[str]:
    for line in lines:
        tag, _, value = line.rstrip("\n").partition(": ")
        if tag.startswith("["):
            yield f"\n{tag}\n"
        elif tag in ("def", "synonym"):
            yield re.sub(r'^(\w+: "(?:[^"\\]|\\.)*"[^[]*)\[.*', r"\1[]", line)  # remove citations
        elif tag in TAGS or tag in HEADER_TAGS:
            yield f"{tag}: {value.partition(' ! ')[0]}\n"
        if tag == "data-version":
            yield f"remark: {MODIFICATION_NOTICE}\n"


def trim_annotations(lines: list[str]) -> Iterator[str]:
    """Clear GAF column 16 (extensions), and sort the rows so that they compress better."""
    yield from (line for line in lines if line.startswith("!"))
    yield f"!{MODIFICATION_NOTICE}\n"
    rows = (line.split("\t") for line in lines if not line.startswith("!"))
    yield from sorted("\t".join([*row[:15], "", *row[16:]]) for row in rows)


def trim_source_annotations(lines: list[str]) -> Iterator[str]:
    """Also clear references, dates and interaction partners, which annotation transfer ignores."""

    def trim_row(line: str) -> str:
        row = line.split("\t")
        row[5], row[13:] = "", ["", "", "", "\n"]
        row[7] = "" if row[6] in ("IPI", "IGI") else row[7]
        return "\t".join(row)

    unique_lines = dict.fromkeys(line if line[0] == "!" else trim_row(line) for line in lines)
    return trim_annotations(list(unique_lines))


def trim_table(lines: list[str], headings: list[str]) -> Iterator[str]:
    """Keep only the columns named in `headings`."""
    rows = [line.rstrip("\n").split("\t") for line in lines]
    column_indices = [rows[0].index(heading) for heading in headings]
    return ("\t".join(row[index] for index in column_indices) + "\n" for row in rows)


def write_xz_lines(path: Path, lines: Iterable[str]) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(lzma.compress("".join(lines).encode(), filters=[LZMA_TEXT_FILTER]))
    print(f"{path.name}: {path.stat().st_size:,} bytes")


def read_gzip_lines(path: Path) -> list[str]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return file.readlines()


def main(data_directory: Path) -> None:
    output_directory = get_bundled_files("human", 2019).ontology.parent
    for input_name, (output_name, headings) in NAME_TABLES.items():
        lines = read_gzip_lines(data_directory / "ids" / input_name)
        write_xz_lines(output_directory / output_name, trim_table(lines, headings))
    for year in YEARS:
        release_directory = data_directory / str(year)
        lines = read_gzip_lines(release_directory / "go.obo.gz")
        write_xz_lines(get_bundled_files("human", year).ontology, trim_ontology(lines))
        for organism in SOURCE_SPECIES:
            lines = read_gzip_lines(release_directory / f"{organism}.gaf.gz")
            trim_lines = trim_annotations if organism in ORGANISMS else trim_source_annotations
            write_xz_lines(get_bundled_files(organism, year).annotations, trim_lines(lines))


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""The organisms that NoGO knows by name, and where their files are."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from nogo.errors import InputError
from nogo.settings import expand_exponent

# The taxa to keep; "any" for all as one species; "each" for all, to be split afterwards; None to
# require that the file has only one species.
Taxa: TypeAlias = tuple[int, ...] | Literal["any", "each"] | None


@dataclass(frozen=True)
class Organism:
    name: str
    species: str
    taxa: tuple[int, ...]  # the species and its strains
    file: str  # in GO's releases since June 2026
    old_file: str  # before then
    ncbi_directory: str  # under GENE_INFO
    ncbi_file: str = ""  # if it is not named after the species

    @property
    def code(self) -> str:
        """UniProt's code for the species."""
        return self.file.partition("-")[0]

    @property
    def gene_info_path(self) -> str:
        stem = self.ncbi_file or self.species.replace(" ", "_")
        return f"{self.ncbi_directory}/{stem}.gene_info.gz"


_VERTEBRATES, _BACTERIA = "Non-mammalian_vertebrates", "Archaea_Bacteria"
# fmt: off
# `nogo build --all` builds these. Under their names, any file is limited to their taxa.
CORE_ORGANISMS = {organism.name: organism for organism in (
    Organism("human", "Homo sapiens", (9606,), "HUMAN-uniprot", "goa_human", "Mammalia"),
    Organism("mouse", "Mus musculus", (10090,), "MOUSE-mod", "mgi", "Mammalia"),
    Organism("yeast", "Saccharomyces cerevisiae", (559292, 4932), "YEAST-mod", "sgd", "Fungi"),
    Organism("worm", "Caenorhabditis elegans", (6239,), "CAEEL-mod", "wb", "Invertebrates"),
    Organism("arabidopsis", "Arabidopsis thaliana", (3702,), "ARATH-mod", "tair", "Plants"),
    Organism("rice", "Oryza sativa", (39947, 4530), "ORYSJ-uniprot", "gramene_oryza", "Plants"),
)}
# The other species that had files before June 2026.
OTHER_ORGANISMS = (
    Organism("fly", "Drosophila melanogaster", (7227,), "DROME-mod", "fb", "Invertebrates"),
    Organism("rat", "Rattus norvegicus", (10116,), "RAT-mod", "rgd", "Mammalia"),
    Organism("zebrafish", "Danio rerio", (7955,), "DANRE-mod", "zfin", _VERTEBRATES),
    Organism("pombe", "Schizosaccharomyces pombe", (4896, 284812), "SCHPO-mod", "pombase",
             "Fungi", "All_Fungi"),
    Organism("japonicus", "Schizosaccharomyces japonicus", (4897, 402676), "SCHJY-mod",
             "japonicusdb", "Fungi", "All_Fungi"),
    Organism("candida", "Candida albicans", (237561, 5476), "CANAL-mod", "cgd",
             "Fungi", "All_Fungi"),
    Organism("dicty", "Dictyostelium discoideum", (44689, 352472), "DICDI-mod", "dictybase",
             "Protozoa", "All_Protozoa"),
    Organism("ecoli", "Escherichia coli", (83333, 511145, 562), "ECOLI-mod", "ecocyc",
             _BACTERIA, "Escherichia_coli_str._K-12_substr._MG1655"),
    Organism("laevis", "Xenopus laevis", (8355,), "XENLA-mod", "xenbase", _VERTEBRATES),
    Organism("tropicalis", "Xenopus tropicalis", (8364,), "XENTR-mod", "xenbase", _VERTEBRATES),
    Organism("chicken", "Gallus gallus", (9031,), "CHICK-uniprot", "goa_chicken", _VERTEBRATES),
    Organism("cow", "Bos taurus", (9913,), "BOVIN-uniprot", "goa_cow", "Mammalia"),
    Organism("dog", "Canis familiaris", (9615,), "CANLF-uniprot", "goa_dog", "Mammalia"),
    Organism("pig", "Sus scrofa", (9823,), "PIG-uniprot", "goa_pig", "Mammalia"),
    Organism("leishmania", "Leishmania major", (5664, 347515), "LEIMA-uniprot", "genedb_lmajor",
             "Protozoa", "All_Protozoa"),
    Organism("plasmodium", "Plasmodium falciparum", (36329, 5833), "PLAF7-uniprot",
             "genedb_pfalciparum", "Protozoa"),
    Organism("trypanosoma", "Trypanosoma brucei", (185431, 5691, 5702), "TRYB2-uniprot",
             "genedb_tbrucei", "Protozoa", "All_Protozoa"),
    Organism("pseudomonas", "Pseudomonas aeruginosa", (208964, 287), "PSEAE-uniprot", "pseudocap",
             _BACTERIA, "Pseudomonas_aeruginosa_PAO1"),
    Organism("tomato", "Solanum lycopersicum", (4081,), "SOLLC-uniprot", "sgn",
             "Plants", "All_Plants"),
)
# fmt: on
ALL_ORGANISMS = (*CORE_ORGANISMS.values(), *OTHER_ORGANISMS)


def find_organism(name: str) -> Organism | None:
    """Return the organism whose name or UniProt code is `name`, or None."""
    return next((o for o in ALL_ORGANISMS if name.lower() in (o.name, o.code.lower())), None)


def expand_strains(taxa: Iterable[int]) -> set[int]:
    """Return `taxa` and all other known taxa of the same species."""
    taxa = set(taxa)
    return taxa.union(
        *(organism.taxa for organism in ALL_ORGANISMS if taxa.intersection(organism.taxa))
    )


def parse_taxa(values: Iterable[object]) -> Taxa:
    words = [word.strip().split(":")[-1].lower() for v in values for word in str(v).split(",")]
    words = list(map(expand_exponent, words))
    if "any" in words or "each" in words:
        return "any" if "any" in words else "each"
    for word in words:
        if not re.fullmatch("[0-9]{1,9}", word):
            raise InputError(
                f"A taxon must be an NCBI number, such as 9606, 'each' or 'any', got {word[:40]!r}."
            )
    return tuple(map(int, words)) or None

"""Split a cell or a line into the names that it lists, and match each with a gene."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from string import ascii_letters
from typing import Literal, NamedTuple, TypeAlias

from nogo.go.id_patterns import FASTA_ID
from nogo.limits import yield_control
from nogo.resolution.genes.index import NEEDS_FULL_MATCH, GeneIndex
from nogo.resolution.genes.spelling import (
    COMMON_WORDS,
    TYPOGRAPHY_TABLE,
    WORD,
    find_symbols_of_date,
)
from nogo.tables.cells import MISSING_VALUES, is_number

Status: TypeAlias = Literal["matched", "unannotated", "ambiguous", "uncertain", "date", "unknown"]
RESOLVED_STATUSES = ("matched", "unannotated")

PUNCTUATION = " \t\n\"'`\u201c\u201d\u2018\u2019()[]{}.,;:!?*\u2020\u2021"
# A comma before one digit may be part of a name: yeast has ARG5,6.
ITEM_SEPARATOR = re.compile(r"[\t\n;]|,(?![0-9]\b)|(?:^|\s)(?:and|or|&)(?=\s|$)")
NUMBERING = re.compile(r"^\s*(\[\d+\]|\d+[.)])\s+|\bc\((?=[\s\"'\d])")  # as lists and R print
# CDK4/6 and CDKN2A/B
ABBREVIATED = re.compile(r"(.*?[A-Z])([0-9]+(?:/[0-9]{1,2})+)|(.+)([A-Z](?:/[A-Z])+)")
_NEVER_PLAIN = {*COMMON_WORDS, *map(str.title, COMMON_WORDS), *MISSING_VALUES, *ascii_letters}


class Match(NamedTuple):
    name: str
    status: Status
    genes: Sequence[int] = ()  # the gene that the name means, or those that it may mean
    is_sentence: bool = False


def match_plain_names(index: GeneIndex, cells: list[str]) -> list[int]:
    """Return for each cell its gene, NO_GENE, or NEEDS_FULL_MATCH if it needs `match_cell`."""
    genes = index.look_up_plain(cells)
    for cell_index in compress(range(len(cells)), map(_NEVER_PLAIN.__contains__, cells)):
        genes[cell_index] = NEEDS_FULL_MATCH
    return genes


def match_cell(index: GeneIndex, cell: str) -> list[Match]:
    """Return a match for each name in `cell`, or a single unknown one if it is a sentence.

    Synonyms have spaces and commas, so only what is not itself a name is split.
    """
    if cell in MISSING_VALUES:
        return []
    if match := _match_name(index, cell):
        return [match]
    text = NUMBERING.sub(" ", cell.translate(TYPOGRAPHY_TABLE))
    matches: list[Match] = []
    for item in filter(WORD.search, map(str.strip, ITEM_SEPARATOR.split(text))):
        yield_control()
        if match := _match_name(index, item):
            matches.append(match)
        elif _is_sentence(index, words := item.split()):
            words = [*WORD.findall(text), *(word.strip(PUNCTUATION) for word in text.split())]
            symbols = [word for word in words if is_gene_name(index, word)]
            return [Match(cell, "unknown", _look_up_all(index, symbols), is_sentence=True)]
        else:
            matches += (match for word in words for match in _match_word(index, word))
    # Beside other text, a number may be a count or a citation and not an Entrez id.
    if not all(match.name.isdecimal() for match in matches):
        matches = [
            match._replace(status="uncertain") if match.genes and is_number(match.name) else match
            for match in matches
        ]
    return matches or ([Match(cell, "unknown")] if WORD.search(cell) else [])


def is_gene_name(index: GeneIndex, name: str) -> bool:
    """Return whether `name` is a gene's, and could not be a number or an ordinary word."""
    genes, is_synonym = index.match(name)
    if not genes or is_number(name) or (is_synonym and name.isalpha()):
        return False
    return not _is_common_word(index, name)


def _match_name(index: GeneIndex, text: str) -> Match | None:
    """Match `text` as one name. Strip the least punctuation, since fly's symbols contain some."""
    for name in dict.fromkeys([text, text.strip("\"'.,:*"), text.strip(PUNCTUATION)]):
        if genes := index.look_up(name):
            if _is_common_word(index, name):
                return Match(name, "uncertain", genes)
            status: Status = "matched" if genes[0] < index.annotated_count else "unannotated"
            return Match(name, "ambiguous" if len(genes) > 1 else status, genes)
        if (symbols := find_symbols_of_date(name)) is not None:
            return Match(name, "date", _look_up_all(index, symbols))
    return None


def _match_word(index: GeneIndex, word: str) -> Iterator[Match]:
    yield_control()
    name = word.strip(PUNCTUATION)
    if match := _match_name(index, word):
        yield match
        return
    parts = [name] if re.fullmatch(FASTA_ID, name) else re.split(r"[,|/]", name)
    if len(name) < 100 and (abbreviated := ABBREVIATED.fullmatch(name)):
        stem, endings = filter(None, abbreviated.groups())
        parts = [stem + ending for ending in endings.split("/")]
    for part in filter(WORD.search, [] if name in MISSING_VALUES else parts):
        # The components of an unknown name may be genes, as in BCR-ABL1.
        components = [component for component in WORD.findall(part) if not component.isdecimal()]
        yield _match_name(index, part) or Match(part, "unknown", _look_up_all(index, components))


def _is_sentence(index: GeneIndex, words: list[str]) -> bool:
    plain_words = [word for word in (w.strip(PUNCTUATION) for w in words) if _is_lower_case(word)]
    unknown_count = sum(not index.look_up(word) for word in plain_words)
    has_common_word = any(_is_common_word(index, word) for word in plain_words)
    return len(words) > 1 and (has_common_word or unknown_count > max(1, len(words) / 10))


def _is_common_word(index: GeneIndex, name: str) -> bool:
    """Return whether `name` is a word such as "set" or a letter, and not exactly a symbol."""
    if len(name) > 1 and not (name.lower() in COMMON_WORDS and _is_lower_case(name)):
        return False
    symbols = (index.genes.symbols[gene] for gene in index.look_up(name))
    return name.isalpha() and name not in symbols


def _is_lower_case(word: str) -> bool:
    return word.isalpha() and (word.islower() or word.istitle())


def _look_up_all(index: GeneIndex, names: Iterable[str]) -> list[int]:
    return [gene for name in names for gene in index.look_up(name)]

"""Find terms by the words of their names and synonyms."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import defaultdict
from contextlib import suppress
from itertools import chain

import numpy as np

from nogo.arrays import Array
from nogo.errors import NotFoundError
from nogo.release.contents import OntologyContent
from nogo.release.release import Release
from nogo.resolution.genes.spelling import WORD
from nogo.resolution.terms.ids import build_unranked_names, find_term, parse_term_id

MAX_WORDS = 20
# A text costs one for each of its words, so the shortest match comes first. These add to that.
SYNONYM_COST, PREFIX_COST, TYPO_COST = 1.5, 0.3, 2.0

# People add these to a term's name, as in "RNA binding proteins".
GENERIC_WORD = re.compile("(protein|gene|factor|enzyme|pathway|process|function|family|activity)s?")
GREEK = {
    ord(letter): unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in map(chr, range(0x3B1, 0x3CA))
} | {0xB5: "mu"}


def split_words(text: str) -> list[str]:
    """Return the lower-case words of `text`, with Greek letters spelled out as in GO."""
    return WORD.findall(text.lower() if text.isascii() else text.lower().translate(GREEK))


class WordIndex:
    """The texts in which each word occurs. Words are sorted, so a prefix is one slice."""

    def __init__(self, release: Release) -> None:
        synonyms = release.get_content(OntologyContent).synonyms
        texts_by_word: dict[str, list[int]] = defaultdict(list)
        columns: list[int] = []  # by text
        costs: list[float] = []
        for column, name in enumerate(release.terms.names):
            texts = [name, *filter(None, synonyms[column].split("\t"))]
            for synonym_index, text in enumerate(texts):
                words, text_index = split_words(text), len(columns)
                for word in words:
                    texts_by_word[word].append(text_index)
                columns.append(column)
                costs.append(len(words) + (SYNONYM_COST if synonym_index else 0.0))
        self.columns, self.costs = np.array(columns), np.array(costs)
        self.words = sorted(texts_by_word)
        self.starts = np.cumsum([0, *(len(texts_by_word[word]) for word in self.words)])
        self.texts = np.fromiter(
            chain.from_iterable(map(texts_by_word.__getitem__, self.words)), np.int32
        )

    def match(self, words: list[str], *, allow_typos: bool) -> Array:
        """Return the cost of each text, which is inf unless it has all of `words`."""
        total_costs = self.costs.copy()
        for word in words:
            cost = np.full(len(total_costs), np.inf)
            for similar, edit_count in self._find_similar_words(word) if allow_typos else []:
                cost[self._get_texts(similar, similar + 1)] = TYPO_COST * edit_count
            first = bisect_left(self.words, word)
            cost[self._get_texts(first, bisect_left(self.words, word + "\U0010ffff"))] = PREFIX_COST
            cost[self._find_exact_texts(word)] = 0
            total_costs += cost
        return total_costs

    def split_compound(self, word: str) -> list[str]:
        """Split a `word` such as RNAbinding into the commonest pair of words, if there is one."""
        first = bisect_left(self.words, word)
        if "".join(self.words[first : first + 1]).startswith(word) or len(word) > 40:
            return [word]
        splits = [[word[:offset], word[offset:]] for offset in range(3, len(word) - 3)]
        best = max(splits, key=lambda pair: min(map(self._count_uses, pair)), default=[word])
        return best if all(map(self._count_uses, best)) else [word]

    def _count_uses(self, word: str) -> int:
        return len(self._find_exact_texts(word))

    def _find_exact_texts(self, word: str) -> Array:
        return self._get_texts(bisect_left(self.words, word), bisect_right(self.words, word))

    def _get_texts(self, first: int, end: int) -> Array:
        return self.texts[self.starts[first] : self.starts[end]]

    def _find_similar_words(self, word: str) -> list[tuple[int, float]]:
        """Return the indices and edit distances of words near `word`, the farthest first."""
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        if len(word) < 3:
            return []
        similar, max_edits = [], 1 + (len(word) > 7)
        for choices, penalty in ((self.words, 0), ([w[: len(word)] for w in self.words], 0.25)):
            matches = process.extract(
                word, choices, scorer=OSA.distance, score_cutoff=max_edits, limit=50
            )
            similar += [(int(index), distance + penalty) for _, distance, index in matches]
        return sorted(similar, key=lambda pair: -pair[1])


def extract_term_id(query: str) -> str | None:
    """Return the GO id in `query`, as people type it: GO 0003723, GO:3723 or after a name."""
    match = re.search(r"(?i)\bGO ?[:_ -]? ?([0-9]{1,7})\b", query)
    return f"GO:{match[1]:0>7}" if match else parse_term_id(query)


def match_terms(release: Release, query: str) -> Array:
    """Return each column's cost as a match for `query`: inf for none, and 0 if it is empty."""
    ids, names = release.terms.ids, release.terms.names
    costs = np.full(len(ids), np.inf if query else 0)
    if start := re.fullmatch(r"GO[:_]([0-9]*)", query, re.IGNORECASE):
        costs[bisect_left(ids, f"GO:{start[1]}") : bisect_left(ids, f"GO:{start[1]}~")] = 0
    if term := extract_term_id(query):
        with suppress(NotFoundError):
            costs[find_term(release, term)] = -1
    elif not start and (words := split_words(query)[:MAX_WORDS]):
        index = release.get_derived(WordIndex)
        parts = [part for word in words for part in index.split_compound(word)]
        for query_words, allow_typos in ((words, False), (parts, False), (words, True)):
            by_text = index.match(query_words, allow_typos=allow_typos)
            if not allow_typos and len(query_words) > 1 and GENERIC_WORD.fullmatch(query_words[-1]):
                shorter = index.match(query_words[:-1], allow_typos=False)
                # Only a name that is exactly the rest, and after any that is the whole query.
                by_text[shorter == len(query_words) - 1] = len(query_words) + 0.1
            if len(texts := np.flatnonzero(np.isfinite(by_text))):
                np.minimum.at(costs, index.columns[texts], by_text[texts])
                break
        for column in np.flatnonzero(costs == costs.min())[:100]:  # the same words in another order
            costs[column] -= split_words(names[column]) == words
    return costs


def find_matching_synonym(release: Release, column: int, query: str) -> str | None:
    """Return the synonym that has the words of `query`, if the name of `column` lacks them."""
    query_words = split_words(query)[:MAX_WORDS]

    def has_query_words(text: str) -> bool:
        words = split_words(text)
        return all(any(word.startswith(prefix) for word in words) for prefix in query_words)

    if has_query_words(release.terms.names[column]):
        return None
    synonyms = release.get_content(OntologyContent).synonyms[column].split("\t")
    return min(filter(has_query_words, synonyms), key=len, default=None)


def find_unranked_id(release: Release, query: str) -> str | None:
    """Return the id of the term whose name is `query`, if no gene has that term."""
    return release.get_derived(_index_unranked_terms).get(" ".join(split_words(query)))


def _index_unranked_terms(release: Release) -> dict[str, str]:
    return {" ".join(split_words(name)): id_ for id_, name in build_unranked_names(release).items()}

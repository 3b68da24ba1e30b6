"""Read an OBO file."""

import re
from pathlib import Path

import polars as pl

from nogo.arrays import Sparse, build_boolean_matrix
from nogo.errors import InputError
from nogo.go.ancestry import MAX_DEPTH, build_size_error, find_ancestors
from nogo.go.ontology import Ontology
from nogo.go.vocabulary import NAMESPACES
from nogo.tables import text_files
from nogo.tables.batches import iter_lines

TAGS = (
    "id", "name", "namespace", "def", "synonym", "is_a", "relationship",
    "alt_id", "is_obsolete", "replaced_by", "consider",
)  # fmt: skip
MAX_CHARACTERS, MAX_LINES = 200_000_000, 4_000_000
VALUE = pl.col("value")
FIRST_WORD = VALUE.str.extract(r"^([^\s!{]+)")
QUOTED = VALUE.str.extract(r'^"((?:[^"\\]|\\.)*)"').str.replace_all(r"\\(.)", "$1")


def read_ontology(path: Path) -> Ontology:
    head = text_files.read_head(path)
    tags = _read_tags(path) if head else {}
    terms = _build_terms(tags) if tags else pl.DataFrame()
    if terms.is_empty() or terms["obsolete"].all():
        hint = "It looks like a web page." if text_files.looks_like_markup(head) else ""
        raise InputError(
            f"{path} holds no ontology terms. {hint} Give an OBO file such as go-basic.obo."
        )
    live = terms.filter(~pl.col("obsolete")).sort("id").with_row_index("term")
    ids = live["id"].to_list()
    links = _build_links(path, tags, terms, live)
    relation, is_same_branch = pl.col("relation"), pl.col("branch") == pl.col("branch_right")

    def build_matrix(condition: pl.Expr) -> Sparse:
        rows, columns = links.filter(condition).select("term", "term_right").to_numpy().T
        return build_boolean_matrix(rows, columns, (len(ids), len(ids)))

    parents = build_matrix(relation.is_in(["is_a", "part_of"]) & is_same_branch)
    aliases, obsolete = _resolve_former_ids(path, tags, terms, ids)
    version = re.search(r"^data-version: *(?:releases/)?(\S+)", head, re.MULTILINE)
    return Ontology(
        version=version[1] if version else "unknown",
        ids=ids,
        names=live["name"].to_list(),
        branches=live["branch"].to_numpy(),
        definitions=live["def"].to_list(),
        synonyms=live["synonym"].to_list(),
        parents=parents,
        ancestors=find_ancestors(path, parents, ids),
        regulates=build_matrix(relation.str.ends_with("regulates")),
        aliases=aliases,
        obsolete=obsolete,
    )


def _read_lines(path: Path) -> list[pl.DataFrame]:
    frames, character_count = [], 0
    for frame in iter_lines(path):
        character_count += int(frame["text"].str.len_chars().sum())
        if character_count > MAX_CHARACTERS or frame["line"][-1] > MAX_LINES:
            raise build_size_error(path, f"{MAX_CHARACTERS:,} characters or {MAX_LINES:,} lines")
        frames.append(frame)
    return frames


def _read_tags(path: Path) -> dict[str, pl.DataFrame]:
    """Return for each of TAGS its values in [Term] stanzas, with each stanza's number."""
    line = pl.col("text")
    is_stanza_start = line.str.starts_with("[")
    lines = (
        pl.concat(_read_lines(path))
        .lazy()
        .select(line.str.strip_chars())
        .with_columns(
            stanza=is_stanza_start.cum_sum(),
            stanza_type=pl.when(is_stanza_start).then(line).forward_fill(),
        )
        .filter(pl.col("stanza_type").str.starts_with("[Term]"))
        .select("stanza", line.str.splitn(":", 2).struct.rename_fields(["tag", "value"]))
        .unnest("text")
        .select("stanza", "tag", VALUE.str.strip_chars())
        .drop_nulls()
        .collect()
    )
    return {tag: lines.filter(pl.col("tag") == tag).drop("tag") for tag in TAGS}


def _build_terms(tags: dict[str, pl.DataFrame]) -> pl.DataFrame:
    """Return a row for each term in `tags`, including obsolete terms."""
    columns = {
        "name": VALUE.str.replace_all(r"\\(.)", "$1"),
        "namespace": FIRST_WORD,
        "def": QUOTED,
        "is_obsolete": FIRST_WORD,
    }
    terms = tags["id"].select("stanza", id=FIRST_WORD).unique("stanza", keep="first")
    for tag, value in columns.items():
        values = tags[tag].select("stanza", value.alias(tag)).unique("stanza", keep="first")
        terms = terms.join(values, on="stanza", how="left")
    synonyms = tags["synonym"].select("stanza", synonym=QUOTED).group_by("stanza").agg("synonym")
    return (
        terms.join(synonyms, on="stanza", how="left")
        .with_columns(
            pl.col("name").fill_null(pl.col("id")),
            pl.col("def").fill_null(""),
            pl.col("synonym").list.join("\t").fill_null(""),
            obsolete=pl.col("is_obsolete").eq_missing("true"),
            branch=pl.col("namespace").replace_strict(
                NAMESPACES, range(3), default=None, return_dtype=pl.Int8
            ),
        )
        .filter(pl.col("id").str.contains("^GO:[0-9]{7}$"))
        .filter(pl.col("branch").is_not_null() | pl.col("obsolete"))
        .sort("stanza")
        .unique("id", keep="first")
    )


def _build_links(
    path: Path, tags: dict[str, pl.DataFrame], terms: pl.DataFrame, live: pl.DataFrame
) -> pl.DataFrame:
    second_word = VALUE.str.extract(r"^\S+\s+([^\s!{]+)")
    is_a = tags["is_a"].select("stanza", relation=pl.lit("is_a"), id=FIRST_WORD)
    others = tags["relationship"].select("stanza", relation=FIRST_WORD, id=second_word)
    links = pl.concat([is_a, others]).join(live.select("stanza", "term", "branch"), on="stanza")
    undefined = links.filter(pl.col("id").str.starts_with("GO:")).join(terms, on="id", how="anti")
    if undefined.height:
        raise InputError(
            f"{path} is incomplete: it links to {undefined['id'].n_unique():,} terms that it does "
            f"not define, such as {undefined['id'].sort()[0]}. Download or copy it again."
        )
    return links.join(live.select("id", "term", "branch"), on="id")


def _resolve_former_ids(
    path: Path, tags: dict[str, pl.DataFrame], terms: pl.DataFrame, ids: list[str]
) -> tuple[dict[str, list[int]], dict[str, list[str]]]:
    """Return `Ontology.aliases` and `.obsolete`, following chains of alt_id and replaced_by."""

    def get_id_pairs(tag: str) -> list[tuple[str, str]]:
        return tags[tag].join(terms, on="stanza").select("id", FIRST_WORD).drop_nulls().rows()

    index = {term: position for position, term in enumerate(ids)}
    successors: dict[str, list[str]] = {term: [] for term in terms.filter("obsolete")["id"]}
    alternative_ids = [(old, new) for new, old in get_id_pairs("alt_id")]
    for old, new in get_id_pairs("replaced_by") + alternative_ids:
        if old not in index:
            successors.setdefault(old, []).append(new)
    aliases: dict[str, list[int]] = {}
    obsolete: dict[str, list[str]] = {}
    for old in sorted(successors):
        reached = [old]
        for term in reached:
            for new in successors.get(term, []):
                if new not in reached:
                    reached.append(new)
                if len(reached) > MAX_DEPTH:
                    raise build_size_error(path, f"{MAX_DEPTH} replacements of {old}")
        if current_terms := sorted(index[term] for term in reached if term in index):
            aliases[old] = current_terms
        else:
            obsolete[old] = []
    for old, suggestion in sorted(get_id_pairs("consider")):
        if old in obsolete:
            obsolete[old].append(suggestion)
    return aliases, obsolete

"""A working example of each of the API's calls, with its real response abridged."""

import json
from typing import Any

import orjson

from nogo.errors import InputError, NotFoundError
from nogo.release.release import Release
from nogo.web.api.routes import ENDPOINTS
from nogo.web.http.params import Params
from nogo.web.rendering.examples import select_example_genes, select_example_terms

MAX_ITEMS, MAX_KEYS, MAX_TEXT_LENGTH = 2, 25, 100
CLASSES_BY_PATH = {f"/api/{{organism}}{p}".replace(":path", ""): ENDPOINTS[p] for p in ENDPOINTS}


def build_example_values(release: Release) -> Params:
    """Return a value for each option, and for the search words of /terms and /genes."""
    column = select_example_terms(release)[0]
    term, genes = release.terms.ids[column], select_example_genes(release, column)
    other_gene = release.genes.ids[release.genes.term_counts.argmax()]
    return {
        "organism": release.organism,
        "term": term,
        "terms": [term],
        "method": release.resolve_method(None),
        "n": 5,
        "gene": genes[0],
        **dict.fromkeys(("positives", "names", "genes"), genes),
        "pairs": [[gene, term] for gene in (genes[0], other_gene)],
        "predictions": [[gene, term, 0.4] for gene in (other_gene, genes[0])],
        "/terms": release.terms.names[column][:8].lower(),
        "/genes": genes[0][:4],
    }


def select_example_params(path: str, values: Params) -> Params:
    """Return those of `values` that the example of `path` gives outside its path."""
    if path.startswith("/download"):
        return {name: values[name] for name in ("n", "terms")}
    if path not in CLASSES_BY_PATH:
        return {}
    options, suffix = CLASSES_BY_PATH[path][0].declarations, path[path.rindex("/") :]
    if "q" in options:
        return {"q": values[suffix]}
    names = [name for name in options if options[name].is_required and f"{{{name}}}" not in path]
    names += {"/labels": ["genes", "terms"], "/{gene}": ["term"]}.get(suffix, [])
    names += ["n"] * ("n" in options and suffix != "/training-set")
    return {name: values[name] for name in names}


def build_sample_responses(release: Release) -> dict[str, str]:
    """Return a response by path. In a tiny organism, some queries have none."""
    values, samples = release.get_derived(build_example_values), {}
    for path, (query_class, format_class) in CLASSES_BY_PATH.items():
        params = {name: value for name, value in values.items() if f"{{{name}}}" in path}
        params |= select_example_params(path, values)
        try:
            result = query_class.from_params(params).execute(release)
        except (InputError, NotFoundError):
            continue
        content = _abridge_value(orjson.loads(format_class().serialize(result)))
        lines = (f'  "{key}": {_format_value(value)}' for key, value in content.items())
        samples[path] = "{{\n{}\n}}".format(",\n".join(lines))
    return samples


def _abridge_value(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _abridge_value(item) for key, item in list(value.items())[:MAX_KEYS]}
    if isinstance(value, list):
        return [*map(_abridge_value, value[:MAX_ITEMS]), *["…"] * (len(value) > MAX_ITEMS)]
    is_long_text = isinstance(value, str) and len(value) > MAX_TEXT_LENGTH
    return f"{value[:MAX_TEXT_LENGTH]}…" if is_long_text else value


def _format_value(value: Any) -> str:
    """Return JSON, with a line for each row of a table."""
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return "[\n    {}\n  ]".format(",\n    ".join(map(_format_value, value)))
    return json.dumps(value, ensure_ascii=False).replace('"…"', "…")

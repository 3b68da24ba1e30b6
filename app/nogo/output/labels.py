"""Stream a matrix of labels as JSON, TSV or NumPy's .npz."""

from collections.abc import Iterator
from typing import Any

import orjson

from nogo.arrays import Array
from nogo.output import npz
from nogo.output.tsv import serialize_table
from nogo.queries.base import to_records
from nogo.queries.pairs.labels import LabelPlan


def iter_json(plan: LabelPlan) -> Iterator[bytes]:
    content = {**plan.metadata, "genes": to_records(plan.genes), "terms": to_records(plan.terms)}
    yield orjson.dumps(content | plan.arrays, option=orjson.OPT_SERIALIZE_NUMPY)


def iter_tsv(plan: LabelPlan) -> Iterator[bytes]:
    """Yield a row for each gene and term, with a gene's rows together."""
    gene_table = {name: cells for name, cells in plan.genes.items() if name != "status"}
    header, *genes = serialize_table(gene_table).split(b"\n")[:-1]
    terms = serialize_table({"term": plan.terms["input"]}).split(b"\n")[1:-1]
    yield b"\t".join([header, b"term", *map(str.encode, plan.arrays)]) + b"\n"
    for index, gene in enumerate(genes):
        numbers = (_format_numbers(array[index]) for array in plan.arrays.values())
        rows = map(b"\t".join, zip(terms, *numbers, strict=True))
        yield b"%b\t%b\n" % (gene, (b"\n%b\t" % gene).join(rows))


def iter_npz(plan: LabelPlan) -> Iterator[bytes]:
    """The file loads without pickle, so a missing name is an empty string."""
    arrays: dict[str, Any] = plan.arrays | {"fold": plan.genes["fold"]}
    arrays |= {"genes": plan.genes["input"], "terms": plan.terms["input"]}
    for prefix, table in (("gene", plan.genes), ("term", plan.terms)):
        for name in table.keys() - {"input", "fold"}:
            arrays[f"{prefix}_{name}"] = ["" if cell is None else cell for cell in table[name]]
    arrays["provenance"] = orjson.dumps(plan.provenance).decode()
    return npz.iter_npz((name, npz.iter_array(arrays[name])) for name in sorted(arrays))


def _format_numbers(values: Array) -> list[bytes]:
    text = orjson.dumps(values, option=orjson.OPT_SERIALIZE_NUMPY)
    return text[1:-1].replace(b"null", b"").split(b",")

"""Stream an export in one of the text layouts."""

from collections.abc import Iterator

from nogo.arrays import Array
from nogo.output.chunks import group_chunks
from nogo.output.lists import PADDING, format_input_names, get_gene_names, serialize_tsv_rows
from nogo.output.tsv import escape_cell
from nogo.queries.lists.export import ExportPlan


def iter_text_chunks(plan: ExportPlan, layout: str, ids: str) -> Iterator[bytes]:
    """The names are formatted first, since a stream that has started cannot report an error."""
    if layout == "long":
        return group_chunks(
            _iter_long(plan, format_input_names(plan.release, plan.gene_filter, ids))
        )
    names = get_gene_names(plan.release, plan.gene_filter, ids)
    return group_chunks(_iter_wide(plan, names) if layout == "wide" else _iter_gmt(plan, names))


def build_file_name(
    plan: ExportPlan, layout: str, ids: str = "symbol", consistent: bool = False
) -> str:
    plan = plan.to_matrix_plan() if layout == "matrix" else plan
    words = ["nogo", plan.release.organism, plan.release.name, plan.method, *plan.name_tags]
    words += [f"by{ids}"] * (ids != "symbol") + ["consistent"] * consistent
    return "-".join(words) + {"matrix": ".npz", "gmt": ".gmt.gz"}.get(layout, f"-{layout}.tsv.gz")


def _iter_long(plan: ExportPlan, inputs: Array | None) -> Iterator[bytes]:
    release, input_heading = plan.release, b"" if inputs is None else b"\tinput"
    yield b"term\trank\tid\tsymbol\tscore\tmethod\trelease%b\n" % input_heading
    suffix = f"\t{plan.method}\t{release.name}".encode()
    for column, ranking in plan.iter_rankings():
        prefix = f"{release.terms.ids[column]}\t".encode()
        yield serialize_tsv_rows(release, ranking, inputs, prefix, suffix)


def _iter_wide(plan: ExportPlan, names: Array) -> Iterator[bytes]:
    width, padding = int(plan.count_negatives().max()), f"\t{PADDING}".encode()
    for column, ranking in plan.iter_rankings():
        cells = [plan.release.terms.ids[column].encode(), *names[ranking.genes].tolist()]
        yield b"\t".join(cells) + padding * (width - len(ranking.genes)) + b"\n"


def _iter_gmt(plan: ExportPlan, names: Array) -> Iterator[bytes]:
    release, terms = plan.release, plan.release.terms
    source = " ".join(["NoGO", release.organism, release.name, plan.method, *plan.name_tags])
    for column, ranking in plan.iter_rankings():
        description = escape_cell(f"negatives for {terms.names[column]} ({source})")
        prefix = f"{terms.ids[column]}\t{description}".encode()
        yield b"\t".join([prefix, *names[ranking.genes].tolist()]) + b"\n"

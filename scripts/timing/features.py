"""Time every read feature through the command line, the API, the pages and Python."""

import random
import shlex
import sys
import tempfile
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import httpx

import nogo
from harness import local_servers
from harness.measuring import NOGO_COMMAND, measure_command, measure_median_seconds

REPEAT_COUNT, COMMAND_REPEAT_COUNT = 25, 3
HEADER = ("Human", "Command", "API", "Page", "Python")
EXPORT_HEADER = ("MB/s", "Command", "Download", "Python")
Case = dict[str, str]  # the inputs of one repetition, such as "organism" and "term"
Timings = dict[str, list[float | None]]  # by feature, the seconds through each interface


@dataclass(frozen=True)
class Feature:
    """A feature's request in each interface. The command and paths are formatted with a Case."""

    name: str
    command: str = ""
    api_path: str = ""
    page_path: str = ""
    python_call: Callable[[nogo.Dataset, Case], Any] | None = None
    body_key: str = ""  # the key of the Case's value to POST; without one, the method is GET
    needs_holdout: bool = False


FEATURES = [
    Feature(
        "Top 500",
        "negatives {organism} {term}",
        "{organism}/{term}/default",
        "{organism}/{term}",
        lambda dataset, case: dataset.negatives(case["term"]),
    ),
    Feature(
        "Whole ranking",
        "negatives {organism} {term} -n all",
        "{organism}/{term}/default?n=all",
        "{organism}/{term}?n=all",
        lambda dataset, case: dataset.negatives(case["term"], n="all"),
    ),
    Feature(
        "Error budget",
        "errors {organism} {term} --max-errors 1",
        "{organism}/{term}/default/errors?max_errors=1",
        "{organism}/{term}?max_errors=1",
        lambda dataset, case: dataset.expected_errors(case["term"], max_errors=1),
        needs_holdout=True,
    ),
    Feature(
        "Likely positives",
        "likely {organism} {term}",
        "{organism}/{term}/default/likely",
        python_call=lambda dataset, case: dataset.likely(case["term"]),
    ),
    Feature(
        "Profile",
        "profile {organism} {term}",
        "{organism}/{term}/default/profile",
        python_call=lambda dataset, case: dataset.profile(case["term"]),
    ),
    Feature(
        "Training set",
        "training-set {organism} {term}",
        "{organism}/{term}/training-set?format=tsv",
        python_call=lambda dataset, case: dataset.training_set(case["term"]),
    ),
    Feature(
        "Positives",
        api_path="{organism}/{term}/positives",
        python_call=lambda dataset, case: dataset.positives(case["term"]),
    ),
    Feature(
        "Curves",
        api_path="{organism}/{term}/validation",
        python_call=lambda dataset, case: dataset.validation(case["term"]),
    ),
    Feature(
        "Search, with a typo",
        "terms {organism} '{query}' --limit 50",
        "{organism}/terms?q={query}",
        "{organism}/terms?q={query}",
        lambda dataset, case: dataset.terms(case["query"]),
    ),
    Feature(
        "Gene and its rank",
        "gene {organism} {gene} --term {term}",
        "{organism}/genes/{gene}?term={term}",
        "{organism}/genes/{gene}?term={term}",
        lambda dataset, case: dataset.gene(case["gene"], term=case["term"]),
    ),
    *(
        Feature(
            f"200 own genes, {method}",
            f"custom {{organism}} {{genes_path}} -m {method}",
            f"{{organism}}/negatives?method={method}",
            f"{{organism}}/custom?method={method}",
            partial(
                lambda method, dataset, case: dataset.negatives_for(case["genes"], method), method
            ),
            body_key="genes",
        )
        for method in ("ensemble", "snob", "rocchio", "netl")
    ),
    Feature(
        "Resolving 200 names",
        "resolve {organism} {genes_path}",
        "{organism}/resolve",
        python_call=lambda dataset, case: dataset.resolve(case["genes"]),
        body_key="genes",
    ),
    Feature(
        "Labels, 200 genes x 20 terms",
        "labels {organism} --genes {genes_path} --terms {terms}",
        "{organism}/labels?terms={terms}",
        "{organism}/labels?terms={terms}",
        lambda dataset, case: dataset.labels(case["genes"], case["terms"]),
        body_key="genes",
    ),
    Feature(
        "Checking 4,000 pairs of 20 terms",
        "check {organism} {pairs_path}",
        "{organism}/check",
        "{organism}/check",
        lambda dataset, case: dataset.check(case["pairs"]),
        body_key="pairs",
    ),
    Feature(
        "Rescoring those pairs",
        "rescore {organism} {pairs_path}",
        "{organism}/rescore",
        python_call=lambda dataset, case: dataset.rescore(case["pairs"]),
        body_key="pairs",
    ),
    Feature("Organism", "releases", "{organism}", "{organism}"),
    Feature("Home, and `--help`", "--help", "organisms", "?"),
    Feature("API reference", page_path="docs"),
]


def _generate_cases(dataset: nogo.Dataset, organism: str, work_directory: Path) -> list[Case]:
    """Return REPEAT_COUNT + 1 random cases, and write their input files into `work_directory`."""
    rng, terms = random.Random(0), dataset.terms()
    all_genes = dataset.negatives(terms["id"].iloc[-1], n="all")["id"].tolist()
    case_terms = terms.sample(REPEAT_COUNT + 1, random_state=0)[["id", "name"]].to_numpy()
    cases = []
    for index, (term_id, term_name) in enumerate(case_terms):
        sampled_genes = rng.sample(all_genes, 200)
        sampled_terms = rng.sample(terms["id"].tolist(), 20)
        genes_text = "\n".join(sampled_genes)
        pairs_text = "".join(
            f"{gene}\t{term}\t{rng.random():.3f}\n"
            for gene in sampled_genes
            for term in sampled_terms
        )
        genes_path, pairs_path = work_directory / str(index), work_directory / f"{index}.pairs"
        genes_path.write_text(genes_text)
        pairs_path.write_text(pairs_text)
        query = "".join(char for char in term_name if char.isalnum() or char == " ")
        cases.append(
            {
                "organism": organism,
                "term": term_id,
                "gene": rng.choice(all_genes),
                "query": query[:2] + query[3:40],  # the deleted character is the typo
                "genes": genes_text,
                "terms": ",".join(sampled_terms),
                "pairs": pairs_text,
                "genes_path": str(genes_path),
                "pairs_path": str(pairs_path),
            }
        )
    return cases


def _time_interfaces(
    feature: Feature,
    database_url: str,
    client: httpx.Client,
    dataset: nogo.Dataset,
    cases: list[Case],
) -> Iterator[float | None]:
    """Yield the median seconds by command, API, page and Python, or None where there is none."""

    def run_command(index: int) -> None:
        measure_command(
            [*NOGO_COMMAND, *shlex.split(feature.command.format(**cases[index]))], database_url
        )

    def time_requests(path_template: str) -> float:
        def send_request(index: int) -> None:
            path = path_template.format(**cases[index])
            body = cases[index][feature.body_key] if feature.body_key else None
            client.request("POST" if body else "GET", path, content=body).raise_for_status()

        return measure_median_seconds(send_request, REPEAT_COUNT)

    yield measure_median_seconds(run_command, COMMAND_REPEAT_COUNT) if feature.command else None
    yield time_requests(f"/api/{feature.api_path}") if feature.api_path else None
    yield time_requests(f"/{feature.page_path}") if feature.page_path else None
    if python_call := feature.python_call:
        yield measure_median_seconds(lambda index: python_call(dataset, cases[index]), REPEAT_COUNT)
    else:
        yield None


def _measure_export_rates(
    database_url: str, client: httpx.Client, dataset: nogo.Dataset, organism: str, layout: str
) -> list[float]:
    """Return the uncompressed MB/s of exporting the MF branch by command, download and Python."""
    resource = "snob.npz?" if layout == "matrix" else f"snob.tsv.gz?layout={layout}"
    start_time = time.perf_counter()
    with client.stream("GET", f"/download/{organism}/{resource}&branch=MF") as response:
        chunks = list(response.iter_raw())
    download_seconds = time.perf_counter() - start_time
    decompressor = zlib.decompressobj(31)
    byte_count = sum(
        len(chunk if layout == "matrix" else decompressor.decompress(chunk)) for chunk in chunks
    )

    command = [
        *NOGO_COMMAND,
        "export",
        organism,
        "-m",
        "snob",
        "--layout",
        layout,
        "--branch",
        "MF",
    ]
    command_seconds = measure_command(command, database_url).seconds

    start_time = time.perf_counter()
    dataset.export("/dev/null", "snob", layout=layout, branch="MF")
    python_seconds = time.perf_counter() - start_time
    durations = command_seconds, download_seconds, python_seconds
    return [byte_count / 1e6 / seconds for seconds in durations]


@contextmanager
def _open_clients(database_url: str, organism: str) -> Iterator[tuple[httpx.Client, nogo.Dataset]]:
    with (
        local_servers.run_site(database_url) as site,
        httpx.Client(base_url=site.url, timeout=60) as client,
        nogo.connect(database_url) as db,
    ):
        yield client, db.dataset(organism)


def _time_features(database_url: str, organism: str) -> Timings:
    with (
        _open_clients(database_url, organism) as (client, dataset),
        tempfile.TemporaryDirectory() as work_directory,
    ):
        cases = _generate_cases(dataset, organism, Path(work_directory))
        has_holdout = dataset.describe()["holdout"]
        timings: Timings = {
            feature.name: list(_time_interfaces(feature, database_url, client, dataset, cases))
            if has_holdout or not feature.needs_holdout
            else []
            for feature in FEATURES
        }
        startup_seconds = measure_median_seconds(
            lambda _: measure_command([sys.executable, "-c", "pass"]), COMMAND_REPEAT_COUNT
        )
        health_seconds = measure_median_seconds(lambda _: client.get("/healthz"), REPEAT_COUNT)
    baseline = [startup_seconds, health_seconds, health_seconds, None]
    return timings | {"Baseline: empty Python, `/healthz`": baseline}


def compare_databases(database_urls: dict[str, str]) -> Iterator[list[str]]:
    """Yield a row for each feature, with a cell for each interface: the ms for each database."""
    timings_by_database = [_time_features(url, "human") for url in database_urls.values()]
    for name in timings_by_database[0]:
        by_interface = zip(*(timings[name] for timings in timings_by_database), strict=True)
        yield [name, *(_format_cell(values, 1000) for values in by_interface)]


def compare_organisms(database_url: str, organisms: list[str]) -> Iterator[list[str]]:
    """Yield a row for each feature, with a cell for each organism: the ms for each interface."""
    timings_by_organism = [_time_features(database_url, organism) for organism in organisms]
    for name in timings_by_organism[0]:
        yield [name, *(_format_cell(timings[name], 1000, "-") for timings in timings_by_organism)]


def compare_export_rates(database_urls: dict[str, str]) -> Iterator[list[str]]:
    """Yield a row for each layout, with a cell for each interface: the MB/s for each database."""
    rates_by_layout: dict[str, list[list[float]]] = {}
    for database_url in database_urls.values():
        with _open_clients(database_url, "human") as (client, dataset):
            for layout in ("long", "wide", "gmt", "matrix"):
                rates = _measure_export_rates(database_url, client, dataset, "human", layout)
                rates_by_layout.setdefault(layout, []).append(rates)
    for layout, rates_by_database in rates_by_layout.items():
        by_interface = zip(*rates_by_database, strict=True)
        yield [layout, *(_format_cell(values, 1) for values in by_interface)]


def _format_cell(values: Iterable[float | None], scale: float, placeholder: str = "") -> str:
    """Join `values` times `scale` with slashes. Those under 10 get one decimal place."""
    texts = (
        f"{value * scale:,.{int(value * scale < 10)}f}" if value else placeholder
        for value in values
    )
    return " / ".join(filter(None, texts))

"""Time one server worker, with its requests distributed over several organisms."""

import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import httpx

import nogo
from harness import local_servers
from harness.measuring import get_cpu_seconds, get_memory_gigabytes, wait_until_idle
from timing import baselines

RATES_HEADER = ("Request", "Requests a second", "Of the empty route's", "99% within")
ROTATION_HEADER = ("CPU time of", "One organism", "All in rotation", "Ratio", "Peak memory")
TOP_500_TEMPLATES = {
    "JSON": "{term}/default",
    "in lower case": "{lowercase_term}/SNOB?n=500",
    "TSV": "{term}/default?format=tsv",
    "a plain list": "{term}/default?format=list",
    "JSON, `known_in_branch`": "{term}/default?known_in_branch=true",
    "TSV, `known_in_branch`": "{term}/default?format=tsv&known_in_branch=true",
}
GZIP_LABELS = ("JSON", "JSON, `known_in_branch`")
EXPENSIVE_TEMPLATES = {
    "A term's page": "/{}/{}",
    "A training set as JSON": "/api/{}/{}/training-set",
    "A training set as TSV": "/api/{}/{}/training-set?format=tsv",
}
ROTATION_TERM_COUNT = 40
Request = tuple[str, str | None]  # a path, and a body for POST or None for GET
Row = tuple[str, ...]


class Throughput(NamedTuple):
    rate: float  # requests per second
    p99_latency: str  # as wrk prints it, with a unit


def measure_throughput(
    site: local_servers.Site, paths: list[str], *wrk_options: str, seconds: int = 8
) -> Throughput:
    """Request random `paths` with wrk over 8 connections, after a warm-up of `seconds // 2`."""
    with tempfile.TemporaryDirectory() as directory:
        paths_file, script_file = Path(directory, "paths"), Path(directory, "random.lua")
        paths_file.write_text("\n".join(paths))
        script_file.write_text(
            f"paths = {{}}; for path in io.lines('{paths_file}') do paths[#paths + 1] = path end\n"
            "request = function() return wrk.format(nil, paths[math.random(#paths)]) end\n"
        )
        wait_until_idle(site.pid)  # the server loads its first organism at startup
        command = ["wrk", "-t1", "-c8", "--latency", "-s", str(script_file), *wrk_options]
        for duration in (seconds // 2, seconds):
            report = subprocess.check_output([*command, f"-d{duration}", site.url], text=True)
    assert "Non-2xx" not in report, report
    rate = float(re.findall(r"Requests/sec:\s*(\S+)", report)[0])
    return Throughput(rate, re.findall(r"(?m)^\s+99%\s+(\S+)", report)[0])


def measure_request_rates(database_url: str) -> Iterator[Row]:
    """Measure an empty route, TOP_500_TEMPLATES and EXPENSIVE_TEMPLATES, on random terms."""
    with nogo.connect(database_url) as db:
        organism_terms = [
            (organism, term)
            for organism in db.releases()["organism"]
            for term in db.terms(organism)["id"]
        ]
    empty_app_command = [sys.executable, baselines.__file__, "empty"]
    with local_servers.run_site(database_url, command=empty_app_command) as site:
        baseline = measure_throughput(site, ["/empty"])
    yield "An empty FastAPI route", f"{baseline.rate:,.0f}", "", baseline.p99_latency

    def format_row(label: str, throughput: Throughput) -> Row:
        rate, p99_latency = throughput
        return label, f"{rate:,.0f}", f"{rate / baseline.rate:.1%}", p99_latency

    gzip_options = ("--header", "Accept-Encoding: gzip")
    cases = [
        *((label, template, ()) for label, template in TOP_500_TEMPLATES.items()),
        *((f"{label}, gzip", TOP_500_TEMPLATES[label], gzip_options) for label in GZIP_LABELS),
    ]
    with local_servers.run_site(database_url) as site:
        for label, template, wrk_options in cases:
            paths = [
                f"/api/{organism}/{template.format(term=term, lowercase_term=term.lower())}"
                for organism, term in organism_terms
            ]
            yield format_row(f"The top 500: {label}", measure_throughput(site, paths, *wrk_options))
        for label, template in EXPENSIVE_TEMPLATES.items():
            paths = [template.format(organism, term) for organism, term in organism_terms]
            yield format_row(label, measure_throughput(site, paths, seconds=10))


def _sample_requests(database_url: str) -> dict[str, dict[str, list[Request]]]:
    """Return ROTATION_TERM_COUNT requests for each request type and organism."""
    rng = random.Random(0)
    requests: dict[str, dict[str, list[Request]]] = {}
    with nogo.connect(database_url) as db:
        for organism in db.releases()["organism"]:
            terms = db.terms(organism).sample(ROTATION_TERM_COUNT, random_state=0)
            genes = db.negatives(organism, terms["id"].iloc[0], n="all")["id"].tolist()
            for term, term_name in terms[["id", "name"]].to_numpy():
                query = "+".join(re.findall("[a-z]+", term_name)[:2])
                gene_list = " ".join(rng.sample(genes, 50))
                for label, request in {
                    "The top 500": (f"/api/{organism}/{term}/default", None),
                    "A search": (f"/api/{organism}/terms?q={query}", None),
                    "A term's page": (f"/{organism}/{term}", None),
                    "A gene's page": (f"/{organism}/genes/{rng.choice(genes)}?term={term}", None),
                    "An own list": (f"/api/{organism}/negatives", gene_list),
                }.items():
                    requests.setdefault(label, {}).setdefault(organism, []).append(request)
    return requests


def measure_rotation(database_url: str) -> Iterator[Row]:
    """Compare the server's CPU time for the same requests, grouped by organism and interleaved."""
    requests_by_label = _sample_requests(database_url)
    with (
        local_servers.run_site(database_url) as site,
        httpx.Client(base_url=site.url, timeout=120) as client,
    ):

        def measure_mean_cpu_ms(requests: list[Request]) -> float:
            initial_cpu_seconds = get_cpu_seconds(site.pid)
            for path, body in requests:
                client.request("POST" if body else "GET", path, content=body).raise_for_status()
            return (get_cpu_seconds(site.pid) - initial_cpu_seconds) / len(requests) * 1000

        wait_until_idle(site.pid)  # the server warms up at startup
        for label, requests_by_organism in requests_by_label.items():
            organism_means = []
            for requests in requests_by_organism.values():
                measure_mean_cpu_ms(requests)  # warm-up
                organism_means.append(measure_mean_cpu_ms(requests))
            grouped_ms = sum(organism_means) / len(organism_means)
            rounds = zip(*requests_by_organism.values(), strict=True)
            interleaved_ms = measure_mean_cpu_ms([request for batch in rounds for request in batch])
            yield (
                label,
                f"{grouped_ms:.1f} ms",
                f"{interleaved_ms:.1f} ms",
                f"{interleaved_ms / grouped_ms:.2f}",
                f"{get_memory_gigabytes(site.pid, 'VmHWM'):.2f} GB",
            )

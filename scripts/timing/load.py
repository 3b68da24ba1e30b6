"""Test one worker under mixed load, cancelled requests, large uploads and a stalled database."""

import asyncio
import random
import statistics
import time
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx
import psycopg

import nogo
from harness.generate_organism import generate_organism
from harness.local_servers import PostgresServer, Site, begin_request
from harness.measuring import (
    NOGO_COMMAND,
    ORGANISMS,
    get_memory_gigabytes,
    get_release_files,
    make_file_arguments,
    measure_command,
    wait_until_idle,
)
from nogo.web import limits
from timing import serving

CLIENT_COUNT, DURATION_SECONDS = 64, 120
MIN_POSITIVES = 200  # smaller terms are not stored, and are ranked on request
Row = tuple[str, str]


@dataclass(frozen=True)
class RequestInputs:
    """The terms and genes to request for one organism. The terms are in both of its releases."""

    stored_terms: list[str]
    unstored_terms: list[str]
    genes: list[str]


def populate_database(database_url: str, data_directory: Path, work_directory: Path) -> None:
    """Build 6 organisms with 2 releases each. MIN_POSITIVES does not affect what a server loads."""
    releases = {
        organism: (
            get_release_files(data_directory, 2019, organism),
            get_release_files(data_directory, 2014, organism),
        )
        for organism in ORGANISMS
        if organism != "rat"
    }
    releases["rice"] = generate_organism(work_directory, 58_747, 5637, taxon=39947)
    for organism, (later, earlier) in releases.items():
        for arguments in (make_file_arguments(earlier), make_file_arguments(later, earlier)):
            command = [
                *NOGO_COMMAND,
                "build",
                organism,
                *arguments,
                "--min-positives",
                MIN_POSITIVES,
            ]
            measure_command(command, database_url)


def load_request_inputs(database_url: str) -> dict[str, RequestInputs]:
    inputs_by_organism = {}
    with nogo.connect(database_url) as db:
        for organism, releases in db.releases().groupby("organism")["release"]:
            newer, older = (db.terms(organism, release=releases.iloc[index]) for index in (0, -1))
            terms = newer[newer["id"].isin(older["id"])]
            is_stored = terms["positives"] >= MIN_POSITIVES
            genes = db.positives(organism, terms["id"].iloc[0])["id"].tolist()
            inputs_by_organism[organism] = RequestInputs(
                terms["id"][is_stored].tolist(), terms["id"][~is_stored].tolist(), genes
            )
    return inputs_by_organism


async def measure_mixed_load(
    site: Site, database_url: str, data_directory: Path
) -> AsyncIterator[Row]:
    """Run CLIENT_COUNT clients while one release is published and another is dropped."""
    status_counts: Counter[int] = Counter()
    distinct_bodies: dict[tuple[str, str], set[bytes]] = {}  # by release and term
    inputs_by_organism = load_request_inputs(database_url)

    async def run_client(client: httpx.AsyncClient, rng: random.Random, deadline: float) -> None:
        while time.monotonic() < deadline:
            organism, inputs = rng.choice(list(inputs_by_organism.items()))
            term, random_value = rng.choice(inputs.stored_terms[:60]), rng.random()
            if random_value < 0.6:
                response = await client.get(f"/api/{organism}/{term}/snob?n=50")
                key = response.headers.get("nogo-release", ""), term
                distinct_bodies.setdefault(key, set()).add(response.content)
            elif random_value < 0.85:
                pages = [term, rng.choice(inputs.unstored_terms), "terms?q=rna+bind", ""]
                response = await client.get(f"/{organism}/{rng.choice(pages)}".rstrip("/"))
            elif random_value < 0.95:
                gene_list = " ".join(rng.sample(inputs.genes, 20))
                response = await client.post(f"/api/{organism}/negatives", content=gene_list)
            else:  # read the first chunk of a large download, then disconnect
                async with client.stream("GET", f"/download/{organism}/snob.tsv.gz") as response:
                    await anext(response.aiter_raw())
            status_counts[response.status_code] += 1

    def replace_worm_release() -> None:
        # The new release has other genes, so a response that mixed releases would be detected.
        arguments = make_file_arguments(get_release_files(data_directory, 2014, "worm"))
        options = ["--release", "2020-01-01", "--methods", "snob", "--min-positives", MIN_POSITIVES]
        measure_command([*NOGO_COMMAND, "build", "worm", *arguments, *options], database_url)
        measure_command([*NOGO_COMMAND, "releases", "drop", "worm", "2019-01-14"], database_url)

    async with httpx.AsyncClient(base_url=site.url, timeout=120) as client:
        await _request_all_pages(client, database_url)
        peak_memory = get_memory_gigabytes(site.pid, "VmHWM")
        yield (
            "Memory after every page of 12 releases",
            f"{get_memory_gigabytes(site.pid):.2f} GB (peak {peak_memory:.2f})",
        )
        deadline, memory_samples = time.monotonic() + DURATION_SECONDS, []
        tasks = asyncio.gather(
            asyncio.to_thread(replace_worm_release),
            *(run_client(client, random.Random(seed), deadline) for seed in range(CLIENT_COUNT)),
        )
        while time.monotonic() < deadline - 1:
            await asyncio.sleep(DURATION_SECONDS / 4 - 0.1)
            memory_samples.append(f"{get_memory_gigabytes(site.pid):.2f}")
        await tasks
    label = f"Statuses, {CLIENT_COUNT} clients for {DURATION_SECONDS} s"
    yield label, _format_status_counts(status_counts)
    worm_releases = {release for release, _ in distinct_bodies if release.startswith("worm")}
    yield "Releases of worm that answered", ", ".join(sorted(worm_releases))
    mismatch_count = sum(len(bodies) > 1 for bodies in distinct_bodies.values())
    yield "Lists that differed within a release", str(mismatch_count)
    yield "Memory at each quarter of the run", f"{', '.join(memory_samples)} GB"


async def _request_all_pages(client: httpx.AsyncClient, database_url: str) -> None:
    """Fill the server's cache, by requesting each type of page for every release."""
    with nogo.connect(database_url) as db:
        for organism, release, *_ in db.releases().to_numpy():
            term = db.terms(organism, release=release)["id"].iloc[-1]
            gene = db.positives(organism, term, release=release)["id"][0]
            api_paths = [
                f"api/{organism}/{term}/{method}?format=tsv&n=all"
                for method in ("snob", "rocchio", "netl")
            ]
            pages = [f"{term}?", "terms?q=bind", f"genes/{gene}?term={term}"]
            for path in (*(f"{organism}/{page}" for page in pages), *api_paths):
                (await client.get(f"/{path}&release={release}")).raise_for_status()


def measure_unstored_terms(site: Site, database_url: str) -> Iterator[Row]:
    term_paths = [
        f"/api/{organism}/{term}"
        for organism, inputs in load_request_inputs(database_url).items()
        for term in inputs.unstored_terms
    ]
    for method in ("ensemble", "snob"):
        paths = [f"{term_path}/{method}" for term_path in term_paths]
        rate = serving.measure_throughput(site, paths, seconds=12).rate
        yield f"Unstored terms of all six by `{method}`, 8 connections", f"{rate:.0f} a second"


def measure_full_queue(site: Site, database_url: str) -> Iterator[Row]:
    """Time cheap requests while the heavy queue is full, and then the cancellation of its jobs."""
    human = load_request_inputs(database_url)["human"]
    unknown_genes = " ".join(f"no-gene-{index}" for index in range(240_000)).encode()
    matrix_path = "/download/human/ensemble.npz?n=1000&consistent=true"
    workloads: dict[str, list[tuple[str, bytes | None]]] = {
        "Unstored terms": [
            (f"/api/human/{term}/ensemble", None) for term in human.unstored_terms[:100]
        ],
        "Consistent matrices": [(matrix_path, None)] * limits.MAX_DOWNLOADS,
        "Lists of 240,000 names": [("/api/human/negatives", unknown_genes)]
        * limits.MAX_HEAVY_REQUESTS,
    }
    with httpx.Client(base_url=site.url, timeout=60) as client:

        def measure_median_ms(path: str) -> float:
            responses = [client.get(path).raise_for_status() for _ in range(30)]
            return 1000 * statistics.median(
                response.elapsed.total_seconds() for response in responses
            )

        cheap_paths = [f"/api/human/{human.stored_terms[0]}/ensemble", "/healthz"]
        client.get(f"/api/human/{human.unstored_terms[-1]}/ensemble").raise_for_status()
        idle_latencies = [measure_median_ms(path) for path in cheap_paths]
        for label, requests in workloads.items():
            with ExitStack() as stack:
                for path, body in requests:
                    stack.enter_context(begin_request(site, path, body))
                busy_latencies = [measure_median_ms(path) for path in cheap_paths]
            cancellation_seconds = wait_until_idle(site.pid)
            cells = (
                f"{busy_ms:.1f} ms ({busy_ms / idle_ms:.1f}x idle)"
                for busy_ms, idle_ms in zip(busy_latencies, idle_latencies, strict=True)
            )
            yield f"{label} fill the queue: the top 500, `/healthz`", ", ".join(cells)
            yield "Their clients hang up: the work stops after", f"{cancellation_seconds:.1f} s"


def measure_upload_memory(site: Site) -> Iterator[Row]:
    """Send uploads without their last byte, so that the server must buffer or reject each."""
    initial_memory, body = get_memory_gigabytes(site.pid), b"a" * 4_900_000
    with ExitStack() as stack:
        for _ in range(200):
            with suppress(ConnectionError):
                stack.enter_context(
                    begin_request(site, "/api/human/negatives", body, unsent_byte_count=1)
                )
        time.sleep(1)
        added_memory = get_memory_gigabytes(site.pid) - initial_memory
        yield "Memory added by 200 uploads of 4.9 MB", f"{added_memory:.2f} GB"


def measure_database_stalls(site: Site, server: PostgresServer, database_url: str) -> Iterator[Row]:
    """Time requests while the rankings table is locked, and while `server` is suspended."""
    list_path = f"/api/human/{load_request_inputs(database_url)['human'].stored_terms[0]}/ensemble"
    with httpx.Client(base_url=site.url, timeout=60) as client, ThreadPoolExecutor(20) as pool:

        def measure_responses(label: str) -> Iterator[Row]:
            futures = [pool.submit(client.get, list_path) for _ in range(20)]
            time.sleep(0.5)
            probe_responses = [client.get(path) for path in ("/static/site.css", "/healthz")]
            responses = [future.result() for future in futures]
            max_seconds = max(response.elapsed.total_seconds() for response in responses)
            status_counts = Counter(response.status_code for response in responses)
            yield (
                f"{label}: 20 lists",
                f"{_format_status_counts(status_counts)}, within {max_seconds:.0f} s",
            )
            cells = (
                f"{response.status_code} in {response.elapsed.total_seconds() * 1000:,.0f} ms"
                for response in probe_responses
            )
            yield "Meanwhile a static file, `/healthz`", ", ".join(cells)

        with psycopg.connect(database_url) as connection:
            connection.execute("LOCK TABLE rankings")
            yield from measure_responses("The rankings are locked")
        with server.suspend_processes():
            yield from measure_responses("PostgreSQL is frozen")
        yield "The first list afterwards", str(client.get(list_path).status_code)


def _format_status_counts(status_counts: Counter[int]) -> str:
    return ", ".join(f"{count:,} of {status}" for status, count in status_counts.most_common())

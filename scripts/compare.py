"""Time this checkout and another commit in one run, and print both results with their ratio.

    python scripts/compare.py DATA_DIRECTORY COMMIT

DATA_DIRECTORY contains 2014/ and 2019/. The script needs git, PostgreSQL's programs, wrk, and 15 GB
of disk. COMMIT runs with this environment's libraries and builds its own database. It is used only
through the command line and HTTP, so its internal names may differ from this checkout's.
"""

import random
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import httpx

import nogo
from harness import local_servers
from harness.measuring import NOGO_COMMAND, get_release_files, make_file_arguments, measure_command
from nogo.go.snapshot import read_snapshot
from timing import baselines, demo, serving

ROOT = Path(__file__).parents[1]
ROUND_COUNT = 3
PATH_TEMPLATES = {
    "Top 500, `known_in_branch`": "/api/human/{}/ensemble?known_in_branch=true",
    "Term page": "/human/{}",
    "Training set, JSON": "/api/human/{}/training-set",
    "Training set, TSV": "/api/human/{}/training-set?format=tsv",
    "Unstored term by the ensemble": "/api/unstored/{}/ensemble",
}
Row = tuple[str, list[float]]  # a label, and a value for each version


@dataclass(frozen=True)
class Version:
    command: list[str]
    database_url: str


def time_command(versions: list[Version], *arguments: object) -> list[float]:
    """Run `nogo ARGUMENTS` once with each of `versions`, and return the seconds of each."""
    return [
        measure_command([*version.command, *arguments], version.database_url).seconds
        for version in versions
    ]


def compute_medians(rounds: list[list[float]]) -> list[float]:
    """Return each version's median, from a rounds x versions table."""
    return [statistics.median(values) for values in zip(*rounds, strict=True)]


def compare_builds(
    versions: list[Version], data_directory: Path, work_directory: Path
) -> Iterator[Row]:
    """Time builds. They leave the organisms `human` and `unstored` for `compare_queries`."""
    later, earlier = (get_release_files(data_directory, year, "human") for year in (2019, 2014))
    holdout_arguments = make_file_arguments(later, earlier)
    # This build also compiles the Numba kernels.
    time_command(versions, "build", "unstored", *holdout_arguments, "--min-positives", 20000)
    yield (
        "Human, four methods with holdout, s",
        time_command(versions, "build", "human", *holdout_arguments),
    )
    snob_arguments = [*make_file_arguments(later), "--methods", "snob"]
    for index in range(ROUND_COUNT):
        yield "Human SNOB, s", time_command(versions, "build", f"snob{index}", *snob_arguments)
    results = [
        demo.measure_demo(work_directory / f"demo{index}", version.command)
        for index, version in enumerate(versions)
    ]
    yield "Demo to its first page, s", [result.first_page_seconds for result in results]
    yield "Demo to its end, s", [result.total_seconds for result in results]
    yield "Demo's data, MB", [result.data_megabytes for result in results]


def compare_queries(versions: list[Version], work_directory: Path) -> Iterator[Row]:
    """Time queries, alternating between `versions` because a machine's speed drifts."""
    with nogo.connect(versions[0].database_url) as db:
        terms = db.terms("human")["id"].tolist()
        genes = db.positives("human", terms[0])["symbol"].tolist()
    genes_path = work_directory / "genes.txt"
    genes_path.write_text("\n".join(random.Random(0).sample(genes, 200)))
    rounds = [time_command(versions, "custom", "human", genes_path) for _ in range(3 * ROUND_COUNT)]
    yield "`nogo custom`, s", compute_medians(rounds)
    with ExitStack() as stack:
        sites = [
            stack.enter_context(
                local_servers.run_site(version.database_url, command=[*version.command, "serve"])
            )
            for version in versions
        ]
        for label, path_template in PATH_TEMPLATES.items():
            paths = list(map(path_template.format, terms))
            for site in sites:  # a first request may compile kernels for longer than wrk runs
                httpx.get(site.url + paths[0], timeout=300, trust_env=False).raise_for_status()
            rounds = [
                [serving.measure_throughput(site, paths, seconds=3).rate for site in sites]
                for _ in range(ROUND_COUNT)
            ]
            yield f"{label}, a second", compute_medians(rounds)


def main(data_directory: Path, commit: str) -> None:
    if not shutil.which("wrk"):  # otherwise the run would fail only after all the builds
        sys.exit("wrk is not on the PATH. On Debian, run: apt-get install wrk")
    with tempfile.TemporaryDirectory() as temporary_path, local_servers.run_postgres() as server:
        work_directory = Path(temporary_path)
        archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", work_directory], input=archive, check=True)
        versions = [
            Version(
                ["/usr/bin/env", f"PYTHONPATH={tree / 'app'}", *NOGO_COMMAND],
                server.create_database(),
            )
            for tree in (ROOT, work_directory)
        ]
        files = get_release_files(data_directory, 2019, "human")
        matrix = read_snapshot(files.ontology, files.annotations).matrix
        print(f"B is {baselines.time_scipy_snob(matrix):.1f} s.")
        print(f"{'':45}{'here':>10}{commit:>10}{'ratio':>10}")
        for rows in (
            compare_builds(versions, data_directory, work_directory),
            compare_queries(versions, work_directory),
        ):
            for label, (current, other) in rows:
                print(f"{label:45}{current:10.2f}{other:10.2f}{current / other:10.2f}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])

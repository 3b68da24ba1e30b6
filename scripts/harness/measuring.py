"""Time commands and calls, and write the results into the docs."""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from nogo.build.config import ReleaseFiles

DOCS_DIRECTORY = Path(__file__).parents[2] / "docs"
NOGO_COMMAND = [sys.executable, "-m", "nogo"]
ORGANISMS = ("human", "mouse", "rat", "yeast", "worm", "arabidopsis")
# Linux includes the parent's RSS in a child's ru_maxrss, so a minimal wrapper process spawns the
# command and prints that value.
PEAK_MEMORY_WRAPPER = (
    "import os, sys; _, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], "
    "os.environ), 0);print(usage.ru_maxrss, file=sys.stderr); sys.exit(status != 0)"
)


@dataclass(frozen=True)
class ResourceUsage:
    seconds: float
    peak_gigabytes: float


def get_release_files(data_directory: Path, year: int | str, organism: str) -> ReleaseFiles:
    """Return the paths of go.obo.gz and ORGANISM.gaf.gz in the subdirectory `year`."""
    directory = data_directory / str(year)
    return ReleaseFiles(directory / "go.obo.gz", directory / f"{organism}.gaf.gz")


def make_file_arguments(later: ReleaseFiles, earlier: ReleaseFiles | None = None) -> list[str]:
    """Return the command-line options that name the input files of `later` and `earlier`."""
    arguments = ["--ontology", later.ontology, "--annotations", later.annotations]
    if earlier:
        arguments += ["--earlier-ontology", earlier.ontology]
        arguments += ["--earlier-annotations", earlier.annotations]
    return list(map(str, arguments))


def measure_command(command: Sequence[object], database_url: str = "") -> ResourceUsage:
    """Run `command`, and return its wall time and peak RSS. Exit with its stderr if it fails."""
    start_time = time.perf_counter()
    with tempfile.TemporaryFile("w+") as stderr_file:
        exit_code = subprocess.call(
            [sys.executable, "-S", "-c", PEAK_MEMORY_WRAPPER, *map(str, command)],
            env=os.environ | {"NOGO_DATABASE_URL": database_url},
            stdout=subprocess.DEVNULL,
            stderr=stderr_file,
        )
        seconds = time.perf_counter() - start_time
        stderr_file.seek(0)
        stderr = stderr_file.read()
    if exit_code:
        raise SystemExit(stderr)
    return ResourceUsage(seconds, int(stderr.split()[-1]) * 1024 / 1e9)


def get_memory_gigabytes(pid: int, field: str = "VmRSS") -> float:
    """Read `field` of /proc/PID/status: VmRSS is the current RSS, and VmHWM is its peak."""
    kilobytes = re.findall(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]
    return int(kilobytes) * 1024 / 1e9


def get_cpu_seconds(pid: int) -> float:
    """Read the CPU-time clock of a running process. Linux derives the clock id from `pid`."""
    return time.clock_gettime((~pid << 3) | 2)


def wait_until_idle(pid: int) -> float:
    """Block until the process uses under 20% of a core, and return how many seconds it was busy."""
    start_time = time.monotonic()
    while True:
        initial_cpu_seconds, interval_start = get_cpu_seconds(pid), time.monotonic()
        time.sleep(0.1)
        if get_cpu_seconds(pid) - initial_cpu_seconds < 0.02:
            return interval_start - start_time


def measure_median_seconds(function: Callable[[int], object], repeat_count: int) -> float:
    """Time `function(index)` for each index from 1 to `repeat_count`, after a warm-up with 0."""
    durations = []
    for index in range(repeat_count + 1):
        start_time = time.perf_counter()
        function(index)
        durations.append(time.perf_counter() - start_time)
    return statistics.median(durations[1:])


def write_docs_table(
    page: str, marker: str, header: Sequence[str], rows: Iterable[Sequence[object]]
) -> None:
    """Print a Markdown table, and write it between <!-- MARKER --> and <!-- end --> in `page`."""
    lines = [f"| {' | '.join(map(str, row))} |" for row in (header, ["---"] * len(header), *rows)]
    print(*lines, "", sep="\n", flush=True)
    path = DOCS_DIRECTORY / page
    block = "\n".join([f"<!-- {marker} -->", *lines, "<!-- end -->"])
    pattern = rf"(?s)<!-- {marker} -->.*?<!-- end -->"
    text, match_count = re.subn(pattern, lambda _: block, path.read_text())
    assert match_count, f"{path} has no marker <!-- {marker} -->."
    path.write_text(text)

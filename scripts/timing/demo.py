"""Time `nogo demo` as after a fresh install, with an empty data directory and Numba cache."""

import time
from dataclasses import dataclass
from pathlib import Path

import httpx

from harness import local_servers


@dataclass(frozen=True)
class DemoResult:
    first_page_seconds: float  # until a term's page is served, with its list
    total_seconds: float
    data_megabytes: float


def measure_demo(work_directory: Path, nogo_command: list[str]) -> DemoResult:
    data_directory = work_directory / "data"
    variables = [f"NOGO_DATA_DIR={data_directory}", f"NUMBA_CACHE_DIR={work_directory / 'numba'}"]
    start_time = time.perf_counter()
    with (
        local_servers.run_site("", command=["env", *variables, *nogo_command, "demo"]) as site,
        httpx.Client(base_url=site.url, timeout=60) as client,
    ):
        client.get("/human/GO:0003723").raise_for_status()
        first_page_seconds = time.perf_counter() - start_time
        while client.get("/healthz").is_error:
            time.sleep(0.2)
        total_seconds = time.perf_counter() - start_time
    byte_count = sum(path.stat().st_size for path in data_directory.iterdir())
    return DemoResult(first_page_seconds, total_seconds, byte_count / 1e6)

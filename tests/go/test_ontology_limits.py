"""An ontology far beyond GO's size or shape is refused, within a cap on memory and time."""

import gzip
import subprocess
import sys

import pytest

LIMITED_SCRIPT = """
import resource, sys
from pathlib import Path
from nogo.errors import InputError
from nogo.go.obo import read_ontology
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
try:
    read_ontology(Path(sys.argv[1]))
except InputError as error:
    print(error)
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM"))
assert int(peak.split()[1]) < 1_500_000, peak
"""


def format_term(number, *lines):
    stanza = f"[Term]\nid: GO:{number:07}\nnamespace: biological_process\n"
    return stanza + "".join(f"{line}\n" for line in lines)


def format_child(number, parents):
    return format_term(number, *(f"is_a: GO:{parent:07}" for parent in parents))


def build_oversized_gzip(line):
    """Gzip members that expand to 1.5 GB."""
    member = gzip.compress((line * (10_000_000 // len(line))).encode())
    return gzip.compress(format_term(0).encode()) + member * 150


FILES = {
    "200,000,000 characters": lambda: build_oversized_gzip(f"comment: {'x' * 1000}\n"),
    "4,000,000 lines": lambda: build_oversized_gzip("\n"),
    "100 levels": lambda: format_term(0) + "".join(format_child(n + 1, [n]) for n in range(40_000)),
    "2,000 ancestors": lambda: (
        "".join(map(format_term, range(5000))) + format_child(5000, range(5000))
    ),
    "30,000,000 links": lambda: (
        "".join(map(format_term, range(1500)))
        + format_child(1500, range(1500))
        + "".join(format_child(n, [1500]) for n in range(1501, 100_000))
    ),
    "100 replacements": lambda: (
        format_term(40_000)
        + "".join(
            format_term(n, "is_obsolete: true", f"replaced_by: GO:{n + 1:07}")
            for n in range(40_000)
        )
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("limit", FILES)
def test_oversized_ontology_is_rejected(tmp_path, limit):
    content = FILES[limit]()
    (file := tmp_path / "go.obo").write_bytes(
        content.encode() if isinstance(content, str) else content
    )
    assert limit in subprocess.check_output([sys.executable, "-c", LIMITED_SCRIPT, file], text=True)

"""Valid targets of -o and Python's `path`, and the files that must not be overwritten."""

import gzip
import io
import json
import os
import shutil
import stat
import zipfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

from harness.measuring import make_file_arguments
from helpers import run_nogo
from nogo import connect, from_files
from nogo.errors import InputError
from nogo.output.chunks import compress_chunks
from nogo.output.saving import save_chunks

TERM = "GO:9000020"
EXPORT_COMMAND, LABELS_COMMAND = ["export", "toy", "-n", 2], ["labels", "toy", "--terms", TERM]
RESCORE_COMMAND = ["rescore", "toy", "scores.tsv"]


@pytest.fixture(scope="module")
def database_path(small, tmp_path_factory):
    path = tmp_path_factory.mktemp("database") / "nogo.sqlite"
    run_nogo(
        "build", "toy", *make_file_arguments(small[0]), "--methods", "snob", url=f"sqlite:///{path}"
    )
    return path


@pytest.fixture
def run_command(database_path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("scores.tsv").write_text(f"gene\tterm\tscore\ngene1\t{TERM}\t0.5\n")
    Path("terms.txt").write_text(TERM)
    return partial(run_nogo, url=f"sqlite:///{database_path}")


@pytest.mark.parametrize("mode", ["a", "w"])
def test_file_descriptor_is_written_at_its_offset(run_command, mode):
    command = [*EXPORT_COMMAND, "--layout", "wide"]
    with Path("job.log").open(mode) as log:
        print("before", file=log, flush=True)
        Path("stdout").symlink_to(f"/dev/fd/{log.fileno()}")  # as /dev/stdout is
        run_command(*command, "-o", "stdout")
        print("after", file=log)
    assert Path("job.log").read_text() == f"before\n{run_command(*command).stdout}after\n"
    assert not Path("stdout.json").exists()


def test_fifo_is_written_and_not_replaced(tmp_path):
    os.mkfifo(fifo := tmp_path / "fifo")
    with ThreadPoolExecutor() as pool:
        content = pool.submit(fifo.read_bytes)
        save_chunks([b"rows"], fifo)
    assert (content.result(), fifo.is_fifo()) == (b"rows", True)


def test_replaced_file_preserves_its_mode_and_symlink(tmp_path):
    (target := tmp_path / "private.tsv").touch(0o600)
    (link := tmp_path / "link.tsv").symlink_to(target)

    def iter_chunks():
        yield b"rows"
        assert stat.S_IMODE(next(tmp_path.glob(".*.partial")).stat().st_mode) == 0o600

    save_chunks(iter_chunks(), link)
    assert (link.is_symlink(), target.read_bytes()) == (True, b"rows")
    assert stat.S_IMODE(target.stat().st_mode) == 0o600


def test_symlink_loop_raises_input_error(tmp_path):
    (link := tmp_path / "loop").symlink_to(link)
    with pytest.raises(InputError, match="symbolic links"):
        save_chunks([b""], link)


@pytest.mark.parametrize("command", [EXPORT_COMMAND, LABELS_COMMAND, RESCORE_COMMAND])
def test_database_is_not_overwritten(run_command, database_path, command):
    assert "it is a database" in run_command(*command, "-o", database_path, status=1).stderr
    run_command("releases", "verify")


@pytest.mark.parametrize(
    "command",
    [
        RESCORE_COMMAND,
        [*EXPORT_COMMAND, "--terms", "terms.txt"],
        [*LABELS_COMMAND[:3], "terms.txt"],
    ],
)
def test_cli_does_not_overwrite_an_input_file(run_command, command):
    content = (path := Path(command[-1])).read_bytes()
    Path("link").symlink_to(path)
    for output in (path.absolute(), "link"):
        assert "it is an input file" in run_command(*command, "-o", output, status=1).stderr
    assert path.read_bytes() == content


def test_python_does_not_overwrite_an_input_file(run_command, database_path, small):
    annotations, terms = Path(shutil.copy(small[0].annotations, ".")), Path("terms.txt")
    with connect(f"sqlite:///{database_path}") as db:
        for export in (
            partial(db.export, "toy", database_path),
            partial(db.export, "toy", terms, terms=terms),
            partial(from_files(small[0].ontology, annotations).export, annotations, "snob"),
        ):
            with pytest.raises(InputError, match="Choose another name"):
                export()
        assert db.export("toy", terms, n=1).read_text().startswith("term\t")


@pytest.mark.parametrize(
    ("command", "name", "is_valid"),
    [
        (LABELS_COMMAND, "l.NPZ", zipfile.is_zipfile),
        (EXPORT_COMMAND, "m.Npz", zipfile.is_zipfile),
        (EXPORT_COMMAND, "a.GMT.GZ", lambda file: b"negatives for" in gzip.decompress(file.read())),
        (EXPORT_COMMAND, "a.npz.tsv", lambda file: file.read().startswith(b"term\t")),
        (RESCORE_COMMAND, "r.json", lambda file: json.load(file)["total"] == 1),
    ],
)
def test_extension_selects_the_format(run_command, command, name, is_valid):
    run_command(*command, "-o", name)
    assert is_valid(io.BytesIO(Path(name).read_bytes()))


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (EXPORT_COMMAND, "b.json"),
        (EXPORT_COMMAND, "b.CSV.gz"),
        (EXPORT_COMMAND, "b.parquet.gz"),
        ([*EXPORT_COMMAND, "--layout", "wide"], "b.npz"),
        ([*EXPORT_COMMAND, "--layout", "matrix"], "b.tsv"),
        (EXPORT_COMMAND, "nogo.sqlite-journal"),
        (LABELS_COMMAND, "b.pt"),
        (LABELS_COMMAND, "b.XLSX"),
        (RESCORE_COMMAND, "b.npz"),
    ],
)
def test_extension_of_another_format_is_rejected(run_command, command, name):
    assert "End the name in" in run_command(*command, "-o", name, status=1).stderr
    assert not Path(name).exists()


def test_csv_extension_error_suggests_tsv(run_command):
    assert ".tsv" in run_command(*RESCORE_COMMAND, "-o", "b.csv", status=1).stderr


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")
@pytest.mark.parametrize("name", ["a.parquet", "a.npz", "a.tsv.gz"])
@pytest.mark.parametrize("command", [EXPORT_COMMAND[:2], LABELS_COMMAND])
def test_full_disk_error_names_the_file(run_command, command, name):
    Path(name).symlink_to("/dev/full")
    assert (
        f"Cannot write {name}: No space left" in run_command(*command, "-o", name, status=1).stderr
    )


def test_gzip_output_is_independent_of_the_chunk_sizes():
    data = str(np.random.default_rng(0).integers(1000, size=300_000).tolist()).encode()
    outputs = {
        b"".join(compress_chunks(data[start : start + size] for start in range(0, len(data), size)))
        for size in (1000, 1 << 18, 700_001, len(data))
    }
    assert list(map(gzip.decompress, outputs)) == [data]


def test_tsv_booleans_use_the_r_spelling(run_command):
    tsv = run_command("negatives", "toy", TERM, "--details", "-n", "all").stdout_bytes
    cells = pd.read_csv(io.BytesIO(tsv), sep="\t", dtype=str)["known_in_branch"]
    assert set(cells) == {"TRUE", "FALSE"}
    assert pd.read_csv(io.BytesIO(tsv), sep="\t")["known_in_branch"].dtype == bool
    assert pl.read_csv(tsv, separator="\t")["known_in_branch"].dtype == pl.Boolean

"""Drops and exports that are killed, run concurrently or run out of disk space."""

import os
import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from harness.measuring import make_file_arguments
from helpers import run_nogo, run_python, wait_until
from nogo.errors import DatabaseError
from nogo.output.saving import save_chunks
from nogo.store import disk_space
from nogo.store.database import Database

# Drops a release in batches of 20 rows, and sends itself SIGKILL before batch number argv[1].
KILLED_DROP_PROGRAM = """
import itertools, os, signal, sys
from nogo.cli import main
from nogo.store import disk_space, writing
disk_space.MAX_BATCH_ROWS, writing.GRACE_SECONDS = 20, 0
batch_indices, run_in_batches = itertools.count(), disk_space._run_in_batches
def run_until_killed(database, run_batch, max_batch_size):
    def run_batch_or_kill(batch_size):
        if next(batch_indices) == int(sys.argv[1]):
            os.kill(os.getpid(), signal.SIGKILL)
        return run_batch(batch_size)
    run_in_batches(database, run_batch_or_kill, max_batch_size)
disk_space._run_in_batches = run_until_killed
main(sys.argv[2:])
"""


@pytest.mark.parametrize("batch_index", [0, 1, 6], ids=["first batch", "shrinking", "deleting"])
def test_killed_drop_is_completed_by_a_retry(tmp_path, small, batch_index):
    database_path = tmp_path / "nogo.sqlite"
    drop_arguments = ["releases", "drop", "toy", "2026-01-01"]
    url = f"sqlite:///{database_path}"
    run_nogo("build", "toy", *make_file_arguments(small[1]), "--methods", "snob", url=url)
    initial_size = database_path.stat().st_size
    expected_export = run_nogo("export", "toy", url=url).stdout
    run_nogo("build", "toy", *make_file_arguments(small[0]), "--methods", "snob", url=url)
    assert (
        run_python(
            "-c", KILLED_DROP_PROGRAM, batch_index, *drop_arguments, url=url, check=False
        ).returncode
        == -signal.SIGKILL
    )
    assert run_nogo("export", "toy", url=url).stdout == expected_export
    assert database_path.stat().st_size > 1.3 * initial_size
    assert "Dropped" in run_nogo(*drop_arguments, url=url).stdout
    assert database_path.stat().st_size < 1.1 * initial_size
    run_nogo("releases", "verify", url=url)


def test_batch_size_shrinks_while_the_disk_is_full():
    database, remaining_rows = Database("sqlite:///unused"), [1000]

    def run_batch(batch_size, capacity=5):
        if batch_size > capacity:
            raise sqlite3.OperationalError("database or disk is full")
        remaining_rows[0] = max(0, remaining_rows[0] - batch_size)
        return remaining_rows[0] > 0

    disk_space._run_in_batches(database, run_batch, 256)
    assert remaining_rows == [0]
    with pytest.raises(DatabaseError, match="run the same command again"):
        disk_space._run_in_batches(
            database, lambda batch_size: run_batch(batch_size, capacity=0), 256
        )


def test_concurrent_exports_to_one_path_do_not_interleave(tmp_path):
    barrier = Barrier(2, timeout=30)

    def iter_chunks(letter):
        for _ in range(5):
            barrier.wait()
            yield letter * 100_000

    with ThreadPoolExecutor(2) as pool:
        list(
            pool.map(
                lambda letter: save_chunks(iter_chunks(letter), tmp_path / "a.tsv"), [b"a", b"b"]
            )
        )
    assert [file.read_bytes() for file in tmp_path.iterdir()] in (
        [b"a" * 500_000],
        [b"b" * 500_000],
    )


@pytest.mark.slow
@pytest.mark.parametrize("signal_number", [signal.SIGTERM, signal.SIGINT, signal.SIGKILL])
def test_killed_export_leaves_no_permanent_partial_file(sqlite_url, tmp_path, signal_number):
    command = [sys.executable, "-m", "nogo", "export", "worm", "-o", tmp_path / "all.tsv.gz"]
    with subprocess.Popen(
        command,
        env=os.environ | {"NOGO_DATABASE_URL": sqlite_url},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a shell's & ignores it
    ) as process:
        wait_until(lambda: any(file.stat().st_size > 1e6 for file in tmp_path.glob(".*.partial")))
        save_chunks([b""], tmp_path / "other.tsv")
        assert list(tmp_path.glob(".*.partial"))  # a running export's file is not removed
        process.send_signal(signal_number)
    if signal_number == signal.SIGKILL:
        save_chunks([b""], tmp_path / "other.tsv")
    assert [file.name for file in tmp_path.iterdir()] == ["other.tsv"]

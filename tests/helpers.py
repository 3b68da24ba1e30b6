import io
import os
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path

import openpyxl
import pytest
import sqlalchemy as sa
from alembic import command, config
from click.testing import CliRunner

from nogo.cli import main
from nogo.store.database import Database

ROOT = Path(__file__).parents[1]
CASES_DIRECTORY = ROOT / "tests/cases"
INPUTS_DIRECTORY = ROOT / "tests/inputs"
MINI_ONTOLOGY = CASES_DIRECTORY / "mini.obo"
FULL_DATA_DIRECTORY = Path(os.environ.get("NOGO_TEST_DATA", ROOT.parent / "shared/data"))
RNA_BINDING = "GO:0003723"

needs_full_data = pytest.mark.skipif(
    not FULL_DATA_DIRECTORY.is_dir(), reason="NOGO_TEST_DATA is absent"
)
both_browsers = pytest.mark.parametrize("page", ["chromium", "firefox"], indirect=True)


def report_missing_program(program):
    """Skip the test because `program` is not installed, or fail it in CI."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")


def require_torch():
    if not find_spec("torch"):
        report_missing_program("PyTorch")


def run_nogo(*arguments, url=None, status=0, stdin=None):
    """Run the command in this process on the database `url`, and assert its exit `status`."""
    result = CliRunner().invoke(
        main, list(map(str, arguments)), stdin, {"NOGO_DATABASE_URL": url}, catch_exceptions=False
    )
    assert result.exit_code == status, result.output
    return result


def run_python(*arguments, url, check=True, **environment):
    """Run a new interpreter on the database `url`, with `environment` added to its variables."""
    environment = os.environ | {"NOGO_DATABASE_URL": url} | environment
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        env=environment,
        check=check,
        capture_output=True,
        text=True,
        timeout=600,
    )


def copy_to_postgresql(sqlite_url, postgresql_url, revision):
    """Create the tables of the migration `revision`, and copy every row into them."""
    source, target = Database(sqlite_url), Database(postgresql_url)
    with source.connect() as source_connection, target.connect() as target_connection:
        alembic_config = config.Config(attributes={"connection": target_connection})
        alembic_config.set_main_option("script_location", str(ROOT / "migrations"))
        command.upgrade(alembic_config, revision)
        metadata = sa.MetaData()
        metadata.reflect(source_connection)
        for name in metadata.tables.keys() - {"alembic_version"}:
            rows = source_connection.execute(metadata.tables[name].select()).mappings().all()
            target_connection.execute(metadata.tables[name].insert(), rows)
    source.close()
    target.close()


def wait_until(condition):
    """Poll `condition` every 0.1 s, and fail the test if it is still false after 600 calls."""
    for _ in range(600):
        if condition():
            return
        time.sleep(0.1)
    pytest.fail(f"Timed out after 60 s while waiting for {condition!r}.")


def click_download(page, name, role="link"):
    """Click the element with `role` and `name`, and return the download's path and file name."""
    with page.expect_download() as download:
        page.get_by_role(role, name=name, exact=True).click()
    return Path(download.value.path()), download.value.suggested_filename


def make_gaf_row(gene, term, *, db="DEMO", symbol=None, qualifier="", evidence="IDA", synonyms="",
            object_type="protein", taxon="taxon:9606", reference="PMID:1"):  # fmt: skip
    """Return a GAF line. An integer `term` is the number of a term in mini.obo."""
    term = f"GO:99000{term:02}" if isinstance(term, int) else term
    cells = [db, gene, symbol or gene, qualifier, term, reference, evidence, "", "P", "", synonyms]
    return "\t".join([*cells, object_type, taxon, "20200101", "DEMO", "", ""]) + "\n"


def write_gaf(path, rows):
    """Write `rows`, which are GAF lines or a dict from genes to their terms, and return `path`."""
    if isinstance(rows, dict):
        rows = [make_gaf_row(gene, term) for gene, terms in rows.items() for term in terms]
    path.write_text("!gaf-version: 2.2\n" + "".join(rows), "utf-8")
    return path


def make_workbook(*sheets):
    """Return .xlsx bytes with a sheet for each TSV text in `sheets`. Integers get numeric cells."""
    book, file = openpyxl.Workbook(write_only=True), io.BytesIO()
    for text in sheets:
        sheet = book.create_sheet()
        for line in text.splitlines():
            cells = line.split("\t")
            sheet.append([int(cell) if cell.isdecimal() else cell or None for cell in cells])
    book.save(file)
    return file.getvalue()


def get_genes_by_term(snapshot, matrix=None):
    """Return sorted gene ids by term id, from a terms x genes `matrix` (default: the positives)."""
    gene_ids = snapshot.genes["id"].to_list()
    rows = (snapshot.positives if matrix is None else matrix).tolil().rows
    return {
        term_id: sorted(gene_ids[index] for index in gene_indices)
        for term_id, gene_indices in zip(snapshot.term_ids, rows, strict=True)
        if gene_indices
    }

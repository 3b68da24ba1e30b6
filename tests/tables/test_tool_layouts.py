"""Files in the layouts of predictors and their tools. Each directory's case.json is the test."""

import io
import json
import re

import pandas as pd
import pytest

import nogo
from helpers import ROOT
from helpers import run_nogo as run_command

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
DIRECTORIES = sorted(path.parent for path in (ROOT / "tests/layouts").glob("*/case.json"))
# The other cases that allow a refusal are read.
REFUSED = {
    "domainpfp-no-protein": "no column of genes",
    "frame-id-row-numbers": "row numbers",
    "list-hgnc-numbers": "HGNC ids",
    "list-pdb-chains": "PDB chains",
    "orthologs-mgi-homology": "same row",
    "rescore-entry-names": "entry names",
    "score-beside-hard-call": "--score-column",
}


def run_case(case, url, *, is_refused):
    """Return the case's table, or the message of its refusal."""
    if "python" in case:
        try:
            table = eval(case["python"], {"nogo": nogo, "pandas": pd})
        except nogo.InputError as error:
            return str(error)
        return table.astype(object).fillna("")
    result = run_command(*case["command"], url=url, status=int(is_refused))
    if is_refused:
        return result.stderr
    if result.stdout.startswith("{"):
        return pd.DataFrame(json.loads(result.stdout)["predictions"])
    return pd.read_csv(io.StringIO(result.stdout), sep="\t", dtype=str, keep_default_na=False)


@pytest.mark.parametrize(
    "directory",
    [pytest.param(d, marks=[pytest.mark.slow] * ("orthologs" in d.name)) for d in DIRECTORIES],
    ids=lambda directory: directory.name,
)
def test_layout(directory, human_url, monkeypatch):
    case = json.loads((directory / "case.json").read_text())
    monkeypatch.chdir(directory)
    monkeypatch.setenv("NOGO_DATABASE_URL", human_url)
    result = run_case(case, human_url, is_refused=directory.name in REFUSED)
    if directory.name in REFUSED:
        assert case["refusal_allowed"] and re.search(REFUSED[directory.name], result)
        return
    expected = case["expected"]
    assert expected.keys() <= {"column", "members", "together"}
    for heading, values in expected.get("column", {}).items():
        assert result[heading].tolist() == values
    for heading, values in expected.get("members", {}).items():
        assert sorted(result[heading]) == sorted(values)
    for names in expected.get("together", []):
        assert result.set_index("input")["fold"][names].nunique() == 1 < result["fold"].nunique()

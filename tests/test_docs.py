"""The docs' examples run, and the docs name every command and setting."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from helpers import ROOT, require_torch
from nogo.cli import main
from nogo.version import __version__

PAGES = sorted((ROOT / "docs").glob("*.md"))


def read_code_blocks(page, language):
    return "\n".join(re.findall(rf"(?s)```{language}\n(.*?)```", page.read_text("utf-8")))


@pytest.fixture
def user_environment(sqlite_url, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NOGO_DATABASE_URL", sqlite_url)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [page for page in PAGES if read_code_blocks(page, "sh")], ids=lambda page: page.name
)
def test_examples_run(user_environment, page):
    assert subprocess.check_output(["bash", "-euo", "pipefail", "-c", read_code_blocks(page, "sh")])
    exec(read_code_blocks(page, "python"), {})


@pytest.mark.slow
def test_tutorial_model_outperforms_random_baseline(user_environment):
    require_torch()
    code = read_code_blocks(ROOT / "docs/tutorial.md", "python")
    assert float(subprocess.check_output([sys.executable, "-c", code]).split()[-1]) > 0.7


def test_example_method_returns_expected_scores(worm_snapshots):
    exec(read_code_blocks(ROOT / "docs/architecture.md", "python"), namespace := {})
    matrix, positives = worm_snapshots[0].matrix, worm_snapshots[0].positives[[5]]
    expected = matrix.astype(int) @ (positives @ matrix).toarray()[0]
    assert (namespace["SharedTerms"](matrix, {}).score(positives, None)[0] == expected).all()


def test_citation_version_matches_package_version():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text())["version"] == __version__


def test_every_command_and_setting_is_documented():
    text = "".join(page.read_text("utf-8") for page in [*PAGES, ROOT / "README.md"])
    settings = re.findall(r"NOGO_\w+", (ROOT / "app/nogo/settings.py").read_text())
    assert [name for name in settings if name not in text] == []
    assert [name for name in main.commands if not re.search(rf"(nogo |`){name}\b", text)] == []


@pytest.mark.parametrize("page", [*PAGES, ROOT / "README.md"], ids=lambda page: page.name)
def test_relative_link_targets_exist(page):
    targets = re.findall(r"\]\(([^)#:]+)[)#]", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []

"""Restricted environments: old libraries, service accounts, read-only installs and encodings."""

import os
import platform
import re
import subprocess
import sys

import httpx
import pytest
import yaml

import check_platform
from harness import local_servers
from harness.measuring import make_file_arguments
from helpers import ROOT, run_nogo, run_python

# Root bypasses file permissions unless it drops CAP_DAC_OVERRIDE.
UNPRIVILEGED = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
# Runs `nogo` with the SQLite version of RHEL 8, and prints every statement.
OLD_SQLITE_SCRIPT = """
import sqlite3
sqlite3.sqlite_version_info = sqlite3.dbapi2.sqlite_version_info = (3, 26, 0)
connect = sqlite3.connect
def connect_with_trace(*args, **kwargs):
    connection = connect(*args, **kwargs)
    connection.set_trace_callback(lambda statement: print(statement[:2000]))
    return connection
sqlite3.connect = connect_with_trace
from nogo.cli import main
main()
"""


def test_a_build_needs_no_recent_sqlite(tmp_path, small):
    build = ["build", "toy", *make_file_arguments(small[0]), "--methods", "snob"]
    statements = run_python(
        "-c", OLD_SQLITE_SCRIPT, *build, url=f"sqlite:///{tmp_path}/a.sqlite"
    ).stdout
    assert "INSERT INTO releases" in statements
    assert "RETURNING" not in statements


@pytest.mark.slow
def test_an_installed_wheel_runs_without_write_access(tmp_path, small):
    """It builds as a service account, and then serves a database from a read-only directory."""
    install_directory, home, data = (tmp_path / name for name in ("installed", "home", "data"))
    install = ["-m", "pip", "install", "--no-deps", "--no-build-isolation", "--no-index"]
    run_python(*install, "--target", install_directory, ROOT, url="")
    home.mkdir()
    subprocess.run(["chmod", "-R", "a-w", install_directory, home], check=True)
    environment = [
        "env",
        "-i",
        f"HOME={home}",
        f"PYTHONPATH={install_directory}",
        f"NOGO_DATA_DIR={data}",
    ]
    python = [*UNPRIVILEGED, *environment, sys.executable]
    try:
        module_path = subprocess.check_output([*python, "-c", "import nogo; print(nogo.__file__)"])
        assert module_path.decode().startswith(str(install_directory))
        build = ["build", "toy", *make_file_arguments(small[0]), "--methods", "snob"]
        subprocess.run([*python, "-m", "nogo", *build], check=True)
        assert list(install_directory.rglob("*.nbi")) == []
        subprocess.run(["chmod", "-R", "a-w", data], check=True)
        with (
            local_servers.run_site("", command=[*python, "-m", "nogo", "serve"]) as site,
            httpx.Client(base_url=site.url, timeout=120) as client,
        ):
            for path in ("/toy/GO:9000020", "/static/site.css", "/static/plotly.min.js"):
                assert client.get(path).status_code == 200
            assert client.post("/api/toy/negatives", content="gene1").json()["matched"] == 1
    finally:
        subprocess.run(["chmod", "-R", "u+w", tmp_path], check=True)


def test_postgresql_in_sql_ascii(postgres, small, tmp_path):
    url = postgres.create_database("ENCODING SQL_ASCII TEMPLATE template0")
    (annotations := tmp_path / "gènes.gaf").write_bytes(small[0].annotations.read_bytes())
    files = ["--ontology", small[0].ontology, "--annotations", annotations]
    run_nogo("build", "toy", *files, "--methods", "snob", url=url)
    assert "gènes.gaf" in run_nogo("releases", url=url).stdout
    assert run_nogo("negatives", "toy", "GO:9000020", "-n", 3, url=url).stdout.count("\n") == 4


@pytest.mark.parametrize(
    ("python", "system", "machine", "libc", "expected"),
    [
        ((3, 14), "Darwin", "arm64", ("", ""), ""),
        ((3, 11), "Linux", "x86_64", ("glibc", "2.28"), ""),
        ((3, 15), "Linux", "x86_64", ("glibc", "2.41"), "Choose another"),
        ((3, 9), "Linux", "x86_64", ("glibc", "2.34"), "Choose another"),
        ((3, 12), "Darwin", "x86_64", ("", ""), "Intel Mac"),
        ((3, 12), "Linux", "x86_64", ("glibc", "2.17"), "glibc 2.17"),
    ],
)
def test_a_platform_without_wheels_is_reported(
    monkeypatch, python, system, machine, libc, expected
):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "version_info", python)
        for name, value in (("system", system), ("machine", machine), ("libc_ver", libc)):
            patch.setattr(platform, name, lambda value=value: value)
        actual = check_platform.find_platform_error()
    assert expected in actual if expected else not actual


def test_compose_forwards_every_documented_setting():
    documented = re.findall(r"^\| `([A-Z_]+)`", (ROOT / "docs/deployment.md").read_text(), re.M)
    services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
    for name in ("build", "site"):  # the image sets NOGO_DATA_DIR
        assert set(documented) - services[name]["environment"].keys() == {"NOGO_DATA_DIR"}


def test_only_the_site_has_the_sites_health_check():
    services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
    assert services["build"]["healthcheck"] == {"disable": True}
    assert "healthcheck" not in services["site"]

"""Downloads, from a mirror on loopback."""

import gzip

import pytest

from harness.generate_organism import generate_organism
from harness.go_mirror import run_go_mirror
from helpers import (
    CASES_DIRECTORY,
    FULL_DATA_DIRECTORY,
    MINI_ONTOLOGY,
    make_gaf_row,
    needs_full_data,
    run_nogo,
    write_gaf,
)
from nogo import connect
from nogo.errors import DownloadError
from nogo.go import download
from nogo.go.archive import Archive
from nogo.go.obo import read_ontology
from nogo.go.organisms import CORE_ORGANISMS
from nogo.progress import Progress

CURRENT_RELEASE = "2026-08-05"
HUMAN_GAF = f"/{CURRENT_RELEASE}/annotations/gaf/HUMAN-uniprot.gaf.gz"
GENE_INFO = "/ncbi/GENE_INFO/Mammalia/Homo_sapiens.gene_info.gz"
QUIET = Progress(quiet=True)


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    with run_go_mirror() as mirror:
        monkeypatch.setenv("NOGO_GO_URL", mirror.url)
        monkeypatch.setenv("NOGO_NCBI_URL", f"{mirror.url}/ncbi")
        monkeypatch.setenv("NOGO_DATA_DIR", str(tmp_path / "data"))
        monkeypatch.setattr(download, "INITIAL_BACKOFF_SECONDS", 0.001)
        later, earlier = generate_organism(tmp_path, 120, 30, taxon=9606)
        mirror.add_file(f"/{CURRENT_RELEASE}/ontology/go-basic.obo", later.ontology)
        mirror.add_file(HUMAN_GAF, later.annotations)
        mirror.add_file("/current/annotations/goa_human.gaf.gz", earlier.annotations)  # frozen
        for release, name in (
            ("2010-10-01", "gene_ontology"),
            ("2012-10-02", "go"),
            ("2023-07-27", "go-basic"),
            ("2025-06-01", "go-basic"),
        ):
            mirror.add_file(f"/{release}/ontology/{name}.obo", earlier.ontology)
            mirror.add_file(f"/{release}/annotations/goa_human.gaf.gz", earlier.annotations)
        mirror.set_current_release(CURRENT_RELEASE, "10.5281/zenodo.1")
        yield mirror


def run_build(*arguments, **options):
    return run_nogo("build", *arguments, "--methods", "snob", **options)


def list_cached_files(tmp_path):
    return sorted(
        path.name for path in (tmp_path / "data/downloads").rglob("[!.]*") if path.is_file()
    )


def test_the_current_release_with_a_holdout_of_three_years(mirror):
    output = run_build("human").stdout
    assert f"human {CURRENT_RELEASE}" in output
    assert "holdout from 2023-07-27" in output
    assert "doi:10.5281/zenodo.1" in output
    assert [path for path in mirror.requests if "current" in path] == ["/current/metadata/date.txt"]
    mirror.requests.clear()
    assert "already built" in run_build("human").stdout
    assert mirror.requests == ["/current/metadata/date.txt"]
    assert "already built" in run_build("human", "--earlier", "2023-07-27").stdout
    assert "releases drop" in run_build("human", "--earlier", "2025-06-01", status=1).stderr


def test_403_is_not_treated_as_missing_release(mirror):
    path = "/2023-07-27/annotations/goa_human.gaf.gz"
    mirror.faults[path] = [403, 404]
    assert "--earlier" in run_build("human", status=1).stderr
    assert "holdout from 2012-10-02" in run_build("human").stdout


def test_legacy_releases_are_built(mirror):
    output = run_build("human", "--release", "2012-10", "--earlier", "2010-10-01").stdout
    assert "human 2012-10-02" in output
    assert "earlier ontology: gene_ontology.obo" in output
    assert (
        "nearest: 2012-10-02, 2023-07-27"
        in run_build("human", "--release", "2013-04", status=1).stderr
    )
    assert "must come before" in run_build("human", "--earlier", CURRENT_RELEASE, status=1).stderr
    assert "no holdout" in run_build("human", "--earlier", "none").stdout


def test_holdout_skips_faulty_releases(mirror):
    for release in ("2019-04-17", "2020-01-01", "2020-02-21", "2024-01-17", "2024-06-10"):
        mirror.add_file(f"/{release}/ontology/go-basic.obo", MINI_ONTOLOGY)
    archive = Archive(QUIET)
    assert archive.list_holdout_releases("human", "2023-02-01")[0] == "2020-01-01"
    assert archive.list_holdout_releases("yeast", "2023-04-01")[0] == "2019-04-17"
    assert archive.list_holdout_releases("human", "2022-05-01")[0] == "2012-10-02"
    assert archive.list_holdout_releases("human", "2027-07-01")[0] == "2024-01-17"
    assert archive.list_holdout_releases("arabidopsis", "2027-01-20")[0] == "2023-07-27"


def test_requested_faulty_release_gives_warning(mirror):
    for name in ("ontology/go-basic.obo", "annotations/goa_human.gaf.gz"):
        mirror.files[f"/2019-04-17/{name}"] = mirror.files[f"/2023-07-27/{name}"]
    result = run_build("human", "--earlier", "2019-04-17")
    assert "2019-04-17 is known to be faulty: it lacks over 50,000" in result.stderr
    assert "known to be faulty" in result.stdout


@pytest.mark.parametrize(
    ("name", "new", "old", "taxa"),
    [
        ("SCHPO", "SCHPO-mod", "pombase", (4896, 284812)),
        ("fly", "DROME-mod", "fb", (7227, 7227)),
        ("chick", "CHICK-uniprot", "goa_chicken", (9031, 208526)),
        ("XENLA", "XENLA-mod", "xenbase", (8355, 8355)),
    ],
)
def test_other_species_have_their_holdouts_and_their_strains(mirror, name, new, old, taxa):
    def replace_taxa(path):
        text = gzip.decompress(mirror.files[path]).decode()
        text = text.replace("taxon:9606", f"taxon:{taxa[0]}", 300)
        return text.replace("taxon:9606", f"taxon:{taxa[1]}")

    earlier_gaf = replace_taxa("/2023-07-27/annotations/goa_human.gaf.gz")
    earlier_gaf += make_gaf_row("other", "GO:9000020", taxon="taxon:8364") * (old == "xenbase")
    mirror.files[f"/{CURRENT_RELEASE}/annotations/gaf/{new}.gaf.gz"] = gzip.compress(
        replace_taxa(HUMAN_GAF).encode()
    )
    mirror.files[f"/2023-07-27/annotations/{old}.gaf.gz"] = gzip.compress(earlier_gaf.encode())
    output = run_build(name).stdout
    assert "120 genes" in output
    assert "holdout from 2023-07-27" in output
    assert ("other taxa" in output) == (old == "xenbase")


def test_unmatched_earlier_ids_disable_only_holdout(mirror, tmp_path):
    mirror.files[f"/{CURRENT_RELEASE}/annotations/gaf/RAT-mod.gaf.gz"] = mirror.files[HUMAN_GAF]
    old = write_gaf(tmp_path / "old.gaf", {"x": ["GO:9000020"], "y": ["GO:9000021"]})
    mirror.add_file("/2023-07-27/annotations/rgd.gaf.gz", old)
    assert "too few for a holdout" in run_build("rat", "--earlier", "2023-07-27", status=1).stderr
    assert "There will be no holdout. Only 0" in run_build("rat").stderr


def build_gene_info(first_id):
    rows = (f"9606\t{first_id + n}\tGENE{n}\n" for n in range(120))
    return gzip.compress("".join(["#tax_id\tGeneID\tSymbol\n", *rows]).encode())


def test_ncbis_names_are_fetched_and_may_change(mirror):
    mirror.files[GENE_INFO] = build_gene_info(1000)
    assert "names: Homo_sapiens.gene_info.gz" in run_build("human").stdout
    assert "GENE7\tMATCHED" in run_nogo("resolve", "human", "-", stdin="1007").stdout.upper()
    mirror.files[GENE_INFO] = build_gene_info(2000)
    assert "already built" in run_build("human").stdout


@pytest.mark.parametrize("fault", [404, 503, "cut", "html", "foreign", "unreachable"])
def test_gene_info_failure_does_not_abort_build(mirror, monkeypatch, fault):
    mirror.files[GENE_INFO] = build_gene_info(1000)
    if fault == "foreign":
        mirror.files[GENE_INFO] = gzip.compress(b"#tax_id\tGeneID\tSymbol\n1\t1\tA\n")
    elif fault == "unreachable":
        with run_go_mirror() as stopped_mirror:
            monkeypatch.setenv("NOGO_NCBI_URL", stopped_mirror.url)
    else:
        mirror.faults[GENE_INFO] = [fault] * 2
    result = run_build("human")
    assert "without NCBI's table" in result.stderr
    assert "NCBI's table of names could not be" in result.stdout
    assert "already built" in run_build("human").stdout


def test_other_species_and_rice_publish_without_curves(mirror, tmp_path):
    mirror.add_file(
        f"/{CURRENT_RELEASE}/annotations/gaf/DROME-uniprot.gaf.gz",
        generate_organism(tmp_path, 50, 30, taxon=7227)[0].annotations,
    )
    mirror.add_file(
        f"/{CURRENT_RELEASE}/annotations/gaf/ORYSJ-uniprot.gaf.gz",
        generate_organism(tmp_path, 50, 30, taxon=39947)[0].annotations,
    )
    result = run_build("DROME", "rice")
    assert result.stdout.count("no holdout") == 2
    assert "no earlier release of rice" in result.stderr
    assert run_nogo("negatives", "7227", "GO:9000020", "-n", 1).stdout.startswith("rank\t")


def test_one_failure_does_not_stop_the_others(mirror):
    result = run_build("mouse", "human", status=1)
    assert "MOUSE-mod.gaf.gz answered 404" in result.stderr
    assert f"human {CURRENT_RELEASE}" in result.stdout


def test_transient_errors_are_retried(mirror):
    mirror.faults[HUMAN_GAF] = [503, "cut", "html", 429]
    assert "120 genes" in run_build("human").stdout
    assert mirror.requests.count(HUMAN_GAF) == 5


@pytest.mark.parametrize("fault", [500, "cut", "html", "damaged"])
def test_cache_keeps_no_partial_or_error_response(mirror, tmp_path, fault):
    complete_file = mirror.files[HUMAN_GAF]
    if fault == "damaged":
        mirror.files[HUMAN_GAF] = complete_file[:-100]
    mirror.faults[HUMAN_GAF] = [fault] * download.MAX_ATTEMPTS
    assert "HUMAN-uniprot.gaf.gz" in run_build("human", status=1).stderr
    assert list_cached_files(tmp_path) == []
    mirror.files[HUMAN_GAF] = complete_file
    assert "120 genes" in run_build("human").stdout


def test_redirect_keeps_user_agent_and_403_is_not_retried(mirror, tmp_path):
    mirror.add_file("/current/go-basic.obo", MINI_ONTOLOGY)
    mirror.redirects["/purl/go-basic.obo"] = "/current/go-basic.obo"
    directory = tmp_path / "data/downloads"
    fetched = download.fetch_file(
        f"{mirror.url}/purl/go-basic.obo", directory / "a.obo", read_ontology, QUIET
    )
    assert fetched.read_bytes() == MINI_ONTOLOGY.read_bytes()
    with pytest.raises(DownloadError, match=r"absent\.obo answered 403: the file may not exist"):
        download.fetch_file(
            f"{mirror.url}/current/absent.obo", directory / "b.obo", read_ontology, QUIET
        )
    assert mirror.requests.count("/current/absent.obo") == 1
    assert list_cached_files(tmp_path) == ["a.obo"]


@pytest.mark.parametrize("name", ["date.txt", "release-date.json", "release-date-quoted.json"])
def test_current_release_is_parsed_from_each_format(mirror, name):
    del (
        mirror.files["/current/metadata/date.txt"],
        mirror.files["/current/metadata/release-date.json"],
    )
    mirror.add_file(
        f"/current/metadata/{name.replace('-quoted', '')}",
        CASES_DIRECTORY / "extra-release-date" / name,
    )
    assert Archive(QUIET).current_release == "2026-08-05"


@needs_full_data
def test_all_six_organisms_into_postgresql(mirror, postgres, tmp_path):
    for release, year in ((CURRENT_RELEASE, "2019"), ("2023-07-27", "2014")):
        mirror.add_file(
            f"/{release}/ontology/go-basic.obo", FULL_DATA_DIRECTORY / year / "go.obo.gz"
        )
        for name, organism in CORE_ORGANISMS.items():
            if name != "rice":
                stem = f"gaf/{organism.file}" if release == CURRENT_RELEASE else organism.old_file
                mirror.add_file(
                    f"/{release}/annotations/{stem}.gaf.gz",
                    FULL_DATA_DIRECTORY / year / f"{name}.gaf.gz",
                )
    terms = read_ontology(FULL_DATA_DIRECTORY / "2019/go.obo.gz").ids[100:2000]
    rice = generate_organism(tmp_path, 58_747, len(terms), taxon=39947, term_ids=terms)[0]
    mirror.add_file(f"/{CURRENT_RELEASE}/annotations/gaf/ORYSJ-uniprot.gaf.gz", rice.annotations)
    url = postgres.create_database()
    assert run_build("--all", "--min-positives", 500, url=url).stdout.count("holdout from") == 5
    with connect(url) as db:
        assert db.releases()["genes"].tolist() == [22_391, 19_636, 20_433, 58_747, 13_885, 6127]
        assert all(len(db.negatives(name, "GO:0005488")) == 500 for name in CORE_ORGANISMS)

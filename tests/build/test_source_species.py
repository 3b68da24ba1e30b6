"""The ensemble's source species: never a later release, and never the target species itself."""

import gzip
import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from harness.go_mirror import run_go_mirror
from helpers import MINI_ONTOLOGY, RNA_BINDING, make_gaf_row, run_nogo
from nogo import InputError, connect, from_files
from nogo.build.bundled_files import get_bundled_files
from nogo.build.config import BuildConfig, ReleaseFiles
from nogo.build.source_species import attach_source_species
from nogo.go.snapshot import read_snapshot
from nogo.methods import fit_method
from nogo.methods.ensemble.links import trusted_links
from nogo.validation.false_negatives import compute_error_ranks
from nogo.validation.holdout import compare_releases
from nogo.validation.measures import compute_relative_area

WORM_FILES = get_bundled_files("worm", 2014)


def list_source_files(snapshot, later=None, **options):
    return [
        file.file
        for file in attach_source_species(snapshot, WORM_FILES, BuildConfig(**options), later)[1]
    ]


def write_species_gaf(path, taxon, date, prefix, terms):
    rows = [
        make_gaf_row(f"{prefix}{n}", term, taxon=f"taxon:{taxon}", symbol=f"{prefix}{n}".upper())
        for n, term in enumerate(terms)
    ]
    path.write_text(f"!gaf-version: 2.2\n{f'!generated: {date}' * bool(date)}\n{''.join(rows)}")
    return path


def test_each_worm_release_uses_sources_of_its_own_date(db):
    inputs = db.describe("worm")["inputs"]
    assert sorted(
        (file["role"], file["file"]) for file in inputs if "borrowed" in file["role"]
    ) == [
        ("borrowed annotations", "human-2019.gaf.xz"),
        ("borrowed annotations", "mouse-2019.gaf.xz"),
        ("earlier borrowed annotations", "human-2014.gaf.xz"),
        ("earlier borrowed annotations", "mouse-2014.gaf.xz"),
    ]


def test_sources_after_the_cutoff_date_are_skipped(worm_snapshots):
    earlier, later = worm_snapshots
    assert list_source_files(replace(earlier, date="2014-09-28")) == []
    assert list_source_files(replace(later, date="2019-01-13"), borrow_from=("mouse",)) == [
        "mouse-2014.gaf.xz"
    ]
    result = attach_source_species(
        replace(later, date=None), WORM_FILES, BuildConfig(), release_name="2015-06-01-mine"
    )
    assert [file.date for file in result[1]] == ["2014-09-29", "2014-09-29"]
    # An undated table that is read with the later ontology might be of any age.
    assert list_source_files(replace(later, date=None), later) == []
    with pytest.raises(InputError, match="is dated 2014-09-29, which is later"):
        list_source_files(replace(earlier, date="2013-01-01"), borrow_from=("human",))


@pytest.mark.parametrize(
    ("earlier_date", "later_date", "release_name", "expected_count"),
    [
        ("2019-01-01", "2019-01-02", "", 1),
        ("2019-01-01", "2019-01-01", "", 0),
        ("2019-02-01", "2019-02-01", "", 0),  # both were filtered from one file, header included
        ("2019-02-01", "2022-01-01", "2019-01-01-mine", 0),
        (None, "2019-06-02", "", 1),
        (None, "2019-01-01", "2019-01-01", 0),
        (None, "2018-01-01", "", 0),
        ("2022-06-01", None, "", 0),
    ],
)
def test_holdout_sources_predate_the_later_release(
    tmp_path, earlier_date, later_date, release_name, expected_count
):
    target = write_species_gaf(tmp_path / "own.gaf", 1, None, "a", [2, 11])
    source = write_species_gaf(tmp_path / "source.gaf", 2, "2019-01-01", "b", [2, 11])
    snapshot = read_snapshot(MINI_ONTOLOGY, target)
    options = BuildConfig(borrow_from=(str(source),))
    earlier, later = (
        replace(snapshot, date=date, ontology=replace(snapshot.ontology, version=version))
        for date, version in ((earlier_date, "2019-06-01"), (later_date, "2022-01-01"))
    )
    earlier, _ = attach_source_species(
        earlier, ReleaseFiles(MINI_ONTOLOGY, target), options, later, release_name
    )
    assert len(earlier.source_species) == expected_count


@pytest.mark.slow
def test_from_files_records_its_default_sources(tmp_path):
    worm = from_files(WORM_FILES.ontology, WORM_FILES.annotations)
    path = worm.export(tmp_path / "a.parquet", "snob", terms=RNA_BINDING, n=5)
    exported = json.loads(pl.read_parquet_metadata(path)["nogo"])
    for provenance in (exported, worm.describe()):
        assert [(file["role"], file["file"]) for file in provenance["inputs"][2:]] == [
            ("borrowed annotations", "human-2014.gaf.xz"),
            ("borrowed annotations", "mouse-2014.gaf.xz"),
        ]


@pytest.fixture(scope="module")
def human():
    files = get_bundled_files("human", 2014)
    return read_snapshot(files.ontology, files.annotations)


@pytest.mark.slow
@pytest.mark.parametrize("obfuscation", ["none", "another taxon", "symbols only", "Ensembl ids"])
def test_target_species_is_never_a_source(human, obfuscation):
    if obfuscation == "another taxon":
        human = replace(human, taxa=(1,))
    elif obfuscation == "symbols only":
        genes = human.genes.with_columns(id="symbol", ids=pl.concat_list("symbol"))
        human = replace(human, taxa=(), genes=genes)
    elif obfuscation == "Ensembl ids":
        ensembl = pl.format("ENSG{}", pl.int_range(pl.len()).cast(pl.String).str.zfill(11))
        genes = human.genes.with_columns(id=ensembl, symbol=ensembl, ids=pl.concat_list(ensembl))
        human = replace(human, taxa=(), genes=genes)
    assert list_source_files(human) == []
    with pytest.raises(InputError, match="same species"):
        list_source_files(human, borrow_from=("human",))


def test_arabidopsis_loci_are_detected_as_arabidopsis():
    files = get_bundled_files("arabidopsis", 2014)
    plant = read_snapshot(files.ontology, files.annotations)
    locus = pl.col("locus").fill_null("none")
    genes = plant.genes.with_columns(id=locus, symbol=locus, ids=pl.concat_list(locus))
    assert list_source_files(replace(plant, taxa=(), genes=genes)) == []
    unrelated_ids = pl.format("Sb{}", pl.int_range(pl.len()))
    genes = plant.genes.with_columns(
        id=unrelated_ids,
        symbol=unrelated_ids,
        ids=pl.concat_list(unrelated_ids),
        locus=unrelated_ids,
    )
    assert list_source_files(replace(plant, taxa=(), genes=genes)) == ["arabidopsis-2014.gaf.xz"]


@pytest.mark.slow
def test_ensemble_beats_snob_on_worm_and_improves_with_sources(worm_snapshots):
    without_sources, later = worm_snapshots
    with_sources, _ = attach_source_species(without_sources, WORM_FILES, BuildConfig(), later)
    holdout = compare_releases(without_sources, later)

    def compute_area(method, snapshot):
        errors = compute_error_ranks(
            fit_method(method, snapshot), holdout, holdout.headline_columns
        )
        return np.array(
            [
                compute_relative_area(errors, bias_controlled=flag).compute_value(
                    holdout.headline_columns
                )
                for flag in (False, True)
            ]
        )

    baseline_area = compute_area("ensemble", without_sources)
    assert (compute_area("snob", without_sources) / baseline_area > [1.7, 1.15]).all()
    assert baseline_area[1] > 1.2 * compute_area("ensemble", with_sources)[1]
    human = with_sources.source_species[0].snapshot
    links = trusted_links(with_sources, with_sources.source_species[0])
    symbols = without_sources.genes["symbol"].to_list()
    for gene, ortholog in {"cdk-1": "CDK1", "rpl-3": "RPL3", "pcn-1": "PCNA"}.items():
        top_links = np.argsort(-links[[symbols.index(gene)]].toarray()[0])[:2]
        assert ortholog in human.genes["symbol"][top_links]


def test_source_files_and_orthologs_are_used_recorded_and_not_reread(tmp_path, url):
    """Genes 10 to 19 have the term in the source alone, and only the ortholog table links them."""
    target = write_species_gaf(tmp_path / "own.gaf", 1, "2020-01-01", "a", [2] * 10 + [11] * 50)
    earlier_target = write_species_gaf(
        tmp_path / "old.gaf", 1, "2018-01-01", "a", [2] * 9 + [11] * 51
    )
    source = write_species_gaf(tmp_path / "lender.gaf", 2, "2019-01-01", "b", [2] * 20 + [11] * 40)
    (table := tmp_path / "pairs.csv").write_text("".join(f"a{n},b{n}\n" for n in range(60)))
    build_arguments = [
        "build",
        "own",
        "--ontology",
        MINI_ONTOLOGY,
        "--annotations",
        target,
        "--methods",
        "ensemble",
    ]
    build_arguments += [
        "--earlier-ontology",
        MINI_ONTOLOGY,
        "--earlier-annotations",
        earlier_target,
    ]
    assert (
        "add --borrow-from"
        in run_nogo(*build_arguments, "--orthologs", table, url=url, status=1).stderr
    )
    assert (
        "no annotations of fly"
        in run_nogo(*build_arguments, "--borrow-from", "fly", url=url, status=1).stderr
    )
    build_arguments += ["--borrow-from", source, "--orthologs", table, "--min-positives", 99]
    output = run_nogo(*build_arguments, url=url).stdout
    assert "borrowed annotations: lender.gaf, 2019-01-01" in output
    assert "orthologs: pairs.csv, undated, 60 pairs" in output
    assert "earlier borrowed" not in output
    assert "already built" in run_nogo(*build_arguments, url=url).stdout
    in_memory = from_files(MINI_ONTOLOGY, target, borrow_from=source, orthologs=table).likely(
        "GO:9900002", n=10
    )
    source.unlink()
    with connect(url) as db:
        assert db.likely("own", "GO:9900002", n=10).equals(in_memory)
        assert str(tmp_path) not in str(db.describe("own"))
    assert set(in_memory["symbol"]) == {f"A{n}" for n in range(10, 20)}


def test_undated_file_is_never_a_holdout_source(tmp_path):
    target = write_species_gaf(tmp_path / "own.gaf", 1, "2020-01-01", "a", [2, 11])
    source = write_species_gaf(tmp_path / "lender.gaf", 2, None, "b", [2, 11])
    snapshot = read_snapshot(MINI_ONTOLOGY, target)
    options = BuildConfig(borrow_from=(str(source),))
    assert (
        len(
            attach_source_species(snapshot, ReleaseFiles(MINI_ONTOLOGY, target), options)[
                0
            ].source_species
        )
        == 1
    )
    assert (
        attach_source_species(snapshot, ReleaseFiles(MINI_ONTOLOGY, target), options, snapshot)[
            0
        ].source_species
        == ()
    )


@pytest.mark.slow
def test_archive_build_downloads_sources_from_the_same_release(monkeypatch, tmp_path):
    with run_go_mirror() as mirror:
        monkeypatch.setenv("NOGO_GO_URL", mirror.url)
        monkeypatch.setenv("NOGO_DATA_DIR", str(tmp_path))
        mirror.add_file("/2015-01-01/ontology/go-basic.obo", WORM_FILES.ontology)
        mirror.add_file("/2015-01-01/annotations/wb.gaf.gz", WORM_FILES.annotations)
        rows = [make_gaf_row(f"h{n}", "GO:0003723") for n in range(9)]
        mirror.files["/2015-01-01/annotations/goa_human.gaf.gz"] = gzip.compress(
            "".join(rows).encode()
        )
        options = ["--earlier", "none", "--methods", "ensemble", "--min-positives", 10**6]
        result = run_nogo("build", "worm", "--release", "2015-01-01", *options)
    assert "borrowed annotations: goa_human.gaf.gz" in result.stdout
    assert "Nothing can be borrowed from mouse" in result.stderr

"""Multi-species builds and queries: each gene is ranked within its own species."""

import numpy as np
import polars as pl
import pytest

from helpers import MINI_ONTOLOGY, RNA_BINDING, run_nogo
from nogo import InputError, NotFoundError, connect, from_files
from nogo.build.bundled_files import get_bundled_files
from nogo.go.annotations import read_annotations

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
CHLOROPLAST, ONTOLOGY = "GO:0009507", get_bundled_files("worm", 2019).ontology


@pytest.fixture(scope="module")
def cafa_files(tmp_path_factory):
    """Real annotations in CAFA's two files, with three proteins of a third species."""
    directory, frames = tmp_path_factory.mktemp("cafa"), []
    for name, taxon in (("worm", 6239), ("arabidopsis", 3702)):
        rows = read_annotations(get_bundled_files(name, 2019).annotations, "any").rows
        rows = rows.filter(~pl.col("negated"), pl.col("evidence").is_in(["IDA", "IMP"]))
        entry = pl.col("id").str.extract(r":([^-:]+)")
        frames.append(rows.select(EntryID=entry, term="term", taxonomyID=taxon).unique())
    rare_species = {"EntryID": ["P00001", "P00002", "P00003"], "taxonomyID": 9598}
    frames.append(pl.DataFrame(rare_species | {"term": [RNA_BINDING, "GO:0005634", "GO:0005739"]}))
    rows = pl.concat(frames, how="diagonal_relaxed").sort("EntryID", "term")
    rows.write_csv(directory / "both.tsv", separator="\t")
    rows.drop("taxonomyID").write_csv(directory / "terms.tsv", separator="\t")
    taxonomy = rows.drop("term").unique(maintain_order=True)
    taxonomy.write_csv(directory / "taxonomy.tsv", separator="\t", include_header=False)
    return directory, taxonomy


def test_labels_for_two_organisms_use_each_genes_own_release(db, client, sqlite_url):
    genes, terms = ["gene3", "ced-9", "nobody", "gene9", "gld-1"], [RNA_BINDING, "GO:9000020"]
    combined = db.labels(["worm", "toy"], genes, terms)
    assert combined.genes["organism"].fillna("").tolist() == ["toy", "worm", "", "toy", "worm"]
    separate = [db.labels(name, genes, terms) for name in ("worm", "toy")]
    assert (combined.target == separate[0].target + separate[1].target).all()
    assert combined.weight.tolist() == [[0, 1], [1, 0], [0, 0], [0, 1], [1, 0]]
    response = client.post("/api/worm,toy/labels", json={"genes": genes, "terms": terms}).json()
    assert (np.array(response["target"], np.float32) == combined.target).all()
    pairs = "gld-1 GO:0003723\ngene3 GO:0003723\n"
    verdicts = run_nogo("check", "worm,toy", "-", stdin=pairs, url=sqlite_url).stdout
    assert "annotated positive" in verdicts and "unknown term" in verdicts
    assert client.get(f"/api/worm,toy/{RNA_BINDING}/snob").status_code == 422
    with pytest.raises(NotFoundError, match="mouse"):
        db.labels(["worm", "mouse"])


@pytest.mark.slow
def test_cafa_files_are_ranked_within_each_species(cafa_files, tmp_path):
    (directory, taxonomy), url = cafa_files, f"sqlite:///{tmp_path}/a.sqlite"
    build_arguments = [
        "build",
        "cafa",
        "--ontology",
        ONTOLOGY,
        "--annotations",
        directory / "terms.tsv",
    ]
    build_arguments += [
        "--taxonomy",
        directory / "taxonomy.tsv",
        "--methods",
        "snob",
        "--min-positives",
        500,
    ]
    run_nogo(*build_arguments, url=url)
    assert run_nogo(*build_arguments, url=url).stdout.count("already built") == 3
    label_arguments = taxonomy["EntryID"].to_list(), [CHLOROPLAST, RNA_BINDING], "snob"
    with connect(url) as db:
        assert set(db.releases()["organism"]) == {"cafa-3702", "cafa-6239", "cafa-others"}
        labels = db.labels("cafa", *label_arguments)
        with pytest.raises(InputError, match="cafa-3702"):
            db.negatives("cafa", CHLOROPLAST)
    is_plant = (taxonomy["taxonomyID"] == 3702).to_numpy()
    assert (labels.label[:, 0] == -1).sum() > 1000
    assert not labels.weight[~is_plant, 0].any() and labels.weight[:, 1].mean() > 0.98

    by_column = from_files(ONTOLOGY, directory / "both.tsv")
    assert (by_column.labels(*label_arguments).target == labels.target).all()
    plants = from_files(
        ONTOLOGY, directory / "terms.tsv", taxonomy=directory / "taxonomy.tsv", taxon=3702
    )
    negatives = by_column.species["3702"].negatives(CHLOROPLAST, "snob")
    assert negatives.equals(plants.negatives(CHLOROPLAST, "snob"))
    with pytest.warns(UserWarning, match="ranked as one"):
        from_files(ONTOLOGY, directory / "both.tsv", taxon="any")


@pytest.mark.parametrize(
    ("taxonomy", "message"),
    [
        ("a\t1\nb\t2\na\t2\n", "gives a more than one"),
        ("a\t1\nb\t2\nc\tmouse\n", "Line 3"),
        ("x\t1\ny\t2\n", "no taxon for most"),
        ("a\nb\n", "heading `taxon`"),
    ],
)
def test_invalid_taxonomy_is_rejected(tmp_path, taxonomy, message):
    (terms := tmp_path / "a.tsv").write_text("a\tGO:9900002\nb\tGO:9900005\nc\tGO:9900005\n")
    (path := tmp_path / "b.tsv").write_text(taxonomy)
    with pytest.raises(InputError, match=message):
        from_files(MINI_ONTOLOGY, terms, taxonomy=path)

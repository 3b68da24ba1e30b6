"""One connection or dataset, used from forks, spawned processes and threads."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest

from helpers import run_python
from nogo import connect, from_files

# Compares the workers' results with the parent's, for objects inherited by fork and pickled ones.
POOL_PROGRAM = """
import multiprocessing, sys, nogo

def get_negative_ids(source, term):
    return source.negatives(term, "snob", 50)["id"].tolist()

def get_custom_ids(source):
    return source.negatives_for(["gene1", "gene2"], "ensemble", 50)["id"].tolist()

def get_inherited_ids(term):
    return get_negative_ids(toy, term), db.negatives("toy", term, "snob", 50)["id"].tolist()

def get_inherited_custom_ids(_):
    return tuple(map(get_custom_ids, (toy, files, nogo.from_files(*sys.argv[2:]))))

if __name__ == "__main__":
    db = nogo.connect()
    toy, files = db.dataset("toy"), nogo.from_files(*sys.argv[2:])
    terms = toy.terms()["id"].tolist() * 3
    toy.terms("theme"), toy.genes("gene1"), files.terms("theme")
    expected = [get_negative_ids(toy, term) for term in terms]
    with multiprocessing.get_context(sys.argv[1]).Pool(2) as pool:
        if sys.argv[1] == "fork":
            assert pool.map(get_inherited_ids, terms, 1) == [(ids, ids) for ids in expected]
            results = pool.map_async(get_inherited_custom_ids, [0]).get(120)
            assert results == [(get_custom_ids(toy),) * 3]
        assert pool.starmap(get_negative_ids, [(toy, term) for term in terms], 1) == expected
        assert pool.map_async(get_custom_ids, [toy, files]).get(120) == [get_custom_ids(toy)] * 2
    assert get_negative_ids(toy, terms[0]) == expected[0]
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("start_method", "filled_url"),
    [("fork", "sqlite"), ("fork", "postgresql"), ("spawn", "postgresql")],
    indirect=["filled_url"],
)
def test_process_pool_returns_the_same_results_as_the_parent(
    filled_url, small, tmp_path, start_method
):
    (tmp_path / "pool.py").write_text(POOL_PROGRAM)
    files = small[0].ontology, small[0].annotations
    result = run_python(tmp_path / "pool.py", start_method, *files, url=filled_url, check=False)
    assert result.returncode == 0, result.stderr


def test_threads_share_one_connection(db, filled_url):
    terms = db.terms("toy")["id"].tolist()

    def get_negative_ids(connection, term):
        custom_negatives = connection.negatives_for(
            "toy", connection.positives("toy", term), "snob", 20
        )
        return custom_negatives["id"].tolist(), connection.negatives("toy", term, "netl", 20)[
            "id"
        ].tolist()

    with connect(filled_url) as new_connection, ThreadPoolExecutor(16) as pool:
        assert list(pool.map(lambda term: get_negative_ids(new_connection, term), terms)) == [
            get_negative_ids(db, term) for term in terms
        ]


def test_pickled_connection_is_independent_of_the_working_directory(sqlite_url, small, monkeypatch):
    directory, _, name = sqlite_url.removeprefix("sqlite:///").rpartition("/")
    monkeypatch.chdir(directory)
    pickled = pickle.dumps(connect(f"sqlite:///{name}"))
    monkeypatch.chdir("/")
    expected = from_files(small[0].ontology, small[0].annotations).negatives("GO:9000020", "snob")
    assert pickle.loads(pickled).negatives("toy", "GO:9000020", "snob").equals(expected)

import gc
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from harness.measuring import make_file_arguments
from helpers import RNA_BINDING, run_nogo
from nogo.output.lists import serialize_json
from nogo.queries.lists.custom import CustomNegativesQuery
from nogo.queries.lists.negatives import NegativesQuery
from nogo.queries.records.term_search import TermSearchQuery
from nogo.release.cache import Cache
from nogo.release.catalog import Catalog
from nogo.store.database import Database


def test_least_recently_used_values_are_evicted_at_the_size_limit():
    cache, loads = Cache(3500), []

    def get_array(name, size=1000):
        return cache.get_or_load(None, name, lambda: loads.append(name) or np.zeros(size, np.uint8))

    for name in "abcadab":
        get_array(name)
    assert len(get_array("huge", 5000)) == 5000  # returned, but not cached
    get_array("a")
    assert loads == [*"abcdb", "huge"]
    assert 3000 < cache.size_bytes <= 3500


def test_concurrent_misses_load_once():
    cache, loads = Cache(1000), []

    def load_slowly():
        loads.append(time.sleep(0.1))
        return "value"

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(lambda _: cache.get_or_load(None, "key", load_slowly), range(8))) == {
            "value"
        }
    assert len(loads) == 1


def run_queries(catalog):
    release = catalog.find_release("worm")
    TermSearchQuery("bind").execute(release)
    return [
        serialize_json(CustomNegativesQuery(["unc-22"], method).execute(release))
        for method in release.methods
    ]


@pytest.mark.slow
def test_measured_size_matches_tracemalloc_and_eviction_changes_no_result(sqlite_url, monkeypatch):
    monkeypatch.setenv("NOGO_CACHE_MB", "50")
    small_catalog = Catalog(Database(sqlite_url))
    expected = run_queries(small_catalog)  # which also loads the libraries
    monkeypatch.delenv("NOGO_CACHE_MB")
    catalog = Catalog(Database(sqlite_url))
    tracemalloc.start()
    assert run_queries(catalog) == expected
    gc.collect()
    traced_bytes = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert small_catalog.cache.size_bytes <= 50e6 < catalog.cache.size_bytes
    assert 0.95 * traced_bytes < catalog.cache.size_bytes < 1.4 * traced_bytes


def test_dropped_release_is_evicted(url, small):
    run_nogo("build", "toy", *make_file_arguments(small[0]), "--methods", "snob", url=url)
    catalog = Catalog(Database(url))
    NegativesQuery("GO:9000020").execute(catalog.find_release("toy"))
    assert catalog.cache.size_bytes
    run_nogo("releases", "drop", "toy", "2026-01-01", url=url)
    assert (catalog.list_releases(), catalog.cache.size_bytes) == ([], 0)
    catalog.database.close()


@pytest.mark.parametrize("value", ["lots", "0", "1.5"])
def test_invalid_cache_size_gives_an_error_message(sqlite_url, monkeypatch, value):
    monkeypatch.setenv("NOGO_CACHE_MB", value)
    for command in (["serve"], ["negatives", "worm", RNA_BINDING]):
        assert "NOGO_CACHE_MB must be" in run_nogo(*command, url=sqlite_url, status=1).stderr

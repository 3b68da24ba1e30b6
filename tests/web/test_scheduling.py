"""`Query.estimate_cost` and `limits.MAX_QUICK_COST` select the queue of a GET request."""

from unittest.mock import AsyncMock

import pytest
from fastapi.testclient import TestClient

from helpers import RNA_BINDING
from nogo.methods import sorting
from nogo.queries.lists.negatives import NegativesQuery
from nogo.queries.records.term_search import TermSearchQuery
from nogo.web import limits
from nogo.web.app import create_app


@pytest.mark.parametrize(
    ("term", "params", "is_heavy"),
    [
        pytest.param(RNA_BINDING, {"n": 500}, False, id="stored top 500"),
        pytest.param(RNA_BINDING, {"genes": ["unc-22"]}, False, id="short gene list"),
        pytest.param("GO:0000002", {"n": 500}, True, id="unstored term"),
        pytest.param(RNA_BINDING, {"n": "all"}, True, id="full ranking"),
        pytest.param(RNA_BINDING, {"genes": ["unc-22"] * 300}, True, id="long gene list"),
    ],
)
def test_estimated_cost_selects_the_queue(sqlite_url, term, params, is_heavy):
    app = create_app(sqlite_url)  # with an empty cache, since a cached ranking is cheap too
    heavy_queue = app.state.scheduler.heavy
    heavy_queue.run = AsyncMock(wraps=heavy_queue.run)
    cost = NegativesQuery(term, "snob", **params).estimate_cost(
        app.state.catalog.find_release("worm")
    )
    assert (cost > limits.MAX_QUICK_COST) == is_heavy
    assert TestClient(app).get(f"/api/worm/{term}/snob", params=params).status_code == 200
    assert heavy_queue.run.await_count == int(is_heavy)


def test_a_cached_ranking_is_not_recomputed_for_a_verdict(sqlite_url, monkeypatch):
    client, url = TestClient(create_app(sqlite_url)), "/api/worm/genes/unc-22?term=GO:0000002"
    expected = client.get(url).json()
    monkeypatch.delattr(sorting, "rank_block")
    assert client.get(url).json() == expected
    assert expected["standing"]["status"] == "candidate"


@pytest.mark.parametrize("text", ["zqx " * 7, "zqx\u0130" * 7])
def test_a_search_for_many_words_is_heavy(db, text):
    release = db.dataset("worm")._releases[0]
    assert TermSearchQuery(text, limit=50).estimate_cost(release) > limits.MAX_QUICK_COST

import pytest

from nogo import connect


@pytest.fixture(scope="module")
def worm(sqlite_url):
    with connect(sqlite_url) as db:
        yield db.dataset("worm")

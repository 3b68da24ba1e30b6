"""R writes 100000 as 1e+05, and passes every number to Python as a float."""

import click
import pytest

from nogo import settings
from nogo.cli import main
from nogo.errors import InputError
from nogo.go.organisms import parse_taxa
from nogo.queries.lists.negatives import NegativesQuery
from nogo.queries.records.term_search import TermSearchQuery


@pytest.mark.parametrize("value", ["1e+05", "1E5", "0.1e6", "100000.0", 1e5])
def test_integer_is_accepted_in_any_notation(value, monkeypatch):
    assert NegativesQuery("GO:0003723", n=value).n == TermSearchQuery(limit=value).limit == 100_000
    assert parse_taxa([value]) == (100_000,)
    monkeypatch.setenv("NOGO_CACHE_MB", str(value))
    assert settings.get_cache_bytes() == 10**11


@pytest.mark.parametrize("value", ["1.25e1", "1e-05", "0e+00", "1e999999999", "1.000", 2.5])
def test_non_integer_or_out_of_range_number_is_rejected(value):
    with pytest.raises(InputError, match="`n` must be a whole number"):
        NegativesQuery("GO:0003723", n=value)


def test_every_integer_cli_option_accepts_an_exponent():
    commands = [*main.commands.values(), *main.commands["evaluate"].commands.values()]
    params = [param for command in commands for param in command.params]
    types = [param.type for param in params if isinstance(param.type, click.types.IntParamType)]
    assert {integer_type("1e+02") for integer_type in types} == {100}

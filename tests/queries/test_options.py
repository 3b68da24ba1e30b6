"""Every query has the same options in the command, the API and Python, and a typed result."""

import doctest
import inspect
import pkgutil
from importlib import import_module

import click
import pytest
from pydantic import TypeAdapter

from helpers import RNA_BINDING, run_nogo
from nogo import Connection, Dataset, InputError, connect, queries
from nogo.cli import main
from nogo.cli.queries import CLASS_NAMES
from nogo.queries.base import Query
from nogo.web.api.samples import CLASSES_BY_PATH, build_example_values, select_example_params
from nogo.web.app import create_app

MODULES = [
    import_module(module.name)
    for module in pkgutil.walk_packages(queries.__path__, "nogo.queries.")
]
QUERY_CLASSES = [
    value
    for module in MODULES
    for value in vars(module).values()
    if inspect.isclass(value)
    and issubclass(value, Query)
    and value.__module__ == module.__name__
    and not inspect.isabstract(value)
]
# Parameters that are specific to an interface, most of them for output.
INTERFACE_OPTIONS = {
    "self", "organism", "format", "ids", "details", "layout", "consistent", "output", "path",
}  # fmt: skip
QUERY_METHOD_NAMES = [
    name for name, method in vars(Dataset).items() if hasattr(method, "query_class")
]


@pytest.mark.parametrize("query_class", QUERY_CLASSES, ids=lambda value: value.__name__)
def test_every_interface_has_every_option(query_class):
    summary = inspect.getdoc(query_class).splitlines()[0]
    option_sets = {"command": [], "API": [], "Python": []}
    for command in map(main.commands.get, CLASS_NAMES):
        command.get_help(click.Context(main))  # which creates its parameters
        if command.help.startswith(summary):
            option_sets["command"].append({parameter.name for parameter in command.params})
    for operations in create_app("sqlite:///unused").openapi()["paths"].values():
        for operation in operations.values():
            if operation["description"].startswith(summary):
                names = {parameter["name"] for parameter in operation["parameters"]}
                if body := operation.get("requestBody"):
                    names |= set(body["content"]["application/json"]["schema"]["properties"])
                option_sets["API"].append(names)
    for method in (getattr(Connection, name) for name in QUERY_METHOD_NAMES):
        if issubclass(method.query_class, query_class):
            option_sets["Python"].append(set(inspect.signature(method).parameters))
    for interface, sets in option_sets.items():
        actual = {frozenset(names - INTERFACE_OPTIONS) for names in sets}
        assert actual == {frozenset(query_class.declarations)}, interface


@pytest.mark.parametrize("path", CLASSES_BY_PATH)
def test_response_has_its_declared_type(db, client, path):
    values = build_example_values(db.dataset("worm")._releases[0])
    url, params = path.format(**values), select_example_params(path, values)
    has_lists = any(isinstance(value, list) for value in params.values())
    response = client.post(url, json=params) if has_lists else client.get(url, params=params)
    adapter = TypeAdapter(CLASSES_BY_PATH[path][0].schema)
    assert adapter.validate_json(response.content, strict=True) == response.json()


@pytest.mark.parametrize(
    ("name", "expected_names"),
    {
        "negatives": "term method n",
        "likely": "term method n",
        "negatives_for": "positives method n",
        "training_set": "term method n",
        "profile": "term method n",
        "expected_errors": "term method n",
        "gene": "gene method",
        "terms": "q",
        "export": "path method n",
    }.items(),
)
def test_positional_parameters_keep_the_released_order(name, expected_names):
    parameters = inspect.signature(getattr(Connection, name)).parameters.values()
    positional_names = [
        parameter.name
        for parameter in parameters
        if parameter.kind is parameter.POSITIONAL_OR_KEYWORD
    ]
    assert positional_names == ["self", "organism", *expected_names.split()]


@pytest.mark.parametrize("client_class", [Dataset, Connection])
@pytest.mark.parametrize("name", QUERY_METHOD_NAMES)
def test_docstrings_name_the_parameters_and_their_examples_run(
    sqlite_url, tmp_path, monkeypatch, client_class, name
):
    method = getattr(client_class, name)
    for parameter in list(inspect.signature(method).parameters)[1:]:
        assert f"\n{parameter} : " in method.__doc__
    monkeypatch.chdir(tmp_path)
    with connect(sqlite_url) as db:
        namespace = {"worm": db.dataset("worm")} if client_class is Dataset else {"db": db}
        examples = doctest.DocTestParser().get_doctest(method.__doc__, namespace, name, None, 0)
        assert doctest.DocTestRunner().run(examples) == (0, 1)


def test_seed_has_the_same_range_in_every_interface(db, client, sqlite_url):
    url = f"/api/worm/{RNA_BINDING}/training-set?format=tsv&seed="
    command = ["training-set", "worm", RNA_BINDING, "--seed"]
    max_seed_output = run_nogo(*command, 2**32 - 1, url=sqlite_url).stdout
    assert max_seed_output == client.get(f"{url}{2**32 - 1}").text
    assert max_seed_output == db.training_set("worm", RNA_BINDING, seed=2**32 - 1).to_csv(
        sep="\t", index=False, quoting=3
    )
    run_nogo(*command, 2**32, url=sqlite_url, status=1)
    assert client.get(f"{url}{2**32}").status_code == 422
    with pytest.raises(InputError, match="seed"):
        db.training_set("worm", RNA_BINDING, seed=2**32)


def test_dataset_rejects_another_release(db):
    with pytest.raises(InputError, match="is release 2019-01-14"):
        db.dataset("worm").negatives(RNA_BINDING, release="2014-09-30")

"""Generated requests cause no 5xx status and no response that violates the schema."""

import os

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from nogo.web.app import create_app

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
OPENAPI_DOCUMENT = create_app("sqlite:///unused").openapi()
PATHS = OPENAPI_DOCUMENT["paths"]
OPERATIONS = [
    (path, http_method) for path in PATHS for http_method in PATHS[path] if path.count("/") > 1
]
VALID_PATH_PARAMS = {"organism": "toy", "term": "GO:9000020", "method": "snob", "gene": "gene1"}


@pytest.fixture(scope="module")
def api_schema(site):
    return schemathesis.openapi.from_url(f"{site}/openapi.json")


@pytest.mark.slow
@pytest.mark.parametrize("mode", list(schemathesis.GenerationMode))
@pytest.mark.parametrize(("path", "http_method"), OPERATIONS)
@settings(
    max_examples=int(os.environ.get("NOGO_TEST_EXAMPLES", 8)),
    derandomize=True,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(data=st.data(), validity_level=st.sampled_from([2, 1, 0]))
def test_operation_conforms_to_the_schema(
    api_schema, path, http_method, mode, data, validity_level
):
    """Random names give 404, so `validity_level` 1 uses valid paths, and 2 also valid options."""
    case = data.draw(api_schema[path][http_method].as_strategy(generation_mode=mode))
    if validity_level and case.path_parameters:
        case.path_parameters.update({key: VALID_PATH_PARAMS[key] for key in case.path_parameters})
    for options in (case.query, case.body):
        if validity_level > 1 and isinstance(options, dict):
            for key in ("release", "method", "term", "genes", "n", "branch", "parent", "terms"):
                options.pop(key, None)
            if "positives" in options:
                options["positives"] = ["gene1", "gene2", "nobody"]
    case.call_and_validate(checks=CHECKS)


def test_every_response_field_has_a_description():
    fields = {
        f"{name}.{key}": field
        for name, schema in OPENAPI_DOCUMENT["components"]["schemas"].items()
        for key, field in schema["properties"].items()
    }
    assert len(fields) > 200
    assert [name for name, field in fields.items() if not field.get("description")] == []

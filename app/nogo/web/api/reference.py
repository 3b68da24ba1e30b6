"""Convert the OpenAPI description to the data of the API's reference page."""

import json
import re
import shlex
from typing import Any
from urllib.parse import quote, urlencode

from nogo.release.release import Release
from nogo.web.api.samples import build_example_values, build_sample_responses, select_example_params

Schema = dict[str, Any]
MAIN_PATH = "/api/{organism}/{term}/{method}"


def build_reference(spec: Schema, release: Release | None) -> dict[str, Any]:
    """The examples are about `release`. An empty database has none."""
    values = release.get_derived(build_example_values) if release else {}
    samples = release.get_derived(build_sample_responses) if release else {}
    groups: dict[str, list[Schema]] = {}
    for path in sorted(spec["paths"], key=lambda path: (path != MAIN_PATH, "{term}" not in path)):
        operations = spec["paths"][path]
        operation = operations.get("get") or operations["post"]
        entry = _describe_operation(operation) | {
            "path": path,
            "http_methods": [http_method.upper() for http_method in operations],
            "sample": samples.get(path),
            "example": _build_example(path, values) if values else None,
        }
        groups.setdefault(operation["tags"][0], []).append(entry)
    schemas = {
        name: [_describe_field(key, field) for key, field in schema["properties"].items()]
        for name, schema in spec["components"]["schemas"].items()
    }
    return {"description": spec["info"]["description"], "groups": groups, "schemas": schemas}


def _describe_operation(operation: Schema) -> Schema:
    fields = {param["name"]: param["schema"] for param in operation.get("parameters", [])}
    if body := operation.get("requestBody"):
        fields |= body["content"]["application/json"]["schema"]["properties"]
    content = operation["responses"]["200"]["content"]
    json_content = content.get("application/json")
    return {
        "description": operation["description"].replace("`", ""),
        "fields": list(map(_describe_field, fields, fields.values())),
        "response": json_content and _describe_field("", json_content["schema"]),
        "media_types": list(content),
    }


def _build_example(path: str, values: dict[str, Any]) -> dict[str, Any]:
    url = re.sub(r"{(\w+)}", lambda match: quote(values[match[1]], ":"), path)
    params = select_example_params(path, values)
    if path.startswith("/api") and any(isinstance(value, list) for value in params.values()):
        return {"url": url, "body": shlex.quote(json.dumps(params))}
    return {"url": f"{url}?{urlencode(params, True, ':')}".rstrip("?"), "body": None}


def _describe_field(name: str, schema: Schema) -> Schema:
    reference = re.search(r"#/components/schemas/(\w+)", str(schema))
    return {
        "name": name,
        "type": _describe_type(schema),
        "schema": reference and reference[1],
        "description": schema.get("description", "").replace("`", ""),
        "default": schema.get("default"),
    }


def _describe_type(schema: Schema) -> str:
    if "$ref" in schema:
        return schema["$ref"].rpartition("/")[2]
    if "anyOf" in schema:
        return " or ".join(map(_describe_type, schema["anyOf"]))
    if "enum" in schema:
        return " | ".join(map(str, schema["enum"]))
    if schema.get("type") == "array":
        return f"list of {_describe_type(schema['items'])}"
    if isinstance(value_schema := schema.get("additionalProperties"), dict):
        return f"map to {_describe_type(value_schema)}"
    return schema.get("type", "any")

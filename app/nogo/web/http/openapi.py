"""Describe a route's options in OpenAPI."""

from typing import Any

from nogo.queries.options.declaration import Option
from nogo.queries.options.types import TEXT
from nogo.web.http.params import Declarations, Params, get_body_option

ORGANISM = Option(TEXT, "A name or a taxon id.", None, "human")


def describe_operation(
    http_method: str, path_names: list[str], options: Declarations, defaults: Params
) -> dict[str, Any]:
    """Options that are not among `path_names` are in the URL of a GET, or the body of a POST."""
    schemas = {
        name: _build_schema(option, defaults.get(name, option.default))
        for name, option in {"organism": ORGANISM, **options}.items()
        if name in path_names or name in options
    }
    parameters = [
        {"name": name, "in": "path", "required": True, "schema": schemas.pop(name)}
        for name in path_names
    ]
    if http_method == "GET":
        parameters += [{"name": name, "in": "query", "schema": schemas[name]} for name in schemas]
        return {"parameters": parameters}
    json_body = {"type": "object", "properties": schemas, "additionalProperties": False}
    if required := [name for name in schemas if options[name].is_required]:
        json_body["required"] = required
    text_body = {"type": "string", "description": f"The same as {get_body_option(options)}."}
    content = {"application/json": {"schema": json_body}, "text/plain": {"schema": text_body}}
    return {"parameters": parameters, "requestBody": {"content": content}}


def _build_schema(option: Option, default: Any) -> dict[str, Any]:
    schema = option.type.json_schema | {"description": option.help}
    if not option.is_required and default is not None:
        schema["default"] = default
    if option.example is not None:
        schema["examples"] = [option.example]
    return schema

"""Give a method the signature and the docstring of the query that it executes."""

import inspect
import re
import textwrap
from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from nogo.output.saving import protect_inputs
from nogo.queries.base import MultiOrganismQuery

Params = ParamSpec("Params")
Owner = TypeVar("Owner")
QueryType = TypeVar("QueryType")
Result = TypeVar("Result")


def accept_options(
    query_class: Callable[Params, QueryType],
) -> Callable[[Callable[[Owner, QueryType], Result]], Callable[Concatenate[Owner, Params], Result]]:
    """Make a method take the options of `query_class`, which its body receives as one query.

    The body's docstring has two paragraphs: a description of the result, and an example.
    """

    def decorate(body: Callable[[Owner, QueryType], Result]) -> Any:
        @wraps(body)
        def method(self: Owner, *args: Params.args, **kwargs: Params.kwargs) -> Result:
            with protect_inputs(value for name, value in kwargs.items() if name != "path"):
                return body(self, query_class(*args, **kwargs))

        vars(method)["query_class"] = query_class
        document_method(method)
        return method

    return decorate


def document_method(method: Any, organism: inspect.Parameter | None = None) -> None:
    """Set the signature and a NumPy-style docstring. With `organism`, it also takes `release`."""
    body, query_class = inspect.unwrap(method), method.query_class
    descriptions = {name: option.help for name, option in query_class.declarations.items()}
    or_several = ", or a list of them" if issubclass(query_class, MultiOrganismQuery) else ""
    descriptions["organism"] = f"A name or a taxon id{or_several}."
    options = dict(inspect.signature(query_class).parameters)
    release, parameters = options.pop("release"), list(options.values())
    result, example = inspect.cleandoc(body.__doc__).split("\n\n")
    if organism:
        parameters = [organism, *parameters, release]
        example = re.sub(r"worm\.(\w+)\(", r'db.\1("worm", ', example).replace(", )", ")")
    signature = inspect.signature(body)
    method.__signature__ = signature.replace(parameters=[signature.parameters["self"], *parameters])
    sections = {
        "Parameters": "\n".join(_describe_parameter(p, descriptions[p.name]) for p in parameters),
        "Returns": f"{signature.return_annotation.__name__}\n{_indent_paragraph(result)}",
        "Examples": example,
    }
    texts = [f"{title}\n{'-' * len(title)}\n{text}" for title, text in sections.items()]
    method.__doc__ = "\n\n".join([inspect.getdoc(query_class) or "", *texts])


def _describe_parameter(parameter: inspect.Parameter, description: str) -> str:
    type_name = re.sub(r"[\w.]+\.", "", inspect.formatannotation(parameter.annotation))
    default = "" if parameter.default is parameter.empty else f", default={parameter.default!r}"
    return f"{parameter.name} : {type_name}{default}\n{_indent_paragraph(description)}"


def _indent_paragraph(text: str) -> str:
    return textwrap.fill(text, 88, initial_indent="    ", subsequent_indent="    ")

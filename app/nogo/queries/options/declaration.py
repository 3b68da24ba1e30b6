"""Declare options as dataclass fields, and validate their values."""

from collections.abc import Mapping
from dataclasses import MISSING, dataclass, field, fields
from typing import Any, ClassVar, Self, dataclass_transform

# The core alone, since importing the rest of Pydantic would add a quarter to a command's time.
from pydantic_core import ErrorDetails, SchemaValidator, ValidationError, core_schema

from nogo.errors import InputError


@dataclass(frozen=True)
class OptionType:
    validator: core_schema.CoreSchema
    json_schema: dict[str, Any]
    description: str  # completes the error message "`name` must be ..."
    is_repeatable: bool = False


@dataclass(frozen=True)
class Option:
    type: OptionType
    help: str
    default: Any
    example: Any

    @property
    def is_required(self) -> bool:
        return self.default is MISSING


def option(
    option_type: OptionType,
    help: str,
    *,
    default: Any = MISSING,
    example: Any = None,
    kw_only: bool = True,
) -> Any:
    """Declare a field of `Options`. Without `kw_only`, Python also takes it by position."""
    declaration = Option(option_type, help, default, example)
    return field(default=default, kw_only=kw_only, metadata={"option": declaration})


@dataclass_transform(kw_only_default=True, field_specifiers=(option,))
@dataclass(eq=False)
class Options:
    """A subclass is a dataclass of `option` fields, which its constructor validates."""

    declarations: ClassVar[dict[str, Option]] = {}
    _validator: ClassVar[SchemaValidator] = SchemaValidator(core_schema.dict_schema())

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        dataclass(cls, repr=False, eq=False)
        cls.declarations = {member.name: member.metadata["option"] for member in fields(cls)}
        validators = {name: _build_validator(value) for name, value in cls.declarations.items()}
        cls._validator = SchemaValidator(core_schema.typed_dict_schema(validators))

    def __post_init__(self) -> None:
        for name, declaration in self.declarations.items():
            if vars(self)[name] is None and not declaration.is_required:
                vars(self)[name] = declaration.default
        try:
            vars(self).update(self._validator.validate_python(vars(self)))
        except ValidationError as error:
            raise InputError(" ".join(map(self._describe_error, error.errors()))) from None

    def _describe_error(self, error: ErrorDetails) -> str:
        name, value = str(error["loc"][0]), error["input"]
        if reason := str(error.get("ctx", {}).get("error", "")):
            return f"`{name}` {reason}."
        return f"`{name}` must be {self.declarations[name].type.description}, got {value!r:.40}."

    @classmethod
    def from_params(cls, params: Mapping[str, Any]) -> Self:
        """Construct from those of `params` that this class declares."""
        for name, declaration in cls.declarations.items():
            if declaration.is_required and name not in params:
                raise InputError(f"`{name}` is required. {declaration.help}")
        return cls(**{name: value for name, value in params.items() if name in cls.declarations})

    def get_non_defaults(self, *excluded_names: str) -> dict[str, Any]:
        return {
            name: value
            for name, value in vars(self).items()
            if value != self.declarations[name].default and name not in excluded_names
        }


def _build_validator(declaration: Option) -> core_schema.TypedDictField:
    validator = declaration.type.validator
    return core_schema.typed_dict_field(
        core_schema.nullable_schema(validator) if declaration.default is None else validator
    )

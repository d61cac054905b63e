"""Building a settings class or a parser from what a configuration file says, checked against its annotations."""

import dataclasses
import inspect
from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from typing import Any, TypeVar, get_args, get_type_hints

from pydantic import ConfigDict, TypeAdapter, ValidationError, create_model
from pydantic_core import ErrorDetails

from connector.errors import ConfigError

T = TypeVar("T")

_UNKNOWN_KEY = frozenset({"extra_forbidden", "unexpected_keyword_argument"})
_PLAIN_WORDS = {
    "missing": "this key is required",
    "dataclass_type": "expected a mapping of keys to values",
    "dict_type": "expected a mapping of keys to values",
    "tuple_type": "expected a list",
    "list_type": "expected a list",
    "string_type": "expected text: put the value in quotes",
}


def validate(cls: type[T], data: Mapping[str, Any], place: str) -> T:
    """An instance of `cls`, or a `ConfigError` that names the place. Values are never shown: they may be secrets."""
    try:
        if dataclasses.is_dataclass(cls):
            config = ConfigDict(arbitrary_types_allowed=True, coerce_numbers_to_str=True)
            return TypeAdapter(tuple[cls], config=config).validate_python((data,), extra="forbid")[0]  # type: ignore[valid-type]
        arguments = _arguments_model(cls).model_validate(data)
        return cls(**{name: value for name, value in arguments if name in data})
    except ValidationError as error:
        problems = error.errors(include_input=False)
        problem = next((p for p in problems if p["type"] in _UNKNOWN_KEY), problems[0])
        raise _explain(cls, problem, place) from None
    except ValueError as error:
        raise ConfigError(f"{place}: {error}") from error


def nearest(word: str, valid: Iterable[str]) -> str:
    """The remedy for a misspelt key or name."""
    names = sorted(valid)
    if close := get_close_matches(word.lower().replace("-", "_"), names, n=1, cutoff=0.5):
        return f"did you mean {close[0]}?"
    return f"use one of: {', '.join(names)}" if names else "nothing can be set here"


def _parameters(cls: type) -> list[inspect.Parameter]:
    return list(inspect.signature(cls).parameters.values())


def _arguments_model(cls: type) -> Any:
    hints, parameters = _hints(cls), _parameters(cls)
    fields: dict[str, Any] = {
        p.name: (hints.get(p.name, Any), ... if p.default is p.empty else p.default)
        for p in parameters
        if p.kind not in {p.VAR_KEYWORD, p.VAR_POSITIONAL}
    }
    open_ended = any(p.kind is p.VAR_KEYWORD for p in parameters)
    config = ConfigDict(extra="allow" if open_ended else "forbid", arbitrary_types_allowed=True)
    return create_model(cls.__name__, __config__=config, **fields)


def _hints(cls: type) -> dict[str, Any]:
    hints = get_type_hints(cls if dataclasses.is_dataclass(cls) else cls.__init__)  # type: ignore[misc]
    return {p.name: hints.get(p.name, Any) for p in _parameters(cls)}


def _classes_in(annotation: Any) -> Iterator[type]:
    if isinstance(annotation, type) and dataclasses.is_dataclass(annotation):
        yield annotation
    for argument in get_args(annotation):
        yield from _classes_in(argument)


def _explain(cls: type, problem: ErrorDetails, place: str) -> ConfigError:
    """Follow the error's location through the annotations, dropping the labels that pydantic gives to union members."""
    steps = list(problem["loc"][1 if dataclasses.is_dataclass(cls) else 0 :])
    unknown = str(steps.pop()) if problem["type"] in _UNKNOWN_KEY else None
    keys = _hints(cls)
    for step in steps:
        if isinstance(step, int):
            place += f"[{step}]"
        elif step in keys:
            place = f"{place}.{step}" if place else step
            keys = {key: hint for inner in _classes_in(keys[step]) for key, hint in _hints(inner).items()}
    if unknown is not None:
        return ConfigError(f"{place}.{unknown}: unknown key".lstrip("."), nearest(unknown, keys))
    message = _PLAIN_WORDS.get(problem["type"], problem["msg"].removeprefix("Value error, "))
    return ConfigError(f"{place}: {message.replace('Input should be', 'expected')}".removeprefix(": "))

"""Criteria and scorers: functions of the text that an attempt found."""

from collections.abc import Callable, Collection
from typing import Any

from connector.errors import ConfigError
from connector.strategies.names import load, unknown
from connector.strategies.results.result import Failure


def function_named(what: str, given: Any, built_in: Collection[str]) -> Any:
    """The name of a built-in one as it is, and the user's function for a `module:function`."""
    if isinstance(given, str) and ":" not in given:
        if given not in built_in:
            raise unknown(what, given, built_in)
        return given
    function = load(given) if isinstance(given, str) else given
    if not callable(function):
        raise ConfigError(f"the {what} {given!r} is not a function", "give a function that takes the text")
    return function


def broken(what: str, function: Callable[[str], object], error: Exception) -> Failure:
    """A fault in the user's function fails the file, and not the run."""
    name = getattr(function, "__name__", type(function).__name__)
    return Failure(f"the {what} {name} raised {type(error).__name__}: {error}", f"correct the {what}")

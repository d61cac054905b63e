"""A file's recipe: the settings that shaped its documents, and no others."""

import hashlib
import json
from collections.abc import Collection
from functools import cached_property, lru_cache
from typing import Any

from connector.documents import FileInfo
from connector.execution.tasks import size_limit
from connector.model import Limits
from connector.parsers import registry
from connector.parsers.base import Parser
from connector.strategies import recipe as parts
from connector.strategies.results.result import Result

_MEMBER_LIMITS = ("max_depth", "max_members", "max_expanded_bytes", "max_expansion_ratio")
_CACHED_PARSERS = 1000
_PASS_ON_THE_NAME = frozenset({"command", "tika"})


class _Plan:
    """What a recipe needs to know of a chosen parser, worked out once."""

    def __init__(self, parser: Parser | None) -> None:
        self.parser = parser
        self.shape = parts.shape(parser) if parser else ""
        self.shape_with_scans = parts.shape(parser, scans=True) if parser else ""
        self._leaves = (
            [(parts.identity(leaf), parts.options(leaf), leaf) for leaf in parts.leaves(parser)] if parser else []
        )

    def settings(self, consulted: Collection[str]) -> list[list[Any]]:
        return [[name, options, not leaf.unavailable()] for name, options, leaf in self._leaves if name in consulted]

    def versions(self, consulted: Collection[str]) -> dict[str, int]:
        return {name: leaf.version for name, _, leaf in self._leaves if name in consulted}


class Recipes:
    """Writes recipes as JSON, and tells whether the present settings would still give the same documents.

    Beside the strategy's `shape` and the `parsers` that were consulted, a recipe holds the limits that a file ran
    `into`, the limits that it stayed `within`, and the `passwords` and the file's `name` if they played a part.
    It is `pending` if slow parsers were left for a later stage.
    """

    def __init__(self, limits: Limits, passwords: tuple[str, ...]) -> None:
        self._limits = limits
        self._passwords = passwords
        self._plans: dict[int, _Plan] = {}

    def write(self, parser: Parser | None, name: str, info: FileInfo, result: Result, *, pending: bool) -> str:
        plan, failure = self._plan(parser), result.failure
        consulted = {parts.identity(each) for each in result.consulted}
        recipe: dict[str, Any] = {
            "shape": plan.shape,
            "parsers": plan.settings(consulted),
            "versions": plan.versions(consulted),
        }
        if any(page.scans for page in result.pages):
            recipe |= {"scans": True, "shape": plan.shape_with_scans}
        limits = vars(self._limits)
        if failure:
            recipe["into"] = {limit: limits[limit] for limit in sorted(failure.limits) if limit in limits}
        recipe["within"] = {"max_characters": min(_round_up(result), self._limits.max_characters)}
        if result.members:
            recipe["within"] |= {limit: limits[limit] for limit in _MEMBER_LIMITS}
        elif info.media_type.startswith("image/"):
            recipe["within"]["max_pixels"] = self._limits.max_pixels
        if "encrypted" in result.metadata or (failure and failure.status == "encrypted"):
            recipe["passwords"] = self._passwords_digest
        if _shows_name(name, result, consulted):
            recipe["name"] = name
        if pending:
            recipe["pending"] = True
        return json.dumps(recipe)

    def holds(self, text: str, parser: Parser | None, name: str, info: FileInfo, pages: int) -> bool:
        recipe, plan, limits = _read(text), self._plan(parser), vars(self._limits)
        fits = info.size <= size_limit(info.media_type, self._limits)[1] and pages <= self._limits.max_pages
        return (
            (fits or info.checksum is None)
            and recipe["shape"] == (plan.shape_with_scans if "scans" in recipe else plan.shape)
            and recipe["parsers"] == plan.settings(recipe["versions"])
            and recipe.get("name", name) == name
            and all(limits.get(limit, value) == value for limit, value in recipe.get("into", {}).items())
            and all(limits.get(limit, value) >= value for limit, value in recipe.get("within", {}).items())
            and ("passwords" not in recipe or recipe["passwords"] == self._passwords_digest)
        )

    def outdated(self, text: str, parser: Parser | None) -> bool:
        """Whether a parser in the recipe has raised its version since."""
        then = _read(text)["versions"]
        return any(version > then[name] for name, version in self._plan(parser).versions(then).items())

    @cached_property
    def _passwords_digest(self) -> str:
        """Slow to compute, so that the ledger is no shortcut to guessing them."""
        if not self._passwords:
            return ""
        secret = json.dumps(sorted(set(self._passwords))).encode()
        return hashlib.scrypt(secret, salt=b"pagedex recipe", n=1 << 14, r=8, p=1, dklen=4).hex()

    def _plan(self, parser: Parser | None) -> _Plan:
        plan = self._plans.get(id(parser))
        if plan is None:
            if len(self._plans) >= _CACHED_PARSERS:
                self._plans.clear()
            plan = self._plans[id(parser)] = _Plan(parser)
        return plan


def is_pending(text: str) -> bool:
    return "pending" in _read(text)


@lru_cache(maxsize=1000)
def _read(text: str) -> dict[str, Any]:
    recipe: dict[str, Any] = json.loads(text)
    return recipe


def _round_up(result: Result) -> int:
    """A power of 16 above the number of characters, so that files still share a few recipes."""
    return 1 << 4 * max(-(-sum(len(page.text) for page in result.pages).bit_length() // 4), 3)


def _shows_name(name: str, result: Result, consulted: set[str]) -> bool:
    """A compressed file names its member after itself. A parser that is not ours may use the name anywhere."""
    if "compressed" in consulted and result.members:
        return True
    if consulted <= registry.built_in().keys() and consulted.isdisjoint(_PASS_ON_THE_NAME):
        return False
    stem = name.rpartition(".")[0] or name
    values = [value for key in result.metadata for value in result.metadata.get_all(key)]
    values += [result.failure.message] if result.failure else []
    return (
        any(name in value or value == stem for value in values)
        or any(name in page.full_text for page in result.pages)
        or any(member.name.startswith(stem) for member in result.members)
    )

"""Rules: which files go to which parser."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property

from connector.errors import ConfigError
from connector.parsers.base import Parser
from connector.strategies.combination import resolve
from connector.strategies.decorator import listed
from connector.strategies.names import checked
from connector.strategies.scope import Scope


@dataclass(frozen=True)
class Rule:
    """Sends the files that meet all of its conditions to `parser`: a parser, a strategy, a preset or a name.

    `mime` and `mime_exclude` hold media types, or patterns such as `image/*`. `path` holds .gitignore-style patterns
    for the path within the source. `parser_exclude` names parsers that the rule never runs.
    """

    _id = "connector.strategies.rules:Rule"

    parser: Parser | str
    _: KW_ONLY
    mime: Sequence[str] = ()
    mime_exclude: Sequence[str] = ()
    path: Sequence[str] = ()
    parser_exclude: Sequence[str] = ()

    def __post_init__(self) -> None:
        checked(self.parser)
        for condition in ("mime", "mime_exclude", "path", "parser_exclude"):
            object.__setattr__(self, condition, listed(getattr(self, condition)))
        check_media_types([*self.mime, *self.mime_exclude])
        if self.path:
            self.matches_path("")

    def matches_path(self, location: str) -> bool:
        return self._path_test(location.lstrip("/"))

    def is_for(self, scope: Scope) -> bool:
        """Whether `mime` holds. A rule for a type reaches a subtype only if that has no parser."""
        return not self.mime or scope.within_reach(self.mime)

    def apply(self, scope: Scope) -> tuple[int, Parser] | None:
        """The distance to the type by which the rule takes the file, and its parser for that file."""
        if not self.is_for(scope) or scope.within_reach(self.mime_exclude):
            return None
        scope = replace(
            scope,
            admit="all" if self.mime else "related" if self.path else "declared",
            excluded_parsers=frozenset(self.parser_exclude),
            excluded_types=frozenset(self.mime_exclude),
        )
        if (parser := resolve(self.parser, scope)) is None:
            return None
        if self.path:
            return 0, parser
        distance = scope.distance(self.mime or parser.media_types)
        if distance is None:
            return scope.reach, parser
        return (distance, parser) if distance <= scope.reach else None

    def conditions(self) -> str:
        """As `--explain` shows them."""
        keys = ("path", "mime", "mime_exclude", "parser_exclude")
        return "; ".join(f"{key} {', '.join(values)}" for key in keys if (values := getattr(self, key))) or "any file"

    @cached_property
    def _path_test(self) -> Callable[[str], bool]:
        from pathspec import GitIgnoreSpec

        try:
            return GitIgnoreSpec.from_lines(
                line.removeprefix(".") if line[:2] == "./" else line for line in self.path
            ).match_file
        except ValueError as error:
            raise ConfigError(str(error), "write it as in a .gitignore file") from error


def check_media_types(patterns: Sequence[str]) -> None:
    for pattern in patterns:
        family, _, subtype = pattern.partition(";")[0].strip().partition("/")
        if pattern != "*" and not (
            family and subtype and "," not in subtype and (subtype == "*" or "*" not in pattern)
        ):
            raise ConfigError(f"{pattern!r} is not a media type", "write each in full, as application/pdf or image/*")

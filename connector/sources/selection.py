"""Which files of a source are indexed, going by their paths alone."""

import re
import unicodedata
from collections.abc import Callable, Sequence

from connector.sources.sidecar_names import SidecarNames

Matcher = Callable[[bytes], bool]

_LITTER = (
    rb"~\$|\.~lock\.|\._"  # the lock files of Microsoft Office and LibreOffice; macOS resource forks
    rb"|(?i:~wr[a-z]\d+\.tmp|(?:eh)?thumbs\.db|desktop\.ini|\$recycle\.bin|system volume information"
    rb"|\.ds_store|__macosx|icon\r|lost\+found|@eadir|\#recycle|\#snapshot|@recycle)\Z"
)


def _comparable(text: str) -> str:
    """macOS spells accents apart from their letters, and pathspec's `**` does not cross a line break."""
    return unicodedata.normalize("NFC", text).replace("\n", "\r")


def compile_patterns(patterns: Sequence[str], *, files_first: bool = False) -> Matcher | None:
    """A test of paths against .gitignore-style patterns, or None if there are none. A folder's path ends in `/`.

    The last pattern that matches decides. With `files_first`, as in Git, a `!` for a folder brings back no file that
    another pattern names.
    """
    if not patterns:
        return None
    from pathspec import GitIgnoreSpec, PathSpec

    # A list of patterns has no comments, and people start a relative path with "./".
    lines = [re.sub(r"^#", r"\\#", re.sub(r"^(!?)\./", r"\1/", _comparable(pattern))) for pattern in patterns]
    for pattern, line in zip(patterns, lines, strict=True):
        try:
            valid = any(each.include is not None for each in GitIgnoreSpec.from_lines([line]).patterns)
        except (ValueError, re.error):
            valid = False
        if not valid:
            raise ValueError(f"{pattern!r} is not a .gitignore-style pattern (a literal [ or \\ takes a \\ before it)")
    spec = GitIgnoreSpec.from_lines(lines)
    match = (spec if files_first else PathSpec(spec.patterns)).match_file
    return lambda path: match(_comparable(path.decode(errors="surrogateescape")))


def _for_folders(exclude: Sequence[str]) -> Sequence[str]:
    """`drafts/**` names what is in the folder, so the folder is entered if a `!` may bring some of that back."""
    last_exception = max((place for place, pattern in enumerate(exclude) if pattern.startswith("!")), default=-1)
    return [
        f"{pattern}/*" if place < last_exception and pattern.endswith("/**") else pattern
        for place, pattern in enumerate(exclude)
    ]


class Selection:
    """`skips_name`, `keeps_file` and `keeps_folder` judge one step of a walk; `selects` and `enters`, a whole path."""

    def __init__(
        self, include: Sequence[str], exclude: Sequence[str], hidden: bool, sidecars: bool | str = False
    ) -> None:
        """With `sidecars`, those of every folder that is entered are listed, whatever the patterns say."""
        self._sidecars = names = SidecarNames(sidecars) if sidecars else None
        skipped = _LITTER if hidden else rb"\.|" + _LITTER
        self.skips_name = re.compile(rb"(?!%b)(?:%b)" % (names.of_folder, skipped) if names else skipped).match
        self.has_patterns = bool(include or exclude)
        self._included = compile_patterns(include)
        self._excluded = compile_patterns(exclude, files_first=True)
        self._pruned = compile_patterns(_for_folders(exclude))

    def keeps_file(self, path: bytes) -> bool:
        if self._sidecars and self._sidecars.subject(path) is not None:
            return True
        return (not self._included or self._included(path)) and not (self._excluded and self._excluded(path))

    def keeps_folder(self, path: bytes) -> bool:
        return not (self._pruned and self._pruned(path + b"/"))

    def enters(self, path: bytes) -> bool:
        while path:
            parent, _, name = path.rpartition(b"/")
            if self.skips_name(name) or not self.keeps_folder(path):
                return False
            path = parent
        return True

    def selects(self, path: bytes) -> bool:
        parent, _, name = path.rpartition(b"/")
        return bool(name) and not self.skips_name(name) and self.keeps_file(path) and self.enters(parent)

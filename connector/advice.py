"""Making the commands that remedies advise work when they are pasted."""

import os
import re
import shlex
from collections.abc import Sequence

# A command, with its own flags and placeholders, that does not yet say which index it is for.
_COMMAND = (
    r"(?:^|(?<=: )|(?<=\()|(?<=and )|(?<=until ))pagedex (?:index|remove|status|search|run|copy)(?![\w.])"
    r"(?: (?:--(?!(?:data|url|index|shard) )[a-z-]+|[A-Z]{4,}(?![^\s)])))*+"
    r"(?! (?:-c|--data|--url|--index|--shard) )"
)


def with_flags(advice: str, flags: Sequence[str]) -> str:
    """`flags` are those that choose the configuration, the data folder and the index."""
    return re.sub(_COMMAND, lambda command: f"{command[0]} {shlex.join(flags)}", advice) if flags else advice


def source_argument(name: str, url: str) -> str:
    """How a command names this source. A name that is also a folder's could mean another one where it is pasted."""
    ambiguous = name.startswith("-") or name == os.path.basename(url) or os.path.lexists(name)
    return shlex.quote(url if ambiguous else name)

"""What a destination remembers of the copy that filled it, so that only a copy of the same index may write over it."""

import json
from pathlib import Path
from typing import NamedTuple

from connector.index.base import Stamp
from connector.ingest.state.destination import Destination, replace_file


class CopyRecord(NamedTuple):
    """The identities of this index, of the `parent` that it was copied from, and of the first in that line.

    Here and in the parent, rows with a revision above `revision`, and pages of other `sources`, came after the copy.
    """

    identity: str
    parent: str
    origin: str
    revision: int
    sources: list[str]

    @classmethod
    def load(cls, destination: Destination, stamp: Stamp) -> "CopyRecord | None":
        try:
            record = cls(**json.loads(_path(destination).read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):
            return None
        return record if record.identity == stamp.identity else None

    def save(self, destination: Destination) -> None:
        replace_file(_path(destination), json.dumps(self._asdict()).encode())


def _path(destination: Destination) -> Path:
    return destination.folder / "copy.json"

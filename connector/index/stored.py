"""What both indexes do alike with what they store."""

import os
from collections.abc import Iterable, Iterator
from itertools import groupby

from connector.errors import IndexMissingError, StoreError, StoreUnavailableError
from connector.index.base import Stamp
from connector.model import Document

FORMAT = 2
UPGRADE_REMEDY = "as a user who may write to it, run: pagedex status"
_PAGES_AT_ONCE = 2000


def stale_stems_note(command: str) -> str:
    return f"The pages were indexed with another version of the stemmer, so some may be missed until {command}."


def new_stamp(identity: str | None = None) -> Stamp:
    return Stamp(identity or os.urandom(16).hex(), os.urandom(6).hex())


def missing_index(place: str) -> IndexMissingError:
    return IndexMissingError(f"there is no index at {place}", "pagedex index FOLDER creates it")


def check_format(place: str, found: int, oldest: int = FORMAT) -> None:
    if found > FORMAT:
        raise StoreError(
            f"the index at {place} was made by a newer Pagedex: its format is {found}, and this one reads {FORMAT}",
            "upgrade Pagedex",
        )
    if found < oldest:
        raise StoreUnavailableError(f"the index at {place} has format {found}, and must be upgraded", UPGRADE_REMEDY)


def whole_files(documents: Iterable[Document]) -> Iterator[list[list[Document]]]:
    """An export in batches for `Index.restore`."""
    batch: list[list[Document]] = []
    pages = 0
    for _, file in groupby(documents, lambda document: document["file"]["id"]):
        batch.append(list(file))
        if (pages := pages + len(batch[-1])) >= _PAGES_AT_ONCE:
            yield batch
            batch, pages = [], 0
    if batch:
        yield batch

"""Deleting the vectors of bytes that no file has any more. It happens also where embeddings are no longer set."""

from collections.abc import Collection
from itertools import islice

from connector.index.base import Index
from connector.ingest.state.ledger import OWN, Ledger

_NOTE = "vectors checked"
_AT_ONCE = 1000


def delete_unused_vectors(index: Index, ledger: Ledger) -> None:
    """The ledger lists the bytes that files have lost. A new or rebuilt one has no such list, so all are checked."""
    if ledger.stamp and ledger.note(OWN, _NOTE) != ledger.stamp.generation:
        stored = index.vectors.checksums()
        while checksums := list(islice(stored, _AT_ONCE)):
            _delete_unused(index, checksums)
        ledger.set_note(OWN, _NOTE, ledger.stamp.generation)
    for checksums in ledger.pending.take_unused_checksums():
        if checksums and index.vectors.exists():
            _delete_unused(index, checksums)


def _delete_unused(index: Index, checksums: Collection[str]) -> None:
    """The index has the last word, since another shard or data folder may have written a copy."""
    index.vectors.delete(set(checksums) - index.checksums_among(checksums))

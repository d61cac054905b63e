"""Reading the ledger's fingerprints for a listing."""

import json
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from connector.ingest.state.database import Database
from connector.ingest.state.rows import DONE

_CHUNK = 5000
# A chunk comes as one row. SQLite needs Python's global lock for each row, and could not run beside the listing.
_READ_CHUNK = f"""
SELECT count(*), max(path), group_concat(hex(path), ' '), json_group_array(trusted) FROM (
    SELECT path,
        iif(state = {DONE} AND NOT revisit AND (transient_error IS NULL OR retry_at > ?), fingerprint, '') AS trusted
    FROM files WHERE source = ? AND path >= ? AND path < ? AND member = '' ORDER BY path LIMIT {_CHUNK}
)
"""


def in_chunks(db: Database, source: str, start: bytes, end: bytes, now: float) -> Iterator[list[tuple[bytes, str]]]:
    """The paths in a range, in order and with their fingerprints. A thread reads each next chunk meanwhile."""

    def read_from(first: bytes) -> list[Any]:
        return db.query(_READ_CHUNK, now, source, first, end)

    with ThreadPoolExecutor(1, thread_name_prefix="pagedex-ledger") as thread:
        found = read_from(start)
        while found:
            ((count, last, paths, fingerprints),) = found
            following = thread.submit(read_from, last + b"\0") if count == _CHUNK else None
            if count:
                yield sorted(zip(map(bytes.fromhex, paths.split(" ")), json.loads(fingerprints), strict=True))
            found = following.result() if following else []

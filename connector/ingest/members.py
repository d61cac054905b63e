"""The attachments and members of a file, read from the ledger without the writer's lock."""

from contextlib import closing

from connector.documents import MEMBER, Placement
from connector.ingest.state.destination import Destination
from connector.ingest.state.ledger import Ledger
from connector.ingest.state.rows import DONE, Row

_DIRECTLY_INSIDE = f"""
SELECT * FROM files WHERE source = ? AND path = ? AND member > ? AND member < ? AND state = {DONE}
    AND NOT instr(substr(member, ?), '{MEMBER}')
ORDER BY member LIMIT ? OFFSET ?
"""


def members_of(destination: Destination, place: Placement, limit: int, offset: int) -> list[Row]:
    """By name, and without the members of those members."""
    if not destination.ledger.exists():
        return []
    with closing(Ledger(destination.ledger, create=False)) as ledger:
        prefix = place.member + MEMBER
        values = place.source, place.path, prefix, f"{place.member}!0", len(prefix) + 1, limit, offset
        return list(map(Row._make, ledger.db.query(_DIRECTLY_INSIDE, *values))) if ledger.db.format else []

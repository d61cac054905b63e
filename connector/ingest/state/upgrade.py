"""Bringing a destination's ledger and source list from format 1 to the present one."""

from contextlib import closing

from connector.errors import StoreError
from connector.ingest.state import database
from connector.ingest.state.destination import Destination


def is_outdated(destination: Destination) -> bool:
    """Goes by the ledger, which is upgraded last. A damaged one is left to the next pass."""
    try:
        database.Database(destination.ledger, create=False).close()
    except StoreError as error:
        return isinstance(error, database.OutdatedLedgerError)
    return False


def upgrade(destination: Destination) -> None:
    """The caller holds the destination's lock. Each file changes in one step, so a kill leaves it old or new."""
    from connector.ingest.state.source_list import upgrade_source_list

    upgrade_source_list(destination.source_list)
    for path in (destination.staged_ledger, destination.ledger):
        if path.exists():
            with closing(database.Database(path, create=True)):
                pass

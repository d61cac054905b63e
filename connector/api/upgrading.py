"""Migrating what an earlier release stored, before its first use."""

from connector.errors import LockedError, StoreError
from connector.index.base import Index
from connector.index.stored import UPGRADE_REMEDY
from connector.ingest.state.destination import Destination


def upgrade_if_outdated(destination: Destination, index: Index | None, *, ledger: bool = True) -> None:
    """Looks at the `index`, if given, and at the ledger, if wanted. The lock is taken only if there is work."""
    if (index and index.outdated()) or (ledger and _ledger_is_outdated(destination)):
        try:
            with destination.lock("upgrade"):
                upgrade(destination, index)
        except (LockedError, StoreError) as error:
            message = f"the stored data is from an earlier Pagedex, and could not be upgraded: {error.message}"
            raise type(error)(message, "; then, ".join(filter(None, [error.remedy, UPGRADE_REMEDY]))) from error


def upgrade(destination: Destination, index: Index | None) -> None:
    """The caller holds the destination's lock."""
    from connector.ingest.state import upgrade as state

    if state.is_outdated(destination):
        state.upgrade(destination)
    if index and index.outdated():
        index.prepare()


def _ledger_is_outdated(destination: Destination) -> bool:
    from connector.ingest.state.upgrade import is_outdated

    return is_outdated(destination)

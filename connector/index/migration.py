"""Migrating an index from format 1, by writing its stored pages into a new one."""

import logging
import time
from collections.abc import Iterable
from threading import Lock

from connector.errors import StoreError
from connector.index.base import Index
from connector.index.format1 import upgraded
from connector.index.stored import whole_files
from connector.model import Document

_SECONDS_BETWEEN_REPORTS = 5
_ONE_AT_A_TIME = Lock()  # a daemon's passes all prepare the index
_log = logging.getLogger(__name__)


def migrate(index: Index, documents: Iterable[Document], total: int) -> None:
    """The old index is only read until the new one is whole, so after a kill the next command begins again.

    The stamp is kept, and with it the ledger's trust in the index.
    """
    with _ONE_AT_A_TIME:
        if index.outdated():
            _rewrite(index, documents, total)


def _rewrite(index: Index, documents: Iterable[Document], total: int) -> None:
    _log.warning("upgrading the index at %s, which has %s pages", index.describe(), f"{total:,}")
    done, reported = 0, time.monotonic()
    with index.start_rebuild(index.stamp()) as staged:
        for batch in whole_files(map(upgraded, documents)):
            if refused := staged.restore(batch):
                raise StoreError(
                    f"the index is left as it was, as the upgraded one refused a page: {next(iter(refused.values()))}",
                    "correct its mapping or settings",
                )
            done += sum(map(len, batch))
            if time.monotonic() - reported >= _SECONDS_BETWEEN_REPORTS:
                _log.warning("upgraded %s of %s pages", f"{done:,}", f"{total:,}")
                reported = time.monotonic()
        staged.refresh()
        if sum(staged.sources().values()) != done:  # on a server, a writer with another data folder began anew
            raise StoreError(f"another process is upgrading the index at {index.describe()}", "wait for it to finish")
        index.finish_rebuild(staged)

"""Later stages: slow work that improves pages which are already searchable.

The writer notes in the ledger what is pending, in the transaction that finishes a file, so a kill loses nothing.
"""

import logging
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence

from connector.errors import PagedexError, StoreError
from connector.execution.base import CancelToken
from connector.ingest.extract.extractor import Extracted
from connector.ingest.state.ledger import OWN, Ledger
from connector.ingest.state.rows import Row

log = logging.getLogger(__name__)


class Stage(ABC):
    name: str
    setting: str = ""
    """When this changes, or is first set, every file with pages is pending for the stage again."""
    files_at_once: int = 1

    @abstractmethod
    def pages_to_do(self, found: Extracted) -> int:
        """How many pages of a file or member that is being written wait for this stage."""

    @abstractmethod
    def run(self, rows: Sequence[Row], token: CancelToken) -> None:
        """Do the work for these files, durably. It may be asked again after a kill, or for a copy of a finished file.

        A `PagedexError` delays the stage: its files stay pending.
        """


def run_stages(stages: Sequence[Stage], ledger: Ledger, sources: Collection[str], token: CancelToken) -> None:
    """Work off what is pending in these sources, one stage after another."""
    for stage in stages:
        if stage.setting != (ledger.note(OWN, f"stage {stage.name}") or ""):
            with ledger.db.transaction():
                ledger.pending.add_all(stage.name)
                ledger.set_note(OWN, f"stage {stage.name}", stage.setting)
        try:
            for rows in ledger.pending.files(stage.name, sources, stage.files_at_once):
                stage.run(rows, token)
                ledger.pending.finish(stage.name, rows)
        except StoreError:
            raise
        except PagedexError as error:
            log.warning("the %s stage is delayed: %s", stage.name, error)

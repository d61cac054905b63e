"""What the parts of one pass share."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from threading import Lock

from connector.execution.base import CancelToken
from connector.execution.tasks import FileInfo
from connector.index.base import Index
from connector.ingest.extract.extractor import Extractor
from connector.ingest.state.destination import Shard
from connector.ingest.state.ledger import Ledger
from connector.ingest.state.rows import TROUBLED, Row
from connector.ingest.sync.locks import Claims
from connector.ingest.sync.report import Options, Report
from connector.ingest.sync.worklist import Worklist


@dataclass(frozen=True)
class Site:
    """What passes work on. Several may do so at once.

    `lost_lately` counts the files that each source has lost in passes over its parts, since its last whole one.
    """

    index: Index
    ledger: Ledger
    extractor: Extractor
    shard: Shard | None = None
    claims: Claims = field(default_factory=Claims)
    adopting: Lock = field(default_factory=Lock)
    lost_lately: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Context:
    """Rows with a revision above `started` were written since the pass began."""

    site: Site
    options: Options
    token: CancelToken
    report: Report
    worklist: Worklist
    started: int

    def finished_with(self, info: FileInfo) -> Iterable[Row]:
        """Finished files that have these bytes, and whose pages are in the index that this pass writes."""
        if not info.checksum or not info.size:
            return []
        newer_than = self.started if self.options.rebuild else -1
        return self.site.ledger.with_checksum(info.checksum, info.media_type, newer_than)

    def usable(self, row: Row, location: str, strategy: str | None) -> bool:
        """Whether the row's documents are those that parsing its bytes at this location would give."""
        if row.recipe is None:
            return False
        extractor, recipe = self.site.extractor, self.site.ledger.recipe(row.recipe)
        parser = extractor.choose(row.media_type, location, strategy).parser
        if row.revision <= self.started and (
            self.options.rebuild
            or (self.options.retry_failed and row.status in TROUBLED)
            or (self.options.reparse_outdated and extractor.recipes.outdated(recipe, parser))
        ):
            return False
        return extractor.recipes.holds(recipe, parser, location.rpartition("/")[2], row.info, row.high)

"""Telling whether stored pages are still those that the settings, and the options of this pass, would give."""

import hashlib
from dataclasses import dataclass

from connector.ingest.extract.extractor import Extractor
from connector.ingest.extract.jobs import Job
from connector.ingest.extract.recipes import is_pending
from connector.ingest.state.ledger import Ledger
from connector.ingest.state.rows import DONE, TROUBLED, Row, chunks
from connector.ingest.sync.report import Options
from connector.model import display_path
from connector.sources.opening import without_secrets
from connector.sources.settings import SourceSettings
from connector.strategies import recipe


@dataclass(frozen=True)
class Validity:
    """Rows with a revision above `started` were written since the pass began."""

    ledger: Ledger
    extractor: Extractor
    options: Options
    started: int

    @property
    def oldest_revision(self) -> int:
        """Only the pages of rows above it are in the index that this pass writes."""
        return self.started if self.options.rebuild else -1

    def holds(self, row: Row, job: Job) -> bool:
        """Whether the row's pages are those that the job would give."""
        if row.recipe is None:
            return False
        recipes, stored, parser = self.extractor.recipes, self.ledger.recipe(row.recipe), job.choice.parser
        if row.revision <= self.started and (
            self.options.rebuild
            or (self.options.finish and is_pending(stored))
            or (self.options.retry_failed and row.status in TROUBLED)
            or (self.options.reparse_outdated and recipes.outdated(stored, parser))
        ):
            return False
        return recipes.holds(stored, parser, job.name, row.info, row.high)

    def mark_outdated_files(self, source: SourceSettings) -> None:
        """Before a source is listed: ask for a visit to each file that would now get other documents."""
        ledger, options, composite, name = self.ledger, self.options, self.extractor.composite, source.name
        # Without rules for paths, files of one type and recipe stand or fall together, and one can speak for all.
        path_rules = recipe.options(composite) if any(rule.path for rule in composite.rules) else ""
        tagging = filter(None, (source.path_tags, source.sidecars))  # left out if unset, as format 1 had neither
        now = {
            "placement": _digest(
                without_secrets(source.url), source.link_prefix, sorted(source.tags.items()), *tagging
            ),
            "types": _digest(composite.types.custom),
            "parsing": _digest(path_rules, vars(self.extractor.limits), source.strategy),
        }
        then = ledger.note(name, "settings") or now
        if options.rebuild or then["types"] != now["types"]:
            ledger.revisit_all(name, distrust_fingerprints=True)
        elif then["placement"] != now["placement"]:
            ledger.revisit_all(name, distrust_fingerprints=False)
        elif (
            then["parsing"] != now["parsing"]
            or options.retry_failed
            or options.reparse_outdated
            or not all(self._is_current(usage.sample, source) for usage in ledger.usages(name))
        ):
            stale = (row.path for row in ledger.rows(name, f"state = {DONE}") if not self._is_current(row, source))
            for paths in chunks(stale, 5000):
                ledger.ask_to_revisit(name, paths)
        if ledger.note(name, "settings") != now:
            ledger.set_note(name, "settings", now)

    def _is_current(self, row: Row, source: SourceSettings) -> bool:
        job = self.extractor.job(display_path(row.path), row.info, source.strategy, row.member)
        return row.recipe is None or self.holds(row, job)


def _digest(*values: object) -> str:
    return hashlib.sha256(ascii(values).encode()).hexdigest()[:16]

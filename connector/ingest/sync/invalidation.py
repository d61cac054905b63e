"""Before a source is listed: finding the files that a change of settings affects."""

import hashlib

from connector.ingest.state.rows import DONE, Row, chunks
from connector.ingest.sync.context import Context
from connector.model import display_path
from connector.sources.opening import without_secrets
from connector.sources.settings import SourceSettings
from connector.strategies import recipe


def review(context: Context, source: SourceSettings) -> None:
    """Ask for a visit to each file that the settings, or the options of this pass, may give other documents."""
    ledger, options, name = context.site.ledger, context.options, source.name
    now = {
        "placement": _digest(without_secrets(source.url), source.link_prefix, sorted(source.tags.items())),
        "types": _digest(context.site.extractor.composite.types.custom),
        "parsing": _digest(_path_rules(context), vars(context.site.extractor.limits), source.strategy),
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
        or not all(_current(context, source, usage.sample) for usage in ledger.usages(name))
    ):
        stale = (row.path for row in ledger.rows(name, f"state = {DONE}") if not _current(context, source, row))
        for paths in chunks(stale, 5000):
            ledger.ask_to_revisit(name, paths)
    if ledger.note(name, "settings") != now:
        ledger.set_note(name, "settings", now)


def _path_rules(context: Context) -> str:
    """Without rules for paths, files of one type and recipe stand or fall together, and one can speak for all."""
    composite = context.site.extractor.composite
    return recipe.options(composite) if any(rule.path for rule in composite.rules) else ""


def _current(context: Context, source: SourceSettings, row: Row) -> bool:
    return row.recipe is None or context.usable(row, display_path(row.path) + row.member, source.strategy)


def _digest(*values: object) -> str:
    return hashlib.sha256(ascii(values).encode()).hexdigest()[:16]

"""Why the index may lack something of a source, which is said beside the results of a search."""

from connector.daemon.engine import Engine

_PASSES = {"listing", "changes", "request"}


def unfinished(engine: Engine) -> dict[str, list[str]]:
    """For each source: `first_pass`, `indexing`, `stalled`, and the names of the later stages that have work left."""
    ledger = engine.indexer.ledger
    passes = [work for work in engine.work() if work.kind in _PASSES and work.report.visited < work.report.planned]
    found = {}
    for name in list(engine.targets):
        last = ledger.note(name, "last_pass")
        causes = {
            "first_pass": not last,
            "indexing": last and any(name in work.sources for work in passes),
            "stalled": engine.trouble or (last and any(each["status"] == "unlisted" for each in last["problems"])),
        }
        stages = [stage for stage, _, _ in ledger.pending.totals(name)]
        found[name] = [cause for cause, holds in causes.items() if holds] + stages
    return found

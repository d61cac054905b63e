"""What the daemon is doing, and why the index may still lack something of a source."""

import time
from typing import Any

from connector.daemon.engine import Engine

_PASSES = {"listing", "changes", "request"}


def activity(engine: Engine) -> dict[str, Any]:
    """The fields of `connector.web.schema.DaemonState`, except `started`."""
    stages_are_due = engine.stages_are_due()  # asked first, so that stages which start meanwhile are in `work`
    work = [each for each in engine.running.all() if each.kind != "probe"]
    reports = [each.report for each in work]
    waiting, oldest = engine.schedule.backlog()
    times = [since for since in (oldest, *(each.since for each in work)) if since]
    planned, visited = sum(each.planned for each in reports), sum(each.visited for each in reports)
    if engine.trouble:
        state = "waiting"
    elif stages_are_due or any(not each.listing for each in reports):
        state = "indexing"
    else:
        state = "listing" if reports or engine.schedule.is_listing_due(time.monotonic()) else "idle"
    return {
        "state": state,
        "planned": planned,
        "visited": visited,
        "pages": sum(each.pages for each in reports),
        "backlog": waiting + planned - visited,
        "lag_seconds": round(time.monotonic() - min(times), 3) if times else 0,
        "followed": sorted(engine.followed.targets()),
        "watched": engine.followed.watched(),
        "error": engine.trouble,
    }


def unfinished(engine: Engine) -> dict[str, list[str]]:
    """For each source: `first_pass`, `indexing`, `stalled`, and the names of the later stages that have work left."""
    ledger, running = engine.indexer.ledger, engine.running.all()
    passes = [work for work in running if work.kind in _PASSES and work.report.visited < work.report.planned]
    found = {}
    for name in engine.followed.targets():
        last = ledger.note(name, "last_pass")
        causes = {
            "first_pass": not last,
            "indexing": last and any(name in work.sources for work in passes),
            "stalled": engine.trouble or (last and any(each["status"] == "unlisted" for each in last["problems"])),
        }
        stages = [stage for stage, _, _ in ledger.pending.totals(name)]
        found[name] = [cause for cause, holds in causes.items() if holds] + stages
    return found

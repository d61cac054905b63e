"""What a destination holds, read from its ledger without the writer's lock."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any

from connector.advice import source_argument
from connector.errors import ConfigError
from connector.index.base import Index, StoredFile
from connector.ingest.extract.recipes import Recipes
from connector.ingest.state.destination import Destination, Shard
from connector.ingest.state.ledger import OWN, Ledger
from connector.ingest.state.rows import FAILED, STATUSES, TROUBLED, Row
from connector.ingest.state.source_list import SourceList
from connector.ingest.sync.deletion import held_remedy
from connector.ingest.sync.recovery import compare, stored_files
from connector.ingest.sync.report import Problem
from connector.model import Limits, display_path
from connector.sources.opening import without_secrets
from connector.sources.settings import SourceSettings
from connector.strategies.routing.composite import CompositeParser

_SUMMED = ("files", "members", "pages", "failed", "pending", "outdated", "held")


@contextmanager
def _ledger(destination: Destination) -> Iterator[Ledger | None]:
    if not destination.ledger.exists():
        yield None
        return
    with closing(Ledger(destination.ledger, create=False)) as ledger:
        yield ledger if ledger.db.format else None


def summary(
    destination: Destination, source_list: SourceList, composite: CompositeParser, advise: Callable[[str], str]
) -> dict[str, Any]:
    """`pending` files wait for a visit, `held` ones for `--allow-mass-delete`, and those in `stages` for slow work."""
    with _ledger(destination) as ledger:
        sources = [_source(ledger, source, composite, advise) for source in source_list.sources()]
        return {
            **{name: sum(source[name] for source in sources) for name in _SUMMED},
            "stages": list(_stages(ledger, [source["name"] for source in sources])) if ledger else [],
            "last_run": ledger and ledger.note(OWN, "last_run"),
            "sources": sources,
        }


def _stages(ledger: Ledger, sources: list[str]) -> Iterator[dict[str, Any]]:
    """Those that have work left. The time goes by the stage's latest pace."""
    files, pages = Counter[str](), Counter[str]()
    for stage, its_files, its_pages in (total for source in sources for total in ledger.pending.totals(source)):
        files[stage] += its_files
        pages[stage] += its_pages
    for stage in sorted(files):
        latest = ledger.note(OWN, f"stage {stage}") or {}
        pace = latest.get("seconds_per_page")
        yield {
            "name": stage,
            "files": files[stage],
            "pages": pages[stage],
            "seconds_left": pace and round(pace * pages[stage], 1),
            "delayed": latest.get("delayed"),
        }


def _source(
    ledger: Ledger | None, source: SourceSettings, composite: CompositeParser, advise: Callable[[str], str]
) -> dict[str, Any]:
    name, url, recipes = source.name, without_secrets(source.url), Recipes(Limits(), ())
    totals = ledger.totals(name) if ledger else []
    notes = {key: ledger and ledger.note(name, key) for key in ("held", "last_pass", "last_good_pass")}
    problems = notes["last_pass"]["problems"] if notes["last_pass"] else []
    statuses = {status: files + members for status, files, members, *_ in totals if status}

    def outdated(row: Row) -> bool:
        parser = composite.choose(row.media_type, display_path(row.path) + row.member, source.strategy).parser
        return bool(ledger and row.recipe and recipes.outdated(ledger.recipe(row.recipe), parser))

    return {
        "name": name,
        "url": display_path(url.encode(errors="surrogateescape")),
        **{
            key: sum(total[at] for total in totals)
            for at, key in enumerate(("files", "members", "pages", "pending"), 1)
        },
        "failed": sum(statuses.get(status, 0) for status in FAILED),
        "statuses": statuses,
        "outdated": sum(usage.files for usage in ledger.usages(name) if outdated(usage.sample)) if ledger else 0,
        "outdated_remedy": advise(f"run: pagedex index --reparse-outdated {source_argument(name, url)}"),
        "held": notes["held"]["files"] if notes["held"] else 0,
        "held_because": notes["held"] and notes["held"]["reason"],
        "held_remedy": notes["held"] and advise(held_remedy(name, url)),
        "last_pass": notes["last_pass"] and notes["last_pass"]["finished"],
        "last_good_pass": notes["last_good_pass"],
        "problems": [Problem(**each).advised(advise)._asdict() for each in problems],
    }


def failures(destination: Destination, source_list: SourceList, status: str | None = None) -> Iterator[Problem]:
    """Every file of this status, or else all that are not wholly indexed for a cause that someone can remove."""
    if status and (status := status.strip().lower().replace("-", "_")) not in STATUSES:
        raise ConfigError(f"there is no status {status!r}", f"use one of {', '.join(STATUSES)}")
    with _ledger(destination) as ledger:
        for source in source_list.sources() if ledger else ():
            for row in ledger.with_status(source.name, [status] if status else TROUBLED) if ledger else ():
                path = _virtual(row)
                if row.transient_error:
                    error, _, remedy = row.transient_error.partition("\n")
                    yield Problem(source.name, path, "failed", error, remedy or None)
                else:
                    error = row.error or ("it has no text" if row.status == "empty" else "")
                    yield Problem(source.name, path, row.status, error, row.remedy)


def stamp_differs(destination: Destination, index: Index) -> bool:
    """Whether the ledger describes an index that is no longer there."""
    stamp = index.stamp()
    with _ledger(destination) as ledger:
        return bool(ledger and ledger.stamp and not ledger.knows(stamp))


def differences(
    destination: Destination, source_list: SourceList, index: Index, shard: Shard | None
) -> Iterator[Problem]:
    """Where the index is not as the ledger says."""
    exists = index.stamp() is not None
    with _ledger(destination) as ledger:
        for source in source_list.sources():
            named = source_argument(source.name, without_secrets(source.url))
            rows = ledger.by_id(source.name) if ledger else ()
            for kind, explanation, row, file in compare(
                rows, stored_files(index, source.name, shard) if exists else ()
            ):
                path = _virtual(row or file)
                heals = kind == "unfinished" or not (exists and ledger and ledger.note(source.name, "adopted"))
                yield Problem(
                    source.name, path, kind, explanation, f"run: pagedex index{'' if heals else ' --rebuild'} {named}"
                )


def _virtual(file: Row | StoredFile | None) -> str:
    return f"/{display_path(file.path)}{file.member}" if file else ""

"""`status`."""

from collections.abc import Iterator
from typing import Annotated, Any

from typer import Exit, Option

from connector.advice import source_argument
from connector.api import assembly
from connector.api.client import Pagedex
from connector.api.upgrading import upgrade_if_outdated
from connector.cli import options, terminal
from connector.cli.terminal import complain, counted, duration, explained, inert, json_line, styled
from connector.config import Settings
from connector.daemon import control
from connector.errors import LockedError, StoreError
from connector.ingest.status import stamp_differs
from connector.ingest.sync.report import FILE_COUNTS


def status(
    failed: Annotated[bool, Option("--failed", help="List each failed file with its cause and remedy.")] = False,
    files: Annotated[
        str | None,
        Option("--files", metavar="STATUS", help="List the files of a status, such as unsupported or empty."),
    ] = None,
    verify: Annotated[
        bool, Option("--verify", help="Compare the ledger with the index; exits with 1 if they differ.")
    ] = False,
    json: options.Json = False,
    shard: options.ShardText = None,
    config: options.Config = None,
    data: options.Data = None,
    url: options.Url = None,
    index_name: options.IndexName = None,
    verbose: options.Verbose = False,
) -> None:
    """Show the sources, their counts and the last run."""
    settings = options.settings_from(config, data, url, index_name, verbose, shard=shard)
    with Pagedex(settings) as pagedex:
        summary, trouble = pagedex.status() | {"daemon": _daemon(settings)}, _trouble(settings)
        lists = {"failures": pagedex.failures()} if failed else {}
        if files:
            lists["listed"] = pagedex.failures(status=files)
        if verify:
            lists["differences"] = pagedex.verify()
        found = {key: [problem._asdict() for problem in problems] for key, problems in lists.items()}
    for source in summary["sources"]:
        source["followed"] = summary["daemon"] and source["name"] in summary["daemon"]["followed"]
    if json:
        by_stage = {stage["name"]: stage["files"] for stage in summary["stages"]}
        json_line(summary | found | {"pending": by_stage, "waiting": summary["pending"]})
    else:
        print(*_lines(summary), sep="\n")
        for key, problems in found.items():
            title = f"{files} files" if key == "listed" else key
            print(f"\n{styled(title.capitalize(), 'bold')}: {len(problems):,}" if problems else f"\nNo {title}.")
            for problem in problems:
                where = f"  {problem['source']}:{problem['path']} [{problem['status']}]"
                print(inert(explained(where, problem["error"], problem["remedy"])))
    if trouble:
        complain(trouble)
    raise Exit(1 if trouble or found.get("differences") else 0)


def _daemon(settings: Settings) -> Any:
    try:
        return control.ask(assembly.destination_of(settings).folder, {"command": "status"})
    except control.NoDaemonError:
        return None


def _trouble(settings: Settings) -> str | None:
    try:
        with assembly.index_of(settings, retry_seconds=1) as index:
            upgrade_if_outdated(assembly.destination_of(settings), index)
            differs = stamp_differs(assembly.destination_of(settings), index)
    except (LockedError, StoreError) as error:
        return str(error)
    return (
        "the index was deleted or replaced, so these counts are out of date (run: pagedex index)" if differs else None
    )


def _lines(summary: dict[str, Any]) -> Iterator[str]:
    yield f"Index: {inert(summary['index'])}"
    if run := summary["last_run"]:
        counts = "".join(f", {run[kind]:,} {kind}" for kind in FILE_COUNTS if run[kind])
        yield f"Last run: {run['finished']}, {run['seconds']:.1f} s{counts}"
    if daemon := summary["daemon"]:
        error = f": {inert(daemon['error'])}" if daemon["error"] else ""
        yield f"Daemon: running since {daemon['started']}, backlog {daemon['backlog']:,}, {daemon['state']}{error}"
    yield from map(_stage_line, summary["stages"])
    if not summary["sources"]:
        yield inert(terminal.advise("No sources yet. Run: pagedex index FOLDER"))
    for source in summary["sources"]:
        yield f"\n{styled(source['name'], 'bold')}  {inert(source['url'])}"
        yield from (f"  {inert(line)}" for line in _source_lines(source))


def _stage_line(stage: dict[str, Any]) -> str:
    left = f", about {duration(stage['seconds_left'])}" if stage["seconds_left"] else ""
    delay = f"; delayed: {stage['delayed']}" if stage["delayed"] else ""
    return inert(
        f"Pending {stage['name']}: {counted(stage['files'], 'file')}, {counted(stage['pages'], 'page')}{left}{delay}"
    )


def _source_lines(source: dict[str, Any]) -> Iterator[str]:
    members = f" with {counted(source['members'], 'member')}" if source["members"] else ""
    yield f"{counted(source['files'], 'file')}{members}, {counted(source['pages'], 'page')}"
    if others := [f"{count:,} {status}" for status, count in sorted(source["statuses"].items()) if status != "ok"]:
        yield ", ".join(others)
    yield f"last complete pass: {source['last_good_pass'] or 'none yet'}"
    if source["followed"] is False:
        remedy = f"run: pagedex index {source_argument(source['name'], source['url'])}"
        yield f"not followed by the daemon, so it may be out of date ({terminal.advise(remedy)})"
    if source["pending"]:
        yield f"{counted(source['pending'], 'file')} to be looked at again in the next pass"
    if source["outdated"]:
        yield f"{counted(source['outdated'], 'file')} from an older parser ({source['outdated_remedy']})"
    if source["held"]:
        held = f"{counted(source['held'], 'deletion')} held"
        yield explained(held, source["held_because"], source["held_remedy"])
    for problem in source["problems"]:
        yield explained(problem["path"], problem["error"], problem["remedy"])

"""`parse`."""

import sys
from collections.abc import Iterator
from contextlib import closing
from itertools import chain
from typing import Annotated

from typer import Argument, Exit, Option

from connector.api.parsing import FileParser, Parsed, file_parser
from connector.blocks.markdown import to_markdown
from connector.cli import options
from connector.cli.terminal import complain, counted, explained, inert, json_line
from connector.content.serializer import XhtmlSerializer
from connector.content.writer import XhtmlWriter
from connector.errors import ConfigError, PagedexError
from connector.execution.threads import Threads
from connector.ingest.state.rows import FAILED
from connector.strategies.results.result import Step


def parse(
    files: Annotated[list[str], Argument(metavar="FILE...")],
    strategy: options.Strategy = None,
    preset: Annotated[
        str | None, Option("--preset", metavar="NAME", help="default, maximum-metadata, try-each or fastest.")
    ] = None,
    docx_pages: options.DocxPages = None,
    text: Annotated[bool, Option("--text", help="Print the text, with a form feed after each page.")] = False,
    markdown: Annotated[bool, Option("--markdown", help="Print Markdown, with a form feed after each page.")] = False,
    xhtml: Annotated[bool, Option("--xhtml", help="Print the parser's XHTML.")] = False,
    explain: Annotated[bool, Option("--explain", help="Print the type, the rule and each attempt.")] = False,
    workers: options.Workers = None,
    config: options.Config = None,
    data: options.Data = None,
    url: options.Url = None,
    index_name: options.IndexName = None,
    verbose: options.Verbose = False,
) -> None:
    """Print the page documents of files as JSON lines. No index is touched."""
    if text + markdown + xhtml + explain > 1:
        raise ConfigError("give only one of --text, --markdown, --xhtml and --explain")
    settings = options.settings_from(
        config, data, url, index_name, verbose, workers=workers, preset=preset, docx_pages=docx_pages, cluster=""
    )
    statuses = {0}
    with file_parser(settings, strategy, keep_xhtml=xhtml) as parser:
        for parsed in _in_order(parser, files):
            if isinstance(parsed, PagedexError):
                complain(str(parsed))
                statuses.add(2 if isinstance(parsed, ConfigError) else 3)
                continue
            if explain:
                _print_explanation(parser, parsed)
            elif markdown:
                _print_markdown(parser, parsed)
            else:
                (_print_text if text else _print_xhtml if xhtml else _print_documents)(parsed)
            first = parsed.documents[0]
            if "error" in first["parse"]:
                complain(explained(first["path"]["real"], first["parse"]["error"], first["parse"].get("remedy")))
            statuses.add(3 if first["parse"]["status"] in FAILED else 0)
    raise Exit(2 if 2 in statuses else max(statuses))


def _in_order(parser: FileParser, files: list[str]) -> Iterator[Parsed | PagedexError]:
    """A few files are parsed ahead; their members follow when it is their turn."""

    def begin(file: str) -> Iterator[Parsed | PagedexError]:
        family = parser.parse(file)
        try:
            return chain([next(family)], family)
        except PagedexError as error:
            return iter([error])

    with closing(Threads(parser.extractor.executor.size)) as threads:
        try:
            yield from chain.from_iterable(threads.map(begin, files))
        finally:
            parser.token.cancelled.set()


def _print_documents(parsed: Parsed) -> None:
    for document in parsed.documents:
        json_line(document)


def _print_text(parsed: Parsed) -> None:
    for page in parsed.found.result.pages if parsed.found.result else ():
        print(page.full_text, end="\n\f")


def _print_markdown(parser: FileParser, parsed: Parsed) -> None:
    """The form feed has a line of its own, so that it ends a table and leaves the next page's first block whole."""
    for blocks in parser.blocks(parsed):
        print(to_markdown(blocks), end="\n\n\f\n")


def _print_xhtml(parsed: Parsed) -> None:
    """Pages that were merged from several parsers are written afresh."""
    result = parsed.found.result
    if parsed.found.job.member or not result:
        return
    serializer = XhtmlSerializer()
    if result.xhtml is None:
        out = XhtmlWriter(serializer)
        with out.document():
            for page in result.pages:
                out.copy_page(page)
    sys.stdout.buffer.write((result.xhtml or serializer.getvalue()).encode())


def _print_explanation(parser: FileParser, parsed: Parsed) -> None:
    first, result = parsed.documents[0], parsed.found.result
    media_type, *ancestors = parser.extractor.composite.types.lineage(parsed.found.job.info.media_type)
    lines = [first["path"]["real"], f"  type       {media_type}", f"  ancestors  {' > '.join(ancestors) or 'none'}"]
    lines.append(f"  rule       {parsed.found.job.choice.reason}")
    if result and result.step:
        lines += ["  attempts", *_step_lines(result.step, depth=2)]
    lines.append(f"  winner     {', '.join(first['parse'].get('parsers', ())) or 'none'}")
    lines.append(f"  status     {first['parse']['status']}, {counted(first['page']['count'], 'page')}")
    print(*map(inert, lines), sep="\n")


def _step_lines(step: Step, depth: int) -> Iterator[str]:
    facts = [
        counted(step.pages, "page"),
        *([] if step.score is None else [f"score {step.score:.4g}"]),
        f"{step.seconds:.2f} s",
    ]
    yield f"{'  ' * depth}{step.name}: {step.outcome} [{', '.join(facts)}]{' <- chosen' if step.chosen else ''}"
    for inner in step.steps:
        yield from _step_lines(inner, depth + 1)

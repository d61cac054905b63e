"""The `pagedex` command: arguments in, results out."""

import atexit
import gc
import os
import sys
from importlib import import_module
from typing import Annotated

import typer

from connector.cli.terminal import complain
from connector.errors import PagedexError

_COMMANDS = ("index", "search", "parse", "run", "mcp", "status", "export", "copy", "remove", "doctor", "convert-config")
_OBJECTS_PER_COLLECTION = 50_000  # at Python's 700, a pass keeps searching the batch that waits to be written


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"pagedex {version('pagedex')}")
        raise typer.Exit


def _root(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """Index folders of documents page by page, and search them."""


def application(command: str = "") -> typer.Typer:
    """With just that command, if it is one: each imports what it needs, and a search should not wait for the rest."""
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_root)
    for name in [command] if command in _COMMANDS else _COMMANDS:
        module = name.replace("-", "_")
        function = getattr(import_module(f"{__name__}.{module}"), module)
        # In a query, -word excludes a word.
        settings = {"ignore_unknown_options": True} if name == "search" else None
        app.command(name, context_settings=settings)(function)
    return app


def main() -> None:
    command, *rest = sys.argv[1:] or [""]
    if command in {"search", "index", "run"}:
        gc.set_threshold(_OBJECTS_PER_COLLECTION)
        atexit.register(gc.freeze)  # the process is ending, so there is no point in looking for cycles
    if command == "search":
        from connector.cli.search import shield_exclusions

        rest = shield_exclusions(rest)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app = application(command)
        gc.freeze()  # what was imported stays, so it need not be searched for cycles
        app([command, *rest] if command else [], prog_name="pagedex")
    except PagedexError as error:
        complain(str(error))
        sys.exit(2 if command == "search" else error.exit_code)
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error))
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python reports it again as it exits
        sys.exit(2 if command == "search" else 1)

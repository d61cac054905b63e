"""What programs, scripts and configurations may rely on. A line of `public.txt` that was released is never removed."""

import dataclasses
import inspect
import re
import typing
from pathlib import Path

import typer.main

import connector
from connector.cli import application
from connector.config import DaemonSettings, Settings
from connector.daemon.metrics import Counters
from connector.index.results import Facet, FileHits, Hit, Results
from connector.ingest.sync.report import Problem
from connector.parsers import registry
from connector.web.access import Access
from connector.web.app import create_app

PINNED = Path(__file__).with_name("public.txt")
METHODS = {
    "CompositeParser": [],
    "Metadata": ["add", "set", "get", "get_all", "as_dict"],
    "Pagedex": ["index", "remove", "search", "search_all", "export", "status", "failures", "verify", "close"],
    "Parser": ["parse", "unavailable", "page_count"],
    "XhtmlWriter": ["page", "sections", "element", "text", "paragraph", "heading", "row", "block", "embed"],
}


def arguments(name, function):
    """A positional argument is pinned with its position."""
    yield f"python {name}"
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    for at, each in enumerate(parameters):
        position = "" if each.kind in {each.KEYWORD_ONLY, each.VAR_KEYWORD} else f"{at}:"
        required = each.default is each.empty and each.kind not in {each.VAR_KEYWORD, each.VAR_POSITIONAL}
        yield f"python {name}({position}{each.name}{'' if required else '='})"


def python():
    for name in connector.__all__:
        public = getattr(connector, name)
        yield from arguments(name, public)
        for method in METHODS.get(name, ()):
            yield from arguments(f"{name}.{method}", getattr(public, method))
    for result in (Results, FileHits, Hit, Facet, Problem):
        yield from (f"python {result.__name__}.{name}" for name in inspect.signature(result).parameters)


def commands():
    for name, command in typer.main.get_command(application()).commands.items():
        for parameter in command.params:
            yield from (f"command {name} {flag}" for flag in parameter.opts if flag.startswith("-"))
            yield from [f"variable {parameter.envvar}"] if parameter.envvar else []


def keys(place, annotation):
    if dataclasses.is_dataclass(annotation):
        hints = typing.get_type_hints(annotation)
        for name in inspect.signature(annotation).parameters:
            yield f"setting {place}{name}"
            yield from keys(f"{place}{name}.", hints[name])
    for inner in typing.get_args(annotation):
        yield from keys(place, inner)


def parsers():
    for name, cls in registry.built_in().items():
        yield f"parser {name}"
        yield from (f"parser {name} {option}" for option in inspect.signature(cls).parameters)


def http():
    for path, methods in create_app(None, Access.of(DaemonSettings())).openapi()["paths"].items():
        for method, operation in methods.items():
            yield f"route {method.upper()} {path}"
            yield from (f"route {method.upper()} {path} {each['name']}" for each in operation.get("parameters", ()))
    status = {"sources": [], "daemon": {"backlog": 0, "lag_seconds": 0, "error": None}}
    yield from (
        f"metric {name}"
        for name in re.findall(r"# TYPE (pagedex_\w+)(?<!_created) ", Counters(lambda: status).text().decode())
    )


def surface():
    return sorted({*python(), *commands(), *keys("", Settings), *parsers(), *http()})


def test_nothing_public_is_gone():
    assert sorted(set(PINNED.read_text().splitlines()) - set(surface())) == []


def test_nothing_becomes_public_by_accident():
    assert sorted(set(surface()) - set(PINNED.read_text().splitlines())) == []

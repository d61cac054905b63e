"""What an attempt, or a strategy made of attempts, comes to."""

from dataclasses import dataclass, field
from pathlib import Path

from connector.content.metadata import Metadata
from connector.model import Page
from connector.parsers.base import Parser


@dataclass(frozen=True)
class Failure:
    """Why a parse is incomplete. `status` is `failed`, `encrypted`, `too_large`, `unsupported` or `needs_ocr`.

    `limits` names the fields of `Limits` that stood in the way.
    """

    message: str
    remedy: str | None = None
    status: str = "failed"
    transient: bool = False
    limits: tuple[str, ...] = ()


@dataclass(frozen=True)
class Member:
    """An attachment or archive member, spooled to a temporary file."""

    name: str
    path: Path
    size: int


@dataclass(frozen=True)
class Step:
    """One line of `parse --explain`: an attempt, or a strategy with its attempts as `steps`."""

    name: str
    outcome: str
    seconds: float = 0.0
    pages: int = 0
    score: float | None = None
    chosen: bool = False
    steps: tuple["Step", ...] = ()


@dataclass(frozen=True)
class Result:
    """Pages in order, and all else that was found. With both pages and a `failure`, the pages are partial.

    `parsers` names those whose output is in the result. `consulted` holds every parser that ran or would have run
    had it been available: a change in their options, and no others, can change the result. `xhtml` is what the
    parser wrote, if the runner was asked to keep it and the pages are those of one parser.
    """

    pages: tuple[Page, ...] = ()
    metadata: Metadata = field(default_factory=Metadata)
    members: tuple[Member, ...] = ()
    failure: Failure | None = None
    parsers: tuple[str, ...] = ()
    consulted: tuple[Parser, ...] = ()
    step: Step | None = None
    xhtml: str | None = None

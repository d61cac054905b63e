"""Parsers that read through a library or program which a machine may lack."""

import shutil
from importlib.util import find_spec

from connector.parsers.base import Parser


class OptionalParser(Parser):
    """While it is `unavailable`, its files are `unsupported` and not `failed`: nothing is wrong with them."""


def missing_module(module: str, distribution: str) -> str | None:
    return None if find_spec(module) else f"pip install {distribution}"


def missing_program(program: str, debian: str, homebrew: str) -> str | None:
    return None if shutil.which(program) else f"apt install {debian}, or brew install {homebrew}"

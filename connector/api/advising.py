"""Advice for one index: each command in it gets the flags that lead there."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache

from connector.advice import with_flags
from connector.config import Settings, load
from connector.errors import ConfigError


def adviser(settings: Settings) -> Callable[[str], str]:
    flags = cache(lambda: _flags(settings))
    return lambda advice: with_flags(advice, flags()) if "pagedex " in advice else advice


def _flags(settings: Settings) -> list[str]:
    """The configuration file, and whatever was laid over it. A password in a URL is left out."""
    base, server = Settings(), settings.elasticsearch
    with suppress(ConfigError):
        base = load(settings.file) if settings.file else base
    flags = ["-c", str(settings.file)] if settings.file else []
    if settings.data and settings.data != base.data:
        flags += ["--data", os.path.abspath(os.path.expanduser(settings.data))]
    if server.url and server.url != base.elasticsearch.url:
        in_environment = server.login and server.url == os.environ.get("PAGEDEX_URL")
        flags += [] if in_environment else ["--url", server.address]
    if server.index != base.elasticsearch.index:
        flags += ["--index", server.index]
    if settings.shard and settings.shard != base.shard:
        flags += ["--shard", settings.shard]
    return flags

"""Parsing with another program or a server."""

from connector.parsers.external.command import CommandParser
from connector.parsers.external.tika import TikaParser

__all__ = ["CommandParser", "TikaParser"]

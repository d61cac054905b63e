"""The MCP server, through which assistants search and read. Only `server` needs the `mcp` extra."""

from importlib.util import find_spec

from connector.errors import ConfigError


def require_sdk() -> None:
    if not find_spec("mcp"):
        raise ConfigError("the MCP server needs a package that is not installed", "pip install 'pagedex[mcp]'")

"""Reading `known_hosts` as OpenSSH does. paramiko's own reader gives up on a file at a marker such as `@revoked`."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import paramiko
from paramiko.hostkeys import HostKeyEntry, HostKeys, InvalidHostKey


def host_keys(files: list[Path], host: str, port: int) -> list[Any]:
    """Every key that the host may show. The lines without a port count if there is none for this one."""
    entries, revoked = [], []
    for file in files:
        for line in file.read_text(errors="replace").splitlines():
            with suppress(InvalidHostKey, paramiko.SSHException, ValueError):
                fields = line.split()
                if fields[:1] == ["@revoked"]:
                    revoked.append(HostKeyEntry.from_line(" ".join(fields[1:])))
                elif fields and fields[0][0] not in "#@":
                    entries.append(HostKeyEntry.from_line(" ".join(fields)))
    for name in [host] if port == 22 else [f"[{host}]:{port}", host]:
        if keys := [entry.key for entry in entries if entry and _applies(entry.hostnames, name.lower())]:
            return [key for key in keys if all(key != each.key for each in revoked if each)]
    return []


def _applies(patterns: list[str], name: str) -> bool:
    matching = [pattern for pattern in patterns if _matches(pattern.removeprefix("!"), name)]
    return bool(matching) and not any(pattern.startswith("!") for pattern in matching)


def _matches(pattern: str, name: str) -> bool:
    if pattern.startswith("|1|"):
        with suppress(ValueError, AssertionError):  # paramiko asserts the length of the salt
            return bool(HostKeys.hash_host(name, pattern) == pattern)
    return bool(re.fullmatch(re.escape(pattern.lower()).replace(r"\*", ".*").replace(r"\?", "."), name))

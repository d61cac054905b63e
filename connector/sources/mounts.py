"""Where disks are mounted on this machine."""

import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

TABLE = Path("/proc/self/mountinfo")


class Mount(NamedTuple):
    point: bytes
    kind: str
    options: list[str]


def read_table(table: bytes) -> Iterator[Mount]:
    """Linux's mounts, in the order in which they were made."""
    for line in filter(None, table.split(b"\n")):
        mount, _, system = line.partition(b" - ")
        kind, *_, options = system.decode(errors="replace").split(" ")
        yield Mount(_unescaped(mount.split(b" ")[4]), kind, options.split(","))


def mount_points() -> set[bytes]:
    """Absolute paths, bind mounts included. An automounter's trigger is no disk."""
    if TABLE.exists():
        return {mount.point for mount in read_table(TABLE.read_bytes()) if mount.kind != "autofs"}
    try:
        return listed_by_mount(subprocess.run(["/sbin/mount"], capture_output=True, check=False).stdout)
    except OSError:
        return set()


def listed_by_mount(output: bytes) -> set[bytes]:
    """macOS prints lines such as `/dev/disk4s1 on /Volumes/My Disk (apfs, local)`."""
    return set(re.findall(rb"(?m)^.+? on (/.*) \((?!autofs)[^()]*\)$", output))


def _unescaped(field: bytes) -> bytes:
    return re.sub(rb"\\([0-7]{3})", lambda octal: bytes([int(octal[1], 8)]), field)

"""Where disks are mounted on this machine."""

import re
import subprocess
from pathlib import Path

_TABLE = Path("/proc/self/mounts")


def mount_points() -> set[bytes]:
    """Absolute paths, bind mounts included. An automounter's trigger is no disk."""
    if _TABLE.exists():
        rows = (line.split(b" ") for line in _TABLE.read_bytes().split(b"\n") if line)
        return {_unescaped(row[1]) for row in rows if row[2] != b"autofs"}
    try:
        return listed_by_mount(subprocess.run(["/sbin/mount"], capture_output=True, check=False).stdout)
    except OSError:
        return set()


def listed_by_mount(output: bytes) -> set[bytes]:
    """macOS prints lines such as `/dev/disk4s1 on /Volumes/My Disk (apfs, local)`."""
    return set(re.findall(rb"(?m)^.+? on (/.*) \((?!autofs)[^()]*\)$", output))


def _unescaped(field: bytes) -> bytes:
    return re.sub(rb"\\([0-7]{3})", lambda octal: bytes([int(octal[1], 8)]), field)

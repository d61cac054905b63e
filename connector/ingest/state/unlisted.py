"""The restricted sources that are hidden until they are listed: the last listing failed, or `permissions` is new.

Each is an empty file, not a note in the ledger, so that a search need not open the ledger.
"""

import os
from pathlib import Path


class Unlisted:
    def __init__(self, destination_folder: Path) -> None:
        self._folder = destination_folder / "unlisted"

    def add(self, source: str) -> None:
        self._folder.mkdir(exist_ok=True)
        self._marker(source).touch()

    def discard(self, source: str) -> None:
        self._marker(source).unlink(missing_ok=True)

    def among(self, sources: frozenset[str]) -> frozenset[str]:
        markers = self._markers()
        return frozenset(name for name in sources if self._marker(name).name in markers) if markers else frozenset()

    def copy_to(self, destination_folder: Path) -> None:
        ours, other = set(self._markers()), Unlisted(destination_folder)
        for name in ours:
            other._folder.mkdir(exist_ok=True)
            (other._folder / name).touch()
        for name in set(other._markers()) - ours:
            (other._folder / name).unlink()

    def _markers(self) -> list[str]:
        try:
            return os.listdir(self._folder)
        except FileNotFoundError:
            return []

    def _marker(self, source: str) -> Path:
        from hashlib import sha256

        return self._folder / sha256(source.encode(errors="surrogateescape")).hexdigest()

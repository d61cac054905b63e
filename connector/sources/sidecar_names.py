"""Which files are sidecars, and what each one tags."""

import re

_USUAL = rb"(?i:\.meta\.ya?ml)"


class SidecarNames:
    """`setting` is a source's `sidecars`: true, or one more name for a folder's sidecar."""

    def __init__(self, setting: bool | str) -> None:
        own = b"|" + re.escape(setting.encode()) if isinstance(setting, str) else b""
        self.of_folder = rb"(?:" + _USUAL + own + rb")\Z"
        self._is_of_folder = re.compile(self.of_folder).match
        self._ending = re.compile(_USUAL + rb"\Z").search

    def subject(self, path: bytes) -> bytes | None:
        """The path of the folder or file that it tags, or `None` if it is no sidecar."""
        folder, _, name = path.rpartition(b"/")
        if self._is_of_folder(name):
            return folder
        return path[: found.start()] if (found := self._ending(path)) else None

"""A time limit that does not run while this process is stopped."""

import time

_LONGEST_GAP_SECONDS = 1.0


class Deadline:
    """Ask it several times a second. A longer gap means that the process was stopped, and counts as a second."""

    def __init__(self, seconds: float) -> None:
        self._left = seconds
        self._asked = time.monotonic()

    def has_passed(self) -> bool:
        before, self._asked = self._asked, time.monotonic()
        self._left -= min(self._asked - before, _LONGEST_GAP_SECONDS)
        return self._left < 0

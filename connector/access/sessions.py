"""Signing in with a password, and the sessions that it starts. Both live in memory, so a restart signs everyone out."""

import hashlib
import secrets
import time
from collections.abc import Callable
from threading import Lock

from cachetools import TTLCache

from connector.access.principals import fold
from connector.access.readers import MAX_NAME_CHARACTERS, Readers
from connector.errors import ThrottledError

GUESSES_PER_ACCOUNT = 5
GUESSES_PER_ADDRESS = 100  # a whole office may come from the address of one proxy
GUESS_SECONDS = 300

_MOST_KEPT = 100_000


class Sessions:
    """Who is behind each cookie. Only digests are kept, so the time of a look-up says nothing about a cookie."""

    def __init__(self, seconds: float, clock: Callable[[], float] = time.time) -> None:
        self._names: TTLCache[bytes, str] = TTLCache(_MOST_KEPT, seconds, clock)
        self._lock = Lock()

    def start(self, name: str) -> str:
        cookie = secrets.token_urlsafe(32)
        with self._lock:
            self._names[_digest(cookie)] = name
        return cookie

    def name(self, cookie: str) -> str | None:
        with self._lock:
            return self._names.get(_digest(cookie))

    def end(self, cookie: str) -> None:
        with self._lock:
            self._names.pop(_digest(cookie), None)


class Throttle:
    """Allows `most` guesses for each key. A guess counts from its start, so sending many at once gains nothing."""

    def __init__(self, most: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._most = most
        self._taken: TTLCache[tuple[str, int], bool] = TTLCache(_MOST_KEPT, GUESS_SECONDS, clock)
        self._lock = Lock()

    def begin(self, key: str) -> tuple[str, int]:
        """Take one of the key's guesses, which comes back after `GUESS_SECONDS`."""
        with self._lock:
            guess = next(((key, at) for at in range(self._most) if (key, at) not in self._taken), None)
            if guess is None:
                raise ThrottledError("too many wrong guesses", f"try again in {GUESS_SECONDS // 60} minutes")
            self._taken[guess] = True
        return guess

    def give_back(self, guess: tuple[str, int]) -> None:
        with self._lock:
            self._taken.pop(guess, None)


class Passwords:
    """Checks passwords against the directory."""

    def __init__(self, readers: Readers, clock: Callable[[], float] = time.monotonic) -> None:
        self._directory = readers.directory
        self._accounts = Throttle(GUESSES_PER_ACCOUNT, clock)
        self._addresses = Throttle(GUESSES_PER_ADDRESS, clock)

    def check(self, name: str, password: str, address: str) -> str | None:
        """The account's own name if the password is right. An unknown name is treated just as a wrong password."""
        name = name.strip()
        if not self._directory or not 0 < len(name) <= MAX_NAME_CHARACTERS or not name.isprintable():
            return None
        from_address = self._addresses.begin(address)
        try:
            account = self._directory.find(name)
        except Exception:
            self._addresses.give_back(from_address)
            raise
        for_account = self._accounts.begin(fold(account.name if account else name))  # however it was spelt
        if not account or not self._directory.accepts(account, password):
            return None
        self._accounts.give_back(for_account)
        self._addresses.give_back(from_address)
        return account.name


def _digest(cookie: str) -> bytes:
    return hashlib.sha256(cookie.encode()).digest()

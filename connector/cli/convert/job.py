"""Reading an FSCrawler job's settings, and keeping track of those that nothing has used."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import yaml

from connector.errors import ConfigError

MAX_SETTINGS = 10_000

_REFERENCE = re.compile(r"\$\{(?:env:)?([\w.]+)(?::=([^}]*))?\}")
_SIZE = re.compile(r"(\d+(?:\.\d+)?) *([kmgtp]?)b?")


def flattened(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    """FSCrawler reads `fs: {url: x}` and `fs.url: x` alike."""
    if isinstance(value, dict) and value:
        for name, inner in value.items():
            yield from flattened(inner, f"{key}.{name}" if key else str(name))
    else:
        yield key, value


def read_settings(text: str) -> dict[str, Any]:
    """An error quotes no line of the file, which may hold a password."""
    text = text.removeprefix("\ufeff")
    try:
        data = json.loads(text) if re.match(r'\s*\{\s*"', text) else yaml.safe_load(text)
        if not isinstance(data, dict | None):
            raise ConfigError("not the settings of an FSCrawler job", "give its _settings.yaml")
        settings = list(islice(flattened(data), MAX_SETTINGS + 1))
    except json.JSONDecodeError as error:
        raise ConfigError(f"line {error.lineno} is not valid JSON: {error.msg}") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f"line {mark.line + 1}" if mark else "it"
        raise ConfigError(f"{where} is not valid YAML", "a pattern that starts with * needs quotes") from None
    if len(settings) > MAX_SETTINGS:
        raise ConfigError(f"more than {MAX_SETTINGS} settings")
    return {key: value for key, value in settings if value not in (None, "", [], {})}


class Job:
    """Each setting is taken once. What stays in `left` has not been converted."""

    def __init__(self, settings: dict[str, Any], folder: str) -> None:
        self.left = dict(settings)
        self.warnings: list[str] = []
        self.name = folder
        self.name = self.text("name") or folder

    def warn(self, key: str, message: str) -> None:
        self.warnings.append(f"{key}: {message}")

    def scalar(self, key: str, value: Any) -> str:
        """A value as text. A variable without a default stays a variable."""

        def resolved(reference: re.Match[str]) -> str:
            name, default = reference.groups()
            if name == "name":
                return self.name
            if default is not None:
                self.warn(key, f"has its default value, and no longer depends on {name}")
                return str(default)
            variable = name.replace(".", "_").upper() if "." in name else name
            self.warn(key, f"needs the environment variable {variable}")
            return f"${{{variable}}}"

        if isinstance(value, list | dict):
            raise ConfigError(f"{key}: should be one value")
        return _REFERENCE.sub(resolved, str(value)).strip()

    def text(self, *keys: str) -> str:
        """The first of these settings that is there."""
        found = [self.scalar(key, self.left.pop(key)) for key in keys if key in self.left]
        return found[0] if found else ""

    def items(self, key: str) -> list[Any]:
        value = self.left.pop(key, [])
        return [item for item in value if item is not None] if isinstance(value, list) else str(value).split(",")

    def flag(self, key: str, default: bool) -> bool:
        word = self.text(key).lower()
        if word not in ("true", "false", ""):
            self.warn(key, "left out, as it is neither true nor false")
        return {"true": True, "false": False}.get(word, default)

    def size(self, key: str) -> int | None:
        """Bytes. FSCrawler's units are powers of 1024."""
        text = self.text(key).lower()
        if (found := _SIZE.fullmatch(text)) and (
            size := int(float(found[1]) * 1024 ** " kmgtp".index(found[2] or " "))
        ):
            return size
        if text:
            self.warn(key, "left out, as it is not a size such as 10mb")
        return None

    def secret(self, key: str, variable: str, value: Any = None) -> str | None:
        """A reference to an environment variable, in place of a secret that the job has."""
        if (value := self.left.pop(key, value)) is None:
            return None
        if (own := _REFERENCE.fullmatch(str(value))) and "." not in own[1]:
            variable = own[1]
        self.warn(key, f"not copied; put it in the environment variable {variable}")
        return f"${{{variable}}}"

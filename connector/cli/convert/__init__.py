"""Other tools' settings as a Pagedex configuration."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from connector.cli.convert import fscrawler, tika
from connector.cli.convert.job import read_settings
from connector.cli.convert.result import Converted
from connector.content.decoding import decode
from connector.errors import ConfigError
from connector.model import MB

__all__ = ["Converted", "convert_file"]

_JOB_SETTINGS = ("_settings.yaml", "_settings.json", "_settings")
_SUFFIXES = (".yaml", ".yml", ".json")


def convert_file(kind: str, path: Path) -> Converted:
    """`kind` is `fscrawler` or `tika`."""
    kind = kind.lower()
    if kind not in ("fscrawler", "tika"):
        raise ConfigError(f"the settings of {kind!r} cannot be converted", "use fscrawler or tika")
    if kind == "tika":
        with _reading(path) as data:
            return tika.convert(data)
    settings: dict[str, Any] = {}
    for file in (files := _job_files(path)):
        with _reading(file) as data:
            settings |= read_settings(decode(data))
    folder = files[0].absolute().parent
    with _naming(path):
        return fscrawler.convert(settings, (folder.parent if folder.name == "_settings" else folder).name)


def _job_files(path: Path) -> list[Path]:
    """A job's folder stands for the first that it has of three names. Of a folder's files, the later name wins."""
    with _naming(path):
        if not path.is_dir():
            return [path]
        found = next((path / name for name in _JOB_SETTINGS if (path / name).exists()), path)
        if found.is_file():
            return [found]
        files = sorted(each for each in found.iterdir() if each.suffix.lower() in _SUFFIXES and each.name[0] != ".")
        if not files:
            raise ConfigError("holds no settings", "give a job's folder, its _settings.yaml or its _settings folder")
        return files


@contextmanager
def _reading(path: Path) -> Iterator[bytes]:
    with _naming(path), path.open("rb") as file:
        if len(data := file.read(MB + 1)) > MB:
            raise ConfigError("larger than 1 MB, which no settings file is")
        yield data


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}") from error
    except ConfigError as error:
        raise ConfigError(f"{path}: {error.message}", error.remedy) from None

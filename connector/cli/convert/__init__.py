"""Other tools' settings as a Pagedex configuration."""

from pathlib import Path

from connector.cli.convert import fscrawler, tika
from connector.cli.convert.result import Converted
from connector.content.decoding import decode
from connector.errors import ConfigError
from connector.model import MB

__all__ = ["Converted", "convert_file"]


def convert_file(kind: str, path: Path) -> Converted:
    """`kind` is `fscrawler` or `tika`."""
    kind = kind.lower()
    if kind not in ("fscrawler", "tika"):
        raise ConfigError(f"the settings of {kind!r} cannot be converted", "use fscrawler or tika")
    try:
        with path.open("rb") as file:
            data = file.read(MB + 1)
        if len(data) > MB:
            raise ConfigError("larger than 1 MB, which no settings file is")
        return tika.convert(data) if kind == "tika" else fscrawler.convert(decode(data), path.absolute().parent.name)
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}") from error
    except ConfigError as error:
        raise ConfigError(f"{path}: {error.message}", error.remedy) from None

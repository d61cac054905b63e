"""From YAML to settings. Each package below owns the settings of its section."""

import os
import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any, Literal

from connector.access.settings import AccessSettings
from connector.embeddings.settings import EmbeddingSettings
from connector.errors import ConfigError
from connector.index.settings import ServerSettings
from connector.model import MB, Limits
from connector.sources.locations import scheme_of
from connector.sources.settings import SourceSettings, seconds
from connector.strategies.settings import ParsingSettings

MAX_BYTES = 1 * MB

_VARIABLE = re.compile(r"\$(\$?)\{(\w+)(?::-([^}]*))?\}")
_MAX_VALUES = 200_000  # YAML's aliases let a small file stand for a huge one


@dataclass(frozen=True, kw_only=True)
class DaemonSettings:
    """For `pagedex run`. `settle_seconds` is how long a file must have been quiet before it is read."""

    listen: str = "127.0.0.1:8480"
    token: str | None = field(default=None, repr=False)
    allowed_hosts: tuple[str, ...] = ()
    watch: bool = True
    settle_seconds: float = 0.5
    log_format: Literal["text", "json"] = "text"

    def __post_init__(self) -> None:
        if not self.settle_seconds >= 0:
            raise ValueError("settle_seconds cannot be negative")


@dataclass(frozen=True, kw_only=True)
class SearchSettings:
    """`synonyms` is the path of a file in Solr's format."""

    synonyms: str | None = None


@dataclass(frozen=True, kw_only=True)
class Settings:
    """A whole configuration. `file` is where it was read from."""

    sources: tuple[SourceSettings, ...] = ()
    elasticsearch: ServerSettings = field(default_factory=ServerSettings)
    parsing: ParsingSettings = field(default_factory=ParsingSettings)
    limits: Limits = field(default_factory=Limits)
    daemon: DaemonSettings = field(default_factory=DaemonSettings)
    embeddings: EmbeddingSettings | None = None
    search: SearchSettings = field(default_factory=SearchSettings)
    data: str | None = None
    workers: int | None = None
    cluster: str | None = None
    shard: str | None = None
    access: AccessSettings = field(default_factory=AccessSettings)
    file: Path | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        names = [source.name for source in self.sources if source.name]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise ValueError(f"sources: two are named {twice}")
        if self.workers is not None and self.workers < 1:
            raise ValueError("workers must be at least 1")

    def changed(self, **given: Any) -> "Settings":
        """With the values that are not `None` laid over it, as flags are. `url` and `index` go to `elasticsearch`."""
        given = {key: value for key, value in given.items() if value is not None}
        server: dict[str, Any] = {key: given.pop(key) for key in ("url", "index", "api_key") if key in given}
        parsing = {key: given.pop(key) for key in ("preset", "docx_pages") if key in given}
        if "url" in server:
            server["cloud_id"] = None
        if "api_key" in server:
            server |= {"username": None, "password": None}
        try:
            given["elasticsearch"] = replace(self.elasticsearch, **server)
            given["parsing"] = replace(self.parsing, **parsing) if parsing else self.parsing
            return replace(self, **given)._read_from(self.file)
        except ValueError as error:
            raise ConfigError(str(error)) from None

    def _read_from(self, file: Path | None) -> "Settings":
        object.__setattr__(self, "file", file)
        return self


def load(path: str | os.PathLike[str]) -> Settings:
    """Read a configuration file. Relative paths in it start at its folder, and `${NAME}` is a variable's value."""
    from connector.validation import validate

    file = Path(path).expanduser().absolute()
    try:
        tree = _expanded(_read(file), "", count(1))
        if not isinstance(tree, dict):
            raise ConfigError("expected keys such as sources: at the top")
        _read_units(tree)
        if isinstance(sources := tree.get("sources"), list):
            tree["sources"] = [{"url": source} if isinstance(source, str) else source for source in sources]
        settings = validate(Settings, tree, "")
    except ConfigError as error:
        raise ConfigError(f"{path}: {error.message}", error.remedy) from None
    except RecursionError:
        raise ConfigError(f"{path}: it is nested too deeply, or an alias contains itself") from None
    return _anchored(settings, file.parent)._read_from(file)


def _read(file: Path) -> Any:
    """PyYAML's messages quote the line, which may hold a secret, so only the place is passed on."""
    import yaml

    try:
        with file.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise ConfigError(f"a configuration may have at most {MAX_BYTES:,} bytes")
        documents = [document for document in yaml.load_all(data, _loader()) if document is not None]
    except OSError as error:
        raise ConfigError(error.strerror or str(error), "check the path") from error
    except yaml.reader.ReaderError as error:
        line = data.count(b"\n", 0, error.position) + 1
        raise ConfigError(f"line {line}: this is not UTF-8 or UTF-16 text", "save the file as UTF-8") from None
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        place = f"line {mark.line + 1}, column {mark.column + 1}: " if mark else ""
        problem = re.sub(r" '[^']{3,}'", "", error.problem or "this is not YAML")
        remedy = "indent with spaces, and put a value with special characters in single quotes"
        if "\N{NO-BREAK SPACE}".encode() in data:  # pasting from a web page brings them, and they cannot be seen
            line = data.count(b"\n", 0, data.index("\N{NO-BREAK SPACE}".encode())) + 1
            remedy = f"line {line} has a no-break space, which YAML takes for a letter: type a plain one"
        raise ConfigError(place + problem, remedy) from None
    if len(documents) > 1:
        raise ConfigError("it holds several documents", "remove the --- line between them")
    return documents[0] if documents else {}


def _loader() -> Any:
    import yaml

    class Loader(yaml.SafeLoader):
        def construct_mapping(self, node: Any, deep: bool = False) -> dict[Hashable, Any]:
            keys = set()
            for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
                if key.value in keys:
                    raise ConfigError(f"line {key.start_mark.line + 1}: {key.value} is given twice", "merge the two")
                keys.add(key.value)
            return super().construct_mapping(node, deep)

    def number(loader: Loader, node: Any) -> Any:
        """YAML would turn a password or tag such as `0123`, `1.10` or `12:30` into another number."""
        value = yaml.SafeLoader.yaml_constructors[node.tag](loader, node)
        return value if str(value) == node.value else node.value

    Loader.add_constructor("tag:yaml.org,2002:int", number)
    Loader.add_constructor("tag:yaml.org,2002:float", number)
    Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)
    return Loader


def _expanded(value: Any, place: str, serial: Iterator[int]) -> Any:
    """With variables filled in, and without the keys and items that were left empty. `serial` counts the values."""
    if next(serial) > _MAX_VALUES:
        raise ConfigError(f"it expands to over {_MAX_VALUES:,} values")
    if isinstance(value, dict):
        if place.startswith("sources[") and place.endswith("]") and value.get("readers", ()) is None:
            raise ConfigError(f"{place}.readers: it is empty", "name its readers, or write [] for nobody")
        return {
            str(key): _expanded(item, f"{place}.{key}".lstrip("."), serial)
            for key, item in value.items()
            if item is not None
        }
    if isinstance(value, list):
        return [_expanded(item, f"{place}[{at}]", serial) for at, item in enumerate(value) if item is not None]

    def fill(found: re.Match[str]) -> str:
        escaped, name, default = found.groups()
        if escaped:
            return found[0][1:]
        if name not in os.environ and default is None:
            raise ConfigError(f"{place}: the environment variable {name} is not set", "set it, or remove it here")
        return os.environ.get(name) or default or ""

    return _VARIABLE.sub(fill, value) if isinstance(value, str) else value


def _read_units(tree: dict[str, Any]) -> None:
    """Sizes may be written as `50MB`, and times as `2m`."""
    from pydantic import ByteSize, TypeAdapter

    for name in ("limits", "elasticsearch", "daemon", "access", "access.ldap"):
        section = tree
        for step in name.split("."):
            section = section[step] if isinstance(section.get(step), dict) else {}
        for key, value in section.items():
            if isinstance(value, str) and key.endswith(("_bytes", "_seconds")):
                try:
                    size = key.endswith("_bytes")
                    section[key] = int(TypeAdapter(ByteSize).validate_python(value)) if size else seconds(value)
                except ValueError:
                    raise ConfigError(
                        f"{name}.{key}: expected a number, or one with a unit such as 50MB or 2m"
                    ) from None


def _anchored(settings: Settings, folder: Path) -> Settings:
    def anchor(path: str) -> str:
        is_url = scheme_of(path) or path.lower().startswith(("file:", "\\\\"))
        return path if is_url else os.path.join(folder, os.path.expanduser(path))

    server, ldap = settings.elasticsearch, settings.access.ldap
    if ldap and ldap.ca_certificate:
        ldap = replace(ldap, ca_certificate=anchor(ldap.ca_certificate))
    return replace(
        settings,
        sources=tuple(replace(source, url=anchor(source.url)) for source in settings.sources),
        elasticsearch=replace(server, ca_certificate=server.ca_certificate and anchor(server.ca_certificate)),
        embeddings=settings.embeddings and settings.embeddings.anchored(folder),
        access=replace(settings.access, ldap=ldap),
        search=SearchSettings(synonyms=settings.search.synonyms and anchor(settings.search.synonyms)),
        data=settings.data and anchor(settings.data),
    )

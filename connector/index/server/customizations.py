"""What an index's owner has added to it on the server, which the index that replaces it must have too."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fnmatch import fnmatchcase

from connector.errors import StoreError
from connector.index.server.connection import Connection, Json

# Settings that the server makes itself, or that describe the old index's state.
_NOT_CARRIED = frozenset({
    "blocks", "creation_date", "history", "number_of_routing_shards", "provided_name", "remote_store", "resize",
    "uuid", "verified_before_close", "verified_read_only", "version",
})  # fmt: skip
# The fields that have these analyzers serve only the owner's queries.
_REPLACEABLE = frozenset({"stemmed", "exact"})
_PAUSED = "pagedex_paused_pipeline"
_log = logging.getLogger(__name__)


def with_templates(definition: Json, connection: Connection, name: str) -> Json:
    """The server would let each of our fields replace a template's whole, sub-fields and all. So we merge them."""
    if not (theirs := _from_templates(connection, name)):
        return definition
    theirs = {"settings": {"index": {}} | theirs.get("settings", {}), "mappings": theirs.get("mappings", {})}
    for conflict in _conflicts(definition, theirs):
        _log.warning("%s in an index template is not used, as Pagedex needs its own: give it another name", conflict)
    return carried_over(definition, theirs)


def _from_templates(connection: Connection, name: str) -> Json:
    """The simulation needs a cluster privilege, and leaves legacy templates out. An empty index shows as much."""
    with suppress(StoreError):
        if simulated := connection.request("POST", f"/_index_template/_simulate_index/{name}").get("template"):
            return dict(simulated)
        legacy = connection.request("GET", "/_template", filter_path="*.index_patterns").values()
        if not any(fnmatchcase(name, pattern) for each in legacy for pattern in each["index_patterns"]):
            return {}
    connection.request("PUT", f"/{name}", tolerate={400})
    try:
        return dict(connection.request("GET", f"/{name}", tolerate={404}).get(name, {}))
    finally:
        connection.request("DELETE", f"/{name}", tolerate={404})


def _conflicts(definition: Json, template: Json) -> Iterator[str]:
    theirs = template["settings"]["index"].get("analysis", {})
    for kind, ours in definition["settings"]["analysis"].items():
        yield from (f"the {kind} {name}" for name in ours.keys() & theirs.get(kind, {}).keys())
    types = dict(_types(definition["mappings"]))
    yield from (f"the field {name}" for name, kind in _types(template["mappings"]) if types.get(name, kind) != kind)


def _types(field: Json, path: str = "") -> Iterator[tuple[str, str]]:
    for name, inner in (field.get("properties", {}) | field.get("fields", {})).items():
        yield path + name, inner.get("type", "object")
        yield from _types(inner, f"{path}{name}.")


def carried_over(definition: Json, old: Json) -> Json:
    """The definition with the fields and settings that only the `old` index has. Where both have one, ours counts."""
    settings = {name: value for name, value in old["settings"]["index"].items() if name not in _NOT_CARRIED}
    settings.get("routing", {}).get("allocation", {}).pop("initial_recovery", None)
    if settings.get("replication") == {"type": "DOCUMENT"}:  # OpenSearch's default, which it may forbid to be set
        del settings["replication"]
    theirs, ours = settings.get("analysis", {}), definition["settings"]["analysis"]
    analysis = {kind: theirs.get(kind, {}) | ours.get(kind, {}) for kind in theirs | ours}
    own, other = definition["mappings"], {key: value for key, value in old["mappings"].items() if value != "strict"}
    fields = {name: field for name, field in other.get("properties", {}).items() if name != "search"}
    mappings = own | other
    mappings |= {"_meta": other.get("_meta", {}) | own["_meta"], "properties": _fields(own["properties"], fields)}
    return definition | {"settings": settings | definition["settings"] | {"analysis": analysis}, "mappings": mappings}


def _fields(ours: Json, theirs: Json) -> Json:
    merged = theirs | ours
    for name in ours.keys() & theirs.keys():
        own, other = ours[name], theirs[name]
        inner = "properties" if "properties" in own else "fields"
        merged[name] = {key: other[key] for key in ("dynamic", "copy_to") if key in other} | own
        if own.get("analyzer") in _REPLACEABLE and other.get("analyzer", "stemmed") not in _REPLACEABLE:
            merged[name] |= {key: value for key, value in other.items() if key.endswith("analyzer")}
        if inner in other:
            merged[name][inner] = _fields(own.get(inner, {}), other[inner])
    return merged


def aliases(connection: Connection, name: str) -> Json:
    """The options of each alias, such as its filter."""
    return dict(connection.request("GET", f"/{name}/_alias")[name]["aliases"])


def pipelines(connection: Connection, name: str) -> dict[str, str]:
    """The index's own `default_pipeline` and `final_pipeline`."""
    found = connection.request("GET", f"/{name}/_settings/index.default_pipeline,index.final_pipeline")
    settings = (each.get("settings", {}).get("index", {}) for each in found.values())
    return {kind: pipeline for each in settings for kind, pipeline in each.items() if pipeline != "_none"}


@contextmanager
def final_pipeline_off(connection: Connection, name: str) -> Iterator[None]:
    """No request can ask to skip it. Its name waits in the mapping, so that the next call mends what a kill left."""
    meta = connection.request("GET", f"/{name}/_mapping", filter_path="*.mappings._meta")[name]["mappings"]["_meta"]
    paused = meta.pop(_PAUSED, None)
    if pipeline := pipelines(connection, name).get("final_pipeline", paused):
        connection.request("PUT", f"/{name}/_mapping", {"_meta": meta | {_PAUSED: pipeline}})
        connection.request("PUT", f"/{name}/_settings", {"index.final_pipeline": "_none"})
    try:
        yield
    finally:
        if pipeline:
            connection.request("PUT", f"/{name}/_settings", {"index.final_pipeline": pipeline})
            connection.request("PUT", f"/{name}/_mapping", {"_meta": meta})

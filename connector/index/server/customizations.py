"""What an index's owner has added to it on the server, which the index that replaces it must have too."""

from collections.abc import Iterator
from contextlib import contextmanager

from connector.index.server.connection import Connection, Json

# Settings that the server makes itself, or that describe the old index's state.
_NOT_CARRIED = frozenset({
    "blocks", "creation_date", "history", "number_of_routing_shards", "provided_name", "remote_store", "resize",
    "uuid", "verified_before_close", "verified_read_only", "version",
})  # fmt: skip


def carried_over(definition: Json, old: Json) -> Json:
    """The definition with the fields and settings that only the `old` index has. Where both have one, ours counts."""
    settings = {name: value for name, value in old["settings"]["index"].items() if name not in _NOT_CARRIED}
    settings.get("routing", {}).get("allocation", {}).pop("initial_recovery", None)
    if settings.get("replication") == {"type": "DOCUMENT"}:  # OpenSearch's default, which it may forbid to be set
        del settings["replication"]
    theirs, ours = settings.get("analysis", {}), definition["settings"]["analysis"]
    analysis = {kind: theirs.get(kind, {}) | ours.get(kind, {}) for kind in theirs | ours}
    mappings = old["mappings"]
    mappings["properties"].pop("search", None)
    mappings |= {
        "_meta": mappings["_meta"] | definition["mappings"]["_meta"],
        "properties": _fields(definition["mappings"]["properties"], mappings["properties"]),
    }
    return definition | {"settings": settings | definition["settings"] | {"analysis": analysis}, "mappings": mappings}


def _fields(ours: Json, theirs: Json) -> Json:
    merged = theirs | ours
    for name in ours.keys() & theirs.keys():
        own, other = ours[name], theirs[name]
        inner = "properties" if "properties" in own else "fields"
        merged[name] = {key: other[key] for key in ("dynamic", "copy_to") if key in other} | own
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
    """No request can ask to skip it."""
    if pipeline := pipelines(connection, name).get("final_pipeline"):
        connection.request("PUT", f"/{name}/_settings", {"index.final_pipeline": "_none"})
    try:
        yield
    finally:
        if pipeline:
            connection.request("PUT", f"/{name}/_settings", {"index.final_pipeline": pipeline})

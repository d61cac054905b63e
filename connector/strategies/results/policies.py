"""What becomes of a metadata key that several parsers set."""

from collections.abc import Sequence

from connector.content.metadata import Metadata
from connector.strategies.names import normal, unknown

POLICIES = ("discard", "first_wins", "last_wins", "keep_all")


def policy_named(name: str) -> str:
    if (policy := normal(str(name)).replace("-", "_")) not in POLICIES:
        raise unknown("metadata policy", name, POLICIES)
    return policy


def merge_metadata(policy: str, found: Sequence[Metadata], chosen: Metadata) -> Metadata:
    """`first_wins` and `last_wins` keep one parser's whole list for a key, and `keep_all` appends unseen values.

    `discard` keeps only `chosen`, the metadata of the attempt whose pages are published.
    """
    if policy == "discard":
        return chosen
    merged = Metadata()
    for metadata in found:
        for key in metadata:
            if policy == "keep_all":
                for value in metadata.get_all(key):
                    merged.add(key, value)
            elif policy == "last_wins" or key not in merged:
                merged.set(key, *metadata.get_all(key))
    return merged

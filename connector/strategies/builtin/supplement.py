"""The strategy that runs every parser and merges what they find."""

from dataclasses import KW_ONLY, dataclass

from connector.errors import ConfigError
from connector.parsers.base import Input
from connector.strategies.base import Runner
from connector.strategies.combination import Combination
from connector.strategies.results.merging import merge_members, merge_pages
from connector.strategies.results.outcome import is_blank, joint_failure, least_bad, ran, report
from connector.strategies.results.policies import merge_metadata, policy_named
from connector.strategies.results.result import Result


@dataclass(frozen=True)
class Supplement(Combination):
    """All run. Text merges page by page, without repeats, and metadata by `metadata_policy`.

    Where paginations disagree, the first parser's pages stand and what only the others found follows as sections.
    If a parser fails, the result is partial; one that is not available, or does not read such files, is passed over.
    """

    name = "supplement"
    _id = "connector.strategies.supplement:Supplement"

    _: KW_ONLY
    metadata_policy: str = "first_wins"

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "metadata_policy", policy_named(self.metadata_policy))
        if self.metadata_policy == "discard":
            raise ConfigError("supplement cannot discard metadata", "use first_wins, last_wins or keep_all")

    def combine(self, source: Input, runner: Runner) -> Result:
        attempts = runner.run_all([(parser, source) for parser in self.settled])
        faults = [one for one in attempts if one.failure and ran(one) and one.failure.status != "unsupported"]
        chosen = [one for one in attempts if not one.failure]
        failure = joint_failure(faults) if faults else None
        if not chosen:
            furthest, failure = least_bad(attempts)
            chosen = [furthest] if ran(furthest) else []
        elif faults and all(map(is_blank, chosen)) and not is_blank(furthest := least_bad(faults)[0]):
            chosen = [furthest, *chosen]
        pages = merge_pages([one.pages for one in chosen])
        metadata = merge_metadata(self.metadata_policy, [one.metadata for one in chosen], attempts[0].metadata)
        xhtml = next((one.xhtml for one in chosen if one.pages == pages), None)
        members = merge_members([one.members for one in chosen])
        return report(self.name, Result(pages, metadata, members, failure, xhtml=xhtml), attempts, chosen)

"""The strategy that runs every parser and lets a scorer pick."""

import math
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace

from connector.content import quality
from connector.parsers.base import Input
from connector.strategies.base import Runner
from connector.strategies.builtin.criteria import broken, function_named
from connector.strategies.combination import Combination
from connector.strategies.results.merging import paginations_agree
from connector.strategies.results.outcome import (
    is_blank,
    least_bad,
    noted,
    pending,
    ran,
    rejected,
    report,
    step_of,
    text_of,
)
from connector.strategies.results.policies import merge_metadata, policy_named
from connector.strategies.results.result import Failure, Result

SCORERS = ("quality",)


@dataclass(frozen=True)
class Best(Combination):
    """All run, and the text with the highest score wins; on a tie, the earlier parser's.

    `scorer` is `quality`, the junk detector, or a function from text to a number. With `per_page`, each page comes
    from the parser that did best on it, among those whose pagination agrees with the winner's.
    """

    name = "best"
    _id = "connector.strategies.best:Best"

    _: KW_ONLY
    scorer: str | Callable[[str], float] = "quality"
    per_page: bool = True
    metadata_policy: str = "discard"

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "scorer", function_named("scorer", self.scorer, SCORERS))
        object.__setattr__(self, "metadata_policy", policy_named(self.metadata_policy))

    def combine(self, source: Input, runner: Runner) -> Result:
        attempts = [self._scored(one) for one in runner.run_all([(parser, source) for parser in self.settled])]
        complete = [one for one in attempts if not one.failure]
        failure: Failure | None
        if all(map(is_blank, complete)) and (not complete or any(one.failure and ran(one) for one in attempts)):
            winner, failure = least_bad(attempts)
            result, chosen = winner, [winner] if ran(winner) else []
        else:
            winner = max(complete, key=lambda one: (not is_blank(one), step_of(one).score))
            try:
                result, chosen = self._best_pages(winner, complete)
                failure = pending(attempts)
            except Exception as error:
                result, chosen, failure = winner, [winner], broken("scorer", self._scorer, error)
        metadata = merge_metadata(self.metadata_policy, [one.metadata for one in attempts], winner.metadata)
        return report(self.name, replace(result, metadata=metadata, failure=failure), attempts, chosen)

    @property
    def _scorer(self) -> Callable[[str], float]:
        return quality.score if isinstance(self.scorer, str) else self.scorer

    def _score(self, text: str) -> float:
        """The user's scorer is never asked about a blank text."""
        if not text:
            return -math.inf
        if math.isnan(score := float(self._scorer(text))):
            raise ValueError("the score is not a number")
        return score

    def _scored(self, result: Result) -> Result:
        if result.failure:
            return result
        try:
            return noted(result, score=self._score(text) if (text := text_of(result.pages)) else 0.0)
        except Exception as error:
            return rejected(result, broken("scorer", self._scorer, error))

    def _best_pages(self, winner: Result, complete: list[Result]) -> tuple[Result, list[Result]]:
        rivals = [one for one in complete if one is not winner and paginations_agree(winner.pages, one.pages)]
        if not self.per_page or not rivals or len(winner.pages) == 1:
            return winner, [winner]
        picks = [self._best_at(at, [winner, *rivals]) for at in range(len(winner.pages))]
        chosen = [winner, *(rival for rival in rivals if any(pick is rival for pick in picks))]
        pages = tuple(
            replace(
                pick.pages[at], label=pick.pages[at].label or own.label, heading=pick.pages[at].heading or own.heading
            )
            for at, (pick, own) in enumerate(zip(picks, winner.pages, strict=True))
        )
        return replace(winner, pages=pages, xhtml=winner.xhtml if len(chosen) == 1 else None), chosen

    def _best_at(self, at: int, results: list[Result]) -> Result:
        return max(results, key=lambda one: self._score(one.pages[at].full_text))

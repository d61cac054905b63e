"""Which stored files one reader may see."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from connector.access.principals import account_of
from connector.access.rules import admits


@dataclass(frozen=True)
class Visibility:
    """A file with rules is visible if its source is `permitted` and the rules admit the `principals`.

    One without rules is visible unless its source is `restricted`, where it has yet to be given its rules.
    """

    principals: frozenset[str]
    permitted: frozenset[str]
    restricted: frozenset[str]
    _answers: dict[str, bool] = field(default_factory=dict, compare=False, repr=False)

    def shows(self, source: str, rules: str | None) -> bool:
        """`rules` is a document's `access.rules`."""
        if rules is None:
            return source not in self.restricted
        return source in self.permitted and self.passes(rules)

    def shows_document(self, document: Mapping[str, Any]) -> bool:
        return self.shows(document["source"], document["access"]["rules"] if "access" in document else None)

    def passes(self, rules: str) -> bool:
        answer = self._answers.get(rules)
        if answer is None:
            answer = self._answers[rules] = admits(rules, self.principals)
        return answer

    @cached_property
    def allowing(self) -> frozenset[str]:
        """The principals that count in `access.allow`: those of the domains in which all groups are known."""
        return frozenset(who for who in self.principals if (account_of(who) or who) in self.principals)

"""Turning the results of several attempts into one."""

from collections.abc import Sequence
from dataclasses import replace

from connector.content import quality
from connector.model import Page
from connector.strategies.results.result import Failure, Result, Step

_VERDICTS = ("encrypted", "too_large")
"""Statuses that say something of the file, and not just of one parser."""


class Junk(Failure):
    """The parse was complete, but its text is junk."""


def text_of(pages: Sequence[Page]) -> str:
    return "\n".join(text for page in pages if (text := page.full_text))


def is_blank(result: Result) -> bool:
    """It has no text, no page that waits for OCR, and no member."""
    return not result.members and not any(page.needs_ocr or page.full_text for page in result.pages)


def ran(result: Result) -> bool:
    """False if its parsers were not available."""
    return bool(result.parsers) or not result.failure


def is_verdict(failure: Failure | None) -> bool:
    return failure is not None and failure.status in _VERDICTS


def rejected(result: Result, failure: Failure) -> Result:
    """A finished attempt that is not good enough."""
    return noted(replace(result, failure=failure), outcome=f"rejected: {failure.message}")


def noted(result: Result, *, outcome: str | None = None, score: float | None = None) -> Result:
    """With more said in its line of `--explain`."""
    step = step_of(result)
    return replace(result, step=replace(step, outcome=outcome or step.outcome, score=score))


def step_of(result: Result) -> Step:
    return result.step or Step("+".join(result.parsers) or "strategy", outcome_of(result), pages=len(result.pages))


def outcome_of(result: Result) -> str:
    return f"{result.failure.status}: {result.failure.message}" if result.failure else "ok"


def joint_failure(results: Sequence[Result]) -> Failure:
    """Every cause, with the status of the one that matters most, and its remedy first."""
    failed = [(result, result.failure) for result in results if result.failure]
    if len(failed) == 1:
        return failed[0][1]

    def weight(item: tuple[Result, Failure]) -> tuple[bool, ...]:
        result, failure = item
        is_junk = isinstance(failure, Junk)
        return is_verdict(failure), failure.transient, ran(result), failure.status != "unsupported", not is_junk

    main = max(failed, key=weight)[1]
    curable = [main] if is_verdict(main) else [main, *(failure for result, failure in failed if ran(result))]
    remedy = "; or ".join(dict.fromkeys(failure.remedy for failure in curable if failure.remedy)) or None
    limits = tuple(limit for failure in curable for limit in failure.limits)
    transient = any(failure.transient for _, failure in failed)
    return replace(main, message=_causes(failed), remedy=remedy, transient=transient, limits=limits)


def _causes(failed: Sequence[tuple[Result, Failure]]) -> str:
    """Each cause once, with the parsers that gave it unless all did."""
    givers: dict[str, dict[str, None]] = {}
    for result, failure in failed:
        givers.setdefault(failure.message, {})[step_of(result).name] = None
    if len(givers) == 1:
        return next(iter(givers))
    return "; ".join(f"{', '.join(names)}: {cause}" for cause, names in givers.items())


def least_bad(results: Sequence[Result]) -> tuple[Result, Failure]:
    """When all have failed: the attempt that got furthest, and why the file has failed."""

    def worth(result: Result) -> tuple[float, int, int, bool]:
        return quality.score(text_of(result.pages)), len(result.members), len(result.pages), ran(result)

    failure = joint_failure(results)
    # What other parsers make of an encrypted or oversized file must not pass for a part of it.
    eligible = [result for result in results if is_verdict(result.failure)] or results
    return max(eligible, key=worth), failure


def pending(results: Sequence[Result]) -> Failure | None:
    """Marks a result as provisional if a parser that might do better was only out of reach for now."""
    waiting = [result for result in results if result.failure and result.failure.transient]
    if not waiting:
        return None
    failure = joint_failure(waiting)
    return replace(failure, message=f"{failure.message}; another parser's text stands in for now", status="failed")


def report(name: str, result: Result, attempts: Sequence[Result], chosen: Sequence[Result]) -> Result:
    """The result as that of the strategy `name`, which made these attempts and used the chosen ones."""
    steps = tuple(replace(step_of(one), chosen=any(one is used for used in chosen)) for one in attempts)
    return replace(
        result,
        parsers=tuple(dict.fromkeys(parser for used in chosen for parser in used.parsers)),
        consulted=tuple({id(parser): parser for one in attempts for parser in one.consulted}.values()),
        step=Step(name, outcome_of(result), sum(step.seconds for step in steps), len(result.pages), steps=steps),
    )


def amend(first: Result, result: Result, extra: Result, *, used: bool) -> Result:
    """The result as that of the strategy that gave `first`, with `extra` as one more attempt."""
    step, added = step_of(first), replace(step_of(extra), chosen=used)
    steps = (*(step.steps or [replace(step, chosen=True)]), added)
    return replace(
        result,
        parsers=tuple(dict.fromkeys(result.parsers + (extra.parsers if used else ()))),
        consulted=first.consulted + extra.consulted,
        step=Step(step.name, outcome_of(result), step.seconds + added.seconds, len(result.pages), steps=steps),
    )

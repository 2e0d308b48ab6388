"""A case, and what it uses to take and check its figures."""

import math
import operator
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from .measure import Sample
from .targets import Figure, Figures, Target

# A step is repeated until it has had its runs, or has taken this long.
BUDGET_SECONDS = 20


@dataclass
class Run:
    quick: bool  # at a small size, to see that it works
    peers: Sequence[str] | None  # all of them, if None
    figures: Figures = field(default_factory=dict)
    _answers: dict[str, tuple[str, Any]] = field(default_factory=dict)

    def wants(self, engine: str) -> bool:
        return engine == "sandur" or self.peers is None or engine in self.peers

    def time(
        self, step: str, engine: str, take: Callable[[], Sample], runs: int = 5, warm_up: int = 0
    ) -> Any:
        """Records the median of the samples, and gives the last answer: None if the engine was stopped."""
        for _ in range(warm_up):
            take()
        samples = [take()]
        while len(samples) < (min(runs, 3) if self.quick else runs):
            if samples[-1].stopped or sum(sample.seconds for sample in samples) > BUDGET_SECONDS:
                break
            samples.append(take())
        self.record(step, engine, samples)
        return samples[-1].answer

    def record(self, step: str, engine: str, samples: Sequence[Sample]) -> None:
        figure = Figure(
            value=statistics.median(sample.seconds for sample in samples),
            unit="s",
            peak_mb=max((sample.peak_mb for sample in samples if sample.peak_mb), default=None),
            runs=len(samples),
            stopped=any(sample.stopped for sample in samples),
        )
        print(f"  {step}, {engine}: {figure['value']:.3f} s", flush=True)
        self.figures.setdefault(step, {})[engine] = figure

    def count(self, step: str, engine: str, value: float, unit: str) -> None:
        figure = Figure(value=value, unit=unit, peak_mb=None, runs=1, stopped=False)
        self.figures.setdefault(step, {})[engine] = figure

    def agree(
        self, question: str, who: str, answer: Any, same: Callable[[Any, Any], bool] = operator.eq
    ) -> None:
        """Ends the benchmark unless this is the first answer to the question, or the same as the first."""
        first, expected = self._answers.setdefault(question, (who, answer))
        if not same(expected, answer):
            raise SystemExit(f"{question}: {first} has {expected!r:.1000}, but {who} has {answer!r:.1000}")


def close(left: Any, right: Any) -> bool:
    """For `agree`: rows in order, in which numbers of any type may differ by rounding."""
    if isinstance(left, list | tuple) and isinstance(right, list | tuple):
        return len(left) == len(right) and all(map(close, left, right))
    if hasattr(left, "__float__") and hasattr(right, "__float__"):
        return math.isclose(left, right, rel_tol=1e-9, abs_tol=1e-5)
    return bool(left == right)


@dataclass
class Case:
    title: str
    run: Callable[[Run], None]
    targets: Sequence[Target]

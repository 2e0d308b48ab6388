"""What a case should reach, judged from its figures."""

from dataclasses import dataclass
from typing import Protocol, TypedDict


class Figure(TypedDict):
    value: float  # the median
    unit: str  # "s", or what was counted
    peak_mb: float | None
    runs: int
    stopped: bool


# By step, then by engine.
Figures = dict[str, dict[str, Figure]]


@dataclass
class Verdict:
    found: str
    holds: bool


class Target(Protocol):
    @property
    def text(self) -> str: ...

    def judge(self, figures: Figures) -> Verdict:
        """Raises KeyError when a figure is missing."""


def ratio_text(ratio: float, stopped: bool = False) -> str:
    digits = 0 if ratio >= 20 else 1 if ratio >= 2 else 2
    return f"{'more than ' if stopped else ''}{ratio:,.{digits}f}×"


@dataclass
class Faster:
    """Sandur is `times` as fast as a peer, whose figure may be that of another step."""

    step: str
    peer: str
    times: float = 1
    peer_step: str | None = None

    @property
    def text(self) -> str:
        lead = "ahead of" if self.times == 1 else f"{self.times:g}× faster than"
        return f"{self.step}: {lead} {self.peer}{f' ({self.peer_step})' if self.peer_step else ''}"

    def judge(self, figures: Figures) -> Verdict:
        peer = figures[self.peer_step or self.step][self.peer]
        ratio = peer["value"] / figures[self.step]["sandur"]["value"]
        return Verdict(ratio_text(ratio, peer["stopped"]), ratio >= self.times)


@dataclass
class Within:
    """Sandur takes at most `times` as long as a peer, or as itself in another step."""

    step: str
    times: float
    peer: str = "sandur"
    peer_step: str | None = None

    @property
    def text(self) -> str:
        return f"{self.step}: within {self.times:g}× of {self.peer_step or self.peer}"

    def judge(self, figures: Figures) -> Verdict:
        other = figures[self.peer_step or self.step][self.peer]
        ratio = figures[self.step]["sandur"]["value"] / other["value"]
        return Verdict(ratio_text(ratio), ratio <= self.times)


@dataclass
class Memory:
    step: str
    megabytes: int

    @property
    def text(self) -> str:
        return f"{self.step}: under {self.megabytes:,} MB"

    def judge(self, figures: Figures) -> Verdict:
        peak = figures[self.step]["sandur"]["peak_mb"]
        assert peak is not None
        return Verdict(f"{peak:,.0f} MB", peak < self.megabytes)


@dataclass
class AtMost:
    """For what is counted."""

    step: str
    count: int

    @property
    def text(self) -> str:
        return f"{self.step}: at most {self.count}"

    def judge(self, figures: Figures) -> Verdict:
        found = figures[self.step]["sandur"]["value"]
        return Verdict(f"{found:g}", found <= self.count)

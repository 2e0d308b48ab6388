"""Renews the chart and the tables of docs/performance.md from results.json: python -m bench.page

A case's tables go between the comments <!-- NAME --> and <!-- end -->.
"""

import math
import re
from html import escape

from . import ROOT, results
from .case import Case
from .cases import registry
from .targets import Faster, Figures, Within, ratio_text

PAGE = ROOT / "docs/performance.md"
CHART = ROOT / "docs/performance.svg"

WIDTH, LABELS, ROW, TOP = 760, 330, 20, 34
STYLE = """
text { font: 12px sans-serif; fill: #1f2328 }
.case { font-weight: bold } .end { text-anchor: end } .tick { text-anchor: middle; fill: #59636e }
.win { fill: #2a7ab0 } .loss { fill: #c4552d } line { stroke: #d1d9e0 } line.target { stroke: #1f2328; stroke-width: 2 }
"""


def bars(case: Case, figures: Figures) -> list[tuple[Faster, float, bool]]:
    """Each target of speed that was measured, with its ratio, and whether the peer was stopped."""
    targets = [
        Faster(t.step, t.peer, 1 / t.times) if isinstance(t, Within) else t
        for t in case.targets
        if isinstance(t, Faster) or (isinstance(t, Within) and t.peer != "sandur")
    ]
    found = [
        (target, figures.get(target.peer_step or target.step, {}).get(target.peer)) for target in targets
    ]
    return [
        (t, peer["value"] / figures[t.step]["sandur"]["value"], peer["stopped"]) for t, peer in found if peer
    ]


def chart(cases: dict[str, Case], measured: dict[str, Figures]) -> str:
    groups = [(case, found) for name, case in cases.items() if (found := bars(case, measured.get(name, {})))]
    ratios = [ratio for _, found in groups for _, ratio, _ in found]
    low, high = math.log10(min(1, *ratios) / 1.2), math.log10(max(100, *ratios))
    height = TOP + ROW * (len(groups) + len(ratios) + 1)

    def x(ratio: float) -> float:
        return round(LABELS + (math.log10(ratio) - low) / (high - low) * (WIDTH - LABELS - 100), 1)

    parts = [
        '<text x="8" y="18">How many times faster Sandur is than each peer. A black mark is the target.</text>'
    ]
    for tick in [10**power for power in range(int(high) + 1)]:
        parts.append(f'<line x1="{x(tick)}" x2="{x(tick)}" y1="{TOP}" y2="{height - ROW}"/>')
        parts.append(f'<text class="tick" x="{x(tick)}" y="{height - 6}">{tick:,}×</text>')
    y = TOP
    for case, found in groups:
        parts.append(f'<text class="case" x="8" y="{y + 14}">{escape(case.title)}</text>')
        y += ROW
        several_steps = len({target.step for target, _, _ in found}) > 1
        for target, ratio, stopped in found:
            label = f"{target.step}: {target.peer}" if several_steps else target.peer
            label += f", {target.peer_step}" if target.peer_step else ""
            left, right = sorted([x(1), x(ratio)])
            kind = "win" if ratio >= target.times else "loss"
            parts += [
                f'<text class="end" x="{LABELS - 6}" y="{y + 14}">{escape(label)}</text>',
                f'<rect class="{kind}" x="{left}" y="{y + 4}" width="{right - left:.1f}" height="13"/>',
                f'<line class="target" x1="{x(target.times)}" x2="{x(target.times)}" y1="{y + 2}" y2="{y + 19}"/>',
                f'<text x="{max(right, x(target.times)) + 6:.1f}" y="{y + 14}">{ratio_text(ratio, stopped)}</text>',
            ]
            y += ROW
    start = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}" role="img">'
    )
    background = '<rect width="100%" height="100%" fill="#fff"/>'
    return "\n".join([start, f"<style>{STYLE}</style>", background, *parts, "</svg>\n"])


def main() -> None:
    cases, measured = registry(), results.load(quick=False)

    def renew(block: re.Match[str]) -> str:
        name = block[1]
        if name not in measured:
            return block[0]
        return f"<!-- {name} -->\n{results.tables(cases[name], measured[name])}\n<!-- end -->"

    PAGE.write_text(re.sub(r"<!-- (\w+) -->\n.*?<!-- end -->", renew, PAGE.read_text(), flags=re.DOTALL))
    CHART.write_text(chart(cases, measured))


if __name__ == "__main__":
    main()

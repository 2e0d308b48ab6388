"""The file of figures, and the tables made from it."""

import json
from collections.abc import Sequence

from . import WORK
from .case import Case
from .targets import Figure, Figures, ratio_text


def load(quick: bool) -> dict[str, Figures]:
    """By case."""
    file = WORK / _file_name(quick)
    return json.loads(file.read_text()) if file.exists() else {}


def merge(name: str, figures: Figures, quick: bool) -> Figures:
    """Keeps the earlier figures of engines that did not run this time."""
    results = load(quick)
    earlier = results.get(name, {})
    results[name] = earlier | {step: earlier.get(step, {}) | engines for step, engines in figures.items()}
    (WORK / _file_name(quick)).write_text(json.dumps(results, indent=1))
    return results[name]


def _file_name(quick: bool) -> str:
    return "results-quick.json" if quick else "results.json"


def value_text(figure: Figure) -> str:
    value = figure["value"]
    if figure["unit"] != "s":
        return f"{value:,g} {figure['unit']}"
    if figure["stopped"]:
        return f"stopped at {value:,g} s"
    return f"{value * 1000:.3g} ms" if value < 0.9995 else f"{value:.3g} s"


def tables(case: Case, figures: Figures) -> str:
    """In Markdown: the medians, then the targets."""
    rows = []
    for step, engines in figures.items():
        ours = engines.get("sandur")
        ours_first = sorted(engines.items(), key=lambda item: item[0] != "sandur")
        for index, (engine, figure) in enumerate(ours_first):
            compared = ours and engine != "sandur" and figure["unit"] == "s"
            ratio = (
                ratio_text(figure["value"] / ours["value"], figure["stopped"]) if ours and compared else ""
            )
            memory = f"{figure['peak_mb']:,.0f}" if figure["peak_mb"] else ""
            rows.append(
                ["" if index else step, engine, value_text(figure), ratio, memory, str(figure["runs"])]
            )
    verdicts = []
    for target in case.targets:
        try:
            verdict = target.judge(figures)
            verdicts.append([target.text, verdict.found, "yes" if verdict.holds else "**no**"])
        except KeyError:
            verdicts.append([target.text, "not run", ""])
    medians = _table(["Step", "Engine", "Median", "To Sandur", "Peak MB", "Runs"], rows)
    return f"{medians}\n\n{_table(['Target', 'Found', 'Holds'], verdicts)}"


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    lines = [header, ["-" * width for width in widths], *rows]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)

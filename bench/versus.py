"""Measures this build in turns with another, to see whether a change has made any case slower."""

import argparse
import json
import os
import statistics
import subprocess
import sys
from pathlib import Path

from . import BUILD, ROOT, WORK
from .cases import registry
from .targets import Figures


def measure(build: Path, case: str, quick: bool) -> Figures:
    file = WORK / "versus.json"
    command = [
        sys.executable,
        "-m",
        "bench",
        case,
        f"--into={file}",
        *(["--quick"] if quick else []),
        "--peers",
    ]
    environment = {**os.environ, "SANDUR_BUILD": str(build), "SANDUR_BINARY": str(build / "bin/sandur")}
    subprocess.run(command, cwd=ROOT, env=environment, stdout=subprocess.DEVNULL, check=True)
    figures: Figures = json.loads(file.read_text())
    return figures


def main() -> None:
    cases = registry()
    parser = argparse.ArgumentParser("python -m bench.versus", description=__doc__)
    parser.add_argument("other", type=Path, help="the other build folder, with bin/ and python/")
    parser.add_argument("cases", nargs="*", choices=cases, metavar="CASE")
    parser.add_argument("--rounds", type=int, default=4)
    parser.add_argument("--quick", action="store_true", help="at a small size")
    options = parser.parse_args()
    builds = [options.other.absolute(), BUILD]
    for case in options.cases or cases:
        taken: list[list[Figures]] = [[], []]
        for number in range(options.rounds):
            for side in (number % 2, 1 - number % 2):  # each goes first in every other round
                taken[side].append(measure(builds[side], case, options.quick))
        for step, engines in taken[0][0].items():
            other, own = ([figures[step]["sandur"]["value"] for figures in rounds] for rounds in taken)
            ratios = [
                ours / theirs if theirs else float(ours + 1) for theirs, ours in zip(other, own, strict=True)
            ]
            print(
                f"{case}, {step}: {statistics.median(ratios):.2f} of the other's ({min(ratios):.2f} to {max(ratios):.2f}); "
                f"{statistics.median(own):.4g} against {statistics.median(other):.4g} {engines['sandur']['unit']}",
                flush=True,
            )


if __name__ == "__main__":
    main()

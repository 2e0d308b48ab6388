"""Runs the parity tests of PySpark's Connect client on `sandur serve`. To see why some fail:

cd tests && ../.deps/env/bin/python -m conformance.run_parity dataframe 'udf.*.test_nested*' --show traces
"""

import argparse
import json
import os
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from support.connect import WITH_TESTS, client_environment

from .parity_list import FAILS, listed_as

PASSES = "passes"


@dataclass(frozen=True)
class Ran:
    name: str  # module.Class.test
    verdict: str  # PASSES, FAILS, "skipped" by PySpark itself, or why it is left out
    detail: str
    seconds: float

    @property
    def is_news(self) -> bool:
        return (self.verdict == FAILS) != (listed_as(self.name) == FAILS)

    def cause(self) -> str:
        """The last line of the test itself in the first traceback, and that traceback's exception."""
        lines = self.detail.partition("\n\nTraceback")[0].splitlines()
        places = [i for i, line in enumerate(lines) if line.startswith('  File "') and "/tests/" in line]
        if not places:
            return self.detail[-600:]
        rest = lines[places[-1] :]
        error = next((i for i, line in enumerate(rest) if not line.startswith(" ")), len(rest))
        return "\n".join([rest[0].rpartition("/")[2], *rest[error:]])[:600]

    def __str__(self) -> str:
        return f"--- {self.name}: {self.verdict}\n{self.cause()}"


def run(patterns: list[str]) -> Iterator[Ran]:
    """A pattern is that of a module's short name, or of a test's whole name."""
    command = [sys.executable, "-m", "conformance.parity_runner", *patterns]
    environment = {**client_environment(WITH_TESTS), "SPARK_HOME": "/nonexistent", "PATH": os.defpath}
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment, text=True) as runner:
        yield from (Ran(*json.loads(line)) for line in runner.stdout)
    assert runner.returncode == 0


def share_of(results: list[Ran]) -> float:
    counts = Counter(each.verdict for each in results)
    return counts[PASSES] / max(counts[PASSES] + counts[FAILS], 1)


def tally(results: list[Ran]) -> str:
    counts = ", ".join(f"{kind} {n}" for kind, n in sorted(Counter(each.verdict for each in results).items()))
    return f"{counts} ({share_of(results):.1%}, {sum(each.seconds for each in results):.0f} s)"


def main() -> None:
    parser = argparse.ArgumentParser(description="Runs PySpark's Connect parity tests.")
    parser.add_argument(
        "tests", nargs="*", default=["*"], help="patterns, such as 'pandas_*' or 'sql.*args*'"
    )
    parser.add_argument("--show", nargs="*", default=[], choices=["causes", "traces", "skips", "times"])
    options = parser.parse_args()
    everything = []
    for module, group in groupby(run(options.tests), lambda each: each.name.partition(".")[0]):
        first = len(everything)
        for each in group:
            everything.append(each)
            if each.is_news:
                print(each if "causes" in options.show else f"--- {each.name}: {each.verdict}", flush=True)
            if each.is_news and "traces" in options.show:
                print(each.detail)
            if each.verdict == "skipped" and "skips" in options.show:
                print(each)
            if each.seconds >= 1 and "times" in options.show:
                print(f"{each.seconds:.1f} s: {each.name}")
        print(f"== {module}: {tally(everything[first:])}", flush=True)
    print(f"== All: {tally(everything)}")


if __name__ == "__main__":
    main()

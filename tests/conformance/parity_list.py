"""The lists of PySpark's tests that are left out, or that are known to fail.

    fails: A sentence that gives the reason.
        some_module.SomeTests.test_one some_module.*.test_other_*

Those under "needs a JVM" or "needs data files" are not run.
"""

import fnmatch
from functools import cache
from pathlib import Path

FAILS = "fails"
LEFT_OUT = ("needs a JVM", "needs data files")


@cache
def listed_patterns() -> dict[str, str]:
    """The words before the reason, by each pattern."""
    listed: dict[str, str] = {}
    for path in sorted(Path(__file__).with_name("parity").glob("*.txt")):
        kind = ""
        for line in filter(str.strip, path.read_text(encoding="utf-8").splitlines()):
            if line.startswith(" "):
                listed.update(dict.fromkeys(line.split(), kind))
                continue
            kind, _, reason = line.partition(": ")
            assert reason, f"{path.name} gives no reason in: {line}"
            assert kind in (FAILS, *LEFT_OUT), f"{path.name} has an unknown kind in: {line}"
    return listed


def listed_as(test: str) -> str | None:
    kinds = {kind for pattern, kind in listed_patterns().items() if fnmatch.fnmatchcase(test, pattern)}
    return max(kinds, default=None)  # to be left out comes before to fail

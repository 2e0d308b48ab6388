"""Replays Spark's SQL tests. To see how some files fare:

cd tests && ../.deps/env/bin/python -m conformance.replay_golden 'subquery/*' cast --show rows
"""

import argparse
import fnmatch
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from support.replay import Outcome, Replay

from .golden_files import Case, cases_of, file_names, settings_of, setup_of
from .listing import LEFT_OUT, listed_cases, spans
from .verdicts import Verdict, lines_of, verdict_on


@dataclass(frozen=True)
class Replayed:
    case: Case
    outcome: Outcome
    verdict: Verdict

    @property
    def has_other_class(self) -> bool:
        return self.verdict == Verdict.AGREES and self.case.error_class not in ("", self.outcome.error_class)

    @property
    def has_other_names(self) -> bool:
        return (
            self.verdict == Verdict.AGREES and not self.case.fails and self.outcome.schema != self.case.schema
        )

    def __str__(self) -> str:
        case, outcome = self.case, self.outcome
        theirs = " ".join(case.output.split()) if case.fails else f"{case.schema}\n{case.output}"
        ours = outcome.error or "\n".join([outcome.schema, *lines_of(case, outcome)])
        return f"--- {case.name}: {self.verdict}\n{case.sql[:1500]}\nSpark:  {theirs[:400]}\nSandur: {ours[:400]}"


def replay(file: str, listed: dict[str, str]) -> list[Replayed]:
    """The cases that are not left out. If Sandur refuses one of the file's settings, it refuses them all."""
    cases = cases_of(file)
    if all(listed.get(case.name) == LEFT_OUT for case in cases):
        return []
    # On one thread, ties fall the same way in every run and on every machine.
    with (
        tempfile.TemporaryDirectory() as folder,
        Replay(lakehouse := Path(folder, "default"), threads=1) as session,
    ):
        for statement in setup_of(file, lakehouse):
            session.attempt(statement)
        settings = [session.attempt(f"SET {key}={value}") for key, value in settings_of(file).items()]
        if refusal := next((outcome for outcome in settings if outcome.error), None):
            replayed = [Replayed(case, refusal, Verdict.REFUSES) for case in cases]
        else:
            outcomes = [session.attempt(case.sql) for case in cases]
            replayed = [Replayed(*pair, verdict_on(*pair)) for pair in zip(cases, outcomes, strict=True)]
    return [each for each in replayed if listed.get(each.case.name) != LEFT_OUT]


def tally(replayed: list[Replayed]) -> str:
    counts: Counter[str] = Counter(each.verdict for each in replayed)
    counts["errors with a class"] = sum(
        each.verdict == Verdict.AGREES and bool(each.case.error_class) for each in replayed
    )
    counts["other class"] = sum(each.has_other_class for each in replayed)
    counts["other names"] = sum(each.has_other_names for each in replayed)
    return f"{len(replayed)} cases: " + ", ".join(
        f"{name} {count}" for name, count in sorted(counts.items()) if count
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Replays Spark's SQL tests.")
    parser.add_argument("files", nargs="*", default=["*"], help="patterns, such as 'subquery/*'")
    parser.add_argument("--show", nargs="*", default=[], choices=["rows", "classes", "names", "list"])
    options = parser.parse_args()
    listed = listed_cases()
    everything = []
    for file in file_names():
        if not any(fnmatch.fnmatch(file, pattern) for pattern in options.files):
            continue
        replayed = replay(file, listed)
        everything += replayed
        unlisted = [each for each in replayed if each.verdict != listed.get(each.case.name, Verdict.AGREES)]
        for each in replayed:
            wanted = {
                "rows": each in unlisted,
                "classes": each.has_other_class,
                "names": each.has_other_names,
            }
            if any(wanted.get(choice) for choice in options.show):
                print(each)
        print(f"== {file}: {tally(replayed)}")
        for verdict in {each.verdict for each in unlisted} if "list" in options.show else ():
            print(
                f"{verdict}:\n    {file} {spans([each.case.number for each in unlisted if each.verdict == verdict])}"
            )
    print(f"== All: {tally(everything)}")


if __name__ == "__main__":
    main()

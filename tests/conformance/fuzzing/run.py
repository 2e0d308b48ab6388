"""Compares Sandur with Spark on the queries of some seeds, and prints each difference:

cd tests && ../.deps/env/bin/python -m conformance.fuzzing.run 0:400

Spark's outcomes are kept in the user's cache folder, so a second run asks only Sandur.
"""

import argparse
import gzip
import hashlib
import json
import os
import tempfile
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import asdict
from functools import cache
from pathlib import Path

from judges import DeltaSpark
from judges.spark import private_server
from support.cache import CACHE
from support.replay import Outcome

from ..spark_outcomes import FAILS, digest
from ..verdicts import Verdict
from .batches import Batch, make_tables, on_sandur, on_spark, prepare_spark
from .queries import Query
from .tables import stored_tables

RECORDING = Path(__file__).with_name("recording.txt")


def verdict_on(query: Query, ours: Outcome, sparks_digest: str) -> Verdict:
    if ours.internal:
        return Verdict.BREAKS
    if digest(ours, ordered=query.ordered) == sparks_digest:
        return Verdict.AGREES
    return Verdict.REFUSES if ours.error else Verdict.ANSWERS if sparks_digest == FAILS else Verdict.DIFFERS


def kept_outcomes(
    batch: Batch, texts: list[str], spark: Callable[[], DeltaSpark], *, compiled: bool
) -> list[Outcome]:
    key = hashlib.sha256(
        repr(("4.1.1", batch.seed, batch.settings, compiled, stored_tables())).encode()
    ).hexdigest()
    file = CACHE / "fuzz-answers" / f"{key[:32]}.json.gz"
    kept = json.loads(gzip.decompress(file.read_bytes())) if file.exists() else {}
    if missing := [text for text in texts if text not in kept]:
        kept.update(
            zip(missing, map(asdict, on_spark(batch, spark(), missing, compiled=compiled)), strict=True)
        )
        spark().sql("SELECT 1")  # a dead JVM seems to refuse everything
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(gzip.compress(json.dumps(kept).encode(), 1))
    return [Outcome(**kept[text]) for text in texts]


def sparks_outcomes(batch: Batch, ours: list[Outcome], spark: Callable[[], DeltaSpark]) -> list[Outcome]:
    """Where its interpreter differs from Sandur, its compiled code has the last word."""
    queries = batch.queries()
    theirs = kept_outcomes(batch, [query.text for query in queries], spark, compiled=False)
    doubts = [
        place
        for place, query in enumerate(queries)
        if digest(ours[place], ordered=query.ordered) != digest(theirs[place], ordered=query.ordered)
    ]
    again = kept_outcomes(batch, [queries[place].text for place in doubts], spark, compiled=True)
    for place, outcome in zip(doubts, again, strict=True):
        theirs[place] = outcome
    return theirs


def difference(ours: Outcome, theirs: Outcome) -> str:
    def shown(outcome: Outcome, other: Outcome) -> str:
        surplus = sorted((Counter(outcome.lines) - Counter(other.lines)).elements())
        return (
            outcome.error[:250]
            or f"{[kind for _, kind in outcome.columns]} {(surplus or outcome.lines)[:3]}"[:400]
        )

    return f"  Spark:  {shown(theirs, ours)}\n  Sandur: {shown(ours, theirs)}"


def main() -> None:
    parser = argparse.ArgumentParser(description="Compares Sandur with Spark on random queries.")
    parser.add_argument("seeds", metavar="FIRST:END")
    parser.add_argument("--record", action="store_true", help=f"write Spark's digests to {RECORDING.name}")
    options = parser.parse_args()
    counts: Counter[str] = Counter()
    recording = []
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))

        @cache
        def spark() -> DeltaSpark:
            socket = os.environ.get("SANDUR_TEST_DELTA_SPARK") or stack.enter_context(
                private_server(DeltaSpark)
            )
            session = stack.enter_context(DeltaSpark(Path(socket), folder / "spark"))
            prepare_spark(session)
            return session

        make_tables(folder / "lake")
        for batch in map(Batch, range(*map(int, options.seeds.split(":")))):
            queries = batch.queries()
            answers = on_sandur(batch, folder / "lake", [query.text for query in queries])
            outcomes = zip(queries, answers, sparks_outcomes(batch, answers, spark), strict=True)
            digests = []
            for number, (query, ours, theirs) in enumerate(outcomes):
                digests.append(digest(theirs, ordered=query.ordered))
                verdict = verdict_on(query, ours, digests[-1])
                counts["both fail" if verdict == Verdict.AGREES and ours.error else verdict] += 1
                if verdict != Verdict.AGREES:
                    mode = " (ANSI)" if batch.ansi else ""
                    print(
                        f"{batch.seed}.{number} {verdict}{mode}: {query.text}\n{difference(ours, theirs)}",
                        flush=True,
                    )
            recording.append(f"{batch.seed} {' '.join(digests)}\n")
    if options.record:
        RECORDING.write_text("".join(recording))
    print(", ".join(f"{name} {count}" for name, count in sorted(counts.items())))


if __name__ == "__main__":
    main()

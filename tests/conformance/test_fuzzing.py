"""The first seeds of the fuzzer, against the digests of Spark's answers that fuzzing/recording.txt keeps."""

import pytest

from .fuzzing.batches import Batch, make_tables, on_sandur
from .fuzzing.run import RECORDING, verdict_on
from .verdicts import Verdict

DIGESTS = {int(seed): digests for seed, *digests in map(str.split, RECORDING.read_text().splitlines())}
# One argument fails where another is NULL, so that Spark does not compute it.
REFUSED = {(2, 29)}


@pytest.fixture(scope="module")
def lakehouse(tmp_path_factory):
    make_tables(folder := tmp_path_factory.mktemp("fuzzing") / "lake")
    return folder


@pytest.mark.parametrize(
    "seed", [pytest.param(seed, marks=[pytest.mark.sanitized] * (seed == 2)) for seed in DIGESTS]
)
def test_random_queries_give_sparks_answers(lakehouse, seed):
    batch = Batch(seed)
    queries = batch.queries()
    outcomes = on_sandur(batch, lakehouse, [query.text for query in queries])
    verdicts = map(verdict_on, queries, outcomes, DIGESTS[seed])
    others = [
        f"{seed}.{number} {verdict}: {query.text}"
        for number, (query, verdict) in enumerate(zip(queries, verdicts, strict=True))
        if verdict != (Verdict.REFUSES if (seed, number) in REFUSED else Verdict.AGREES)
    ]
    assert not others, (
        f"`python -m conformance.fuzzing.run {seed}:{seed + 1}` shows Spark's rows for:\n" + "\n".join(others)
    )

"""Queries whose text means something else to DuckDB, with the answers that Spark 3.5 gave."""

import json

import pytest

from support import Failure

pytestmark = pytest.mark.sanitized

CHANGED_IN_SPARK_4 = {"SELECT CAST('it''s' AS STRING) AS v": "it's"}


def test_every_query_gives_sparks_answer(lake, shared):
    cases = [json.loads(line) for line in (shared / "spark-answers.jsonl").read_text().splitlines()]
    for case in cases:
        case["answer"] = CHANGED_IN_SPARK_4.get(case["sql"], case["answer"])
    outcomes = lake.attempt([case["sql"] for case in cases])
    wrong = [
        f"{case['sql']}\nSandur: {outcome}\nSpark:  {case['answer']!r}"
        for case, outcome in zip(cases, outcomes, strict=True)
        if outcome != [(case["answer"],)] and not (case["may_refuse"] and isinstance(outcome, Failure))
    ]
    assert cases
    assert not wrong, "\n\n".join(wrong)

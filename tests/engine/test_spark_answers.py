"""Queries whose text means something else to DuckDB, with the answers that Spark gave."""

import json

import pytest

from support import Failure

pytestmark = pytest.mark.sanitized


def test_every_query_gives_sparks_answer(lake, shared):
    cases = [json.loads(line) for line in (shared / "spark-answers.jsonl").read_text().splitlines()]
    outcomes = lake.attempt([case["sql"] for case in cases])
    wrong = [
        f"{case['sql']}\nSandur: {outcome}\nSpark:  {case['answer']!r}"
        for case, outcome in zip(cases, outcomes, strict=True)
        if outcome != [(case["answer"],)] and not (case["may_refuse"] and isinstance(outcome, Failure))
    ]
    assert cases
    assert not wrong, "\n\n".join(wrong)

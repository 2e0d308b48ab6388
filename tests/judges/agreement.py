"""Checks of Sandur's answers: against Spark's, and against its own when it skips no file."""

import re
from collections.abc import Sequence

from support.lake import Lake, Settings
from support.rows import assert_same_rows

from .spark import Spark


def assert_agree(lake: Lake, spark: Spark, queries: Sequence[str], conf: Settings = None) -> None:
    __tracebackhide__ = True
    for query, ours, theirs in zip(queries, lake.queries(queries, conf), spark.queries(queries), strict=True):
        assert_same_rows(ours, theirs, query)


def assert_filters_lose_no_row(lake: Lake, table: str, conditions: Sequence[str]) -> None:
    """Evaluated in the select list, a condition skips no file. Each must hold for some `id`."""
    flagged, *filtered = lake.queries(
        [f"SELECT id, {', '.join(conditions)} FROM {table}"]
        + [f"SELECT id FROM {table} WHERE {condition}" for condition in conditions]
    )
    for index, (condition, rows) in enumerate(zip(conditions, filtered, strict=True), start=1):
        assert rows, condition
        assert_same_rows(rows, [row[:1] for row in flagged if row[index]], condition)


def files_kept(lake: Lake, queries: Sequence[str]) -> list[int]:
    """How many files EXPLAIN says that each query reads."""
    plans = lake.queries([f"EXPLAIN {query}" for query in queries])
    return [sum(map(int, re.findall(r"Files kept: (\d+)", plan.scalar()))) for plan in plans]

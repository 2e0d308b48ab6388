"""Spark's word on a table at one moment, and the checks of other readers against it."""

from collections.abc import Sequence
from pathlib import Path

from support.lake import Lake
from support.rows import Rows, assert_same_rows
from support.workload import Workload

from .readers import duckdb_delta_rows
from .spark import Spark


def current_snapshot(spark: Spark, table: str) -> int:
    return int(spark.python("result = load_table(name).currentSnapshot().snapshotId()", name=f"lake.{table}"))


class Truth:
    """The rows of an Iceberg table as Spark reads it now, and those that meet some random conditions."""

    def __init__(self, spark: Spark, table: str, workload: Workload):
        self._portable = ["true", workload.condition(), workload.condition()]
        conditions = [*self._portable, workload.condition(with_nan=True)]
        # In the select list, conditions are evaluated for every row and skip no file.
        answer = spark.sql(f"SELECT *, {', '.join(conditions)} FROM lake.{table}")
        width = len(answer.columns) - len(conditions)
        self._matches = {
            condition: [row[:width] for row in answer if row[width + index]]
            for index, condition in enumerate(conditions)
        }
        self.rows = Rows(self._matches["true"], answer.columns[:width], answer.types[:width])
        self.snapshot = current_snapshot(spark, table)

    def check_sandur(self, lake: Lake, relations: Sequence[str]) -> None:
        expected = {}
        for relation in relations:
            expected[f"SELECT count(*) FROM {relation}"] = [(len(self.rows),)]
            for condition, rows in self._matches.items():
                expected[f"SELECT * FROM {relation} WHERE {condition}"] = rows
        for (query, rows), ours in zip(expected.items(), lake.queries(list(expected)), strict=True):
            assert_same_rows(ours, rows, f"Sandur: {query}")

    def check_spark(self, spark: Spark, relation: str) -> None:
        for condition in self._portable[:2]:
            query = f"SELECT * FROM {relation} WHERE {condition}"
            assert_same_rows(spark.sql(query), self._matches[condition], f"Spark: {query}")

    def check_delta_kernel(self, folder: Path, version: int | None = None) -> None:
        for condition in self._portable:
            in_duckdb = condition.replace("AS timestamp)", "AS timestamptz)").replace("_ntz)", ")")
            rows = duckdb_delta_rows(folder, f"SELECT * FROM t WHERE {in_duckdb}", version)
            assert rows.columns == self.rows.columns
            assert_same_rows(rows, self._matches[condition], f"{folder.name}, version {version}: {condition}")

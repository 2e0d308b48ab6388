"""The same statements in Sandur and in Spark, each on a lakehouse of its own."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import compress
from pathlib import Path
from typing import Any

import pytest

from support.lake import Lake
from support.rows import Failure, Rows, assert_same_rows, same_rows

from .spark import CATALOG, Spark

_DEFINITION = re.compile(
    "format-version|last-.*-(id|number)|schemas|(current|default)-.*-id|partition-specs|sort-orders"
    "|refs|properties"
)


def version_files(folder: Path) -> list[Path]:
    """A table's metadata files, oldest first."""
    return sorted(folder.glob("metadata/v*.metadata.json"), key=lambda path: int(path.name[1:].split(".")[0]))


def metadata_of(folder: Path) -> dict[str, Any]:
    metadata: dict[str, Any] = json.loads(version_files(folder)[-1].read_bytes())
    return metadata


def snapshots_of(folder: Path) -> list[int]:
    """Every snapshot that the table has had, oldest first."""
    versions = (json.loads(path.read_bytes()) for path in version_files(folder))
    return list(
        {snapshot["snapshot-id"]: None for each in versions for snapshot in each.get("snapshots", [])}
    )


def _operation_of(snapshot: dict[str, Any]) -> str:
    """Spark 4 calls the first snapshot of a replaced table an overwrite. It has no parent, so it only adds."""
    operation: str = snapshot["summary"]["operation"]
    return "append" if operation == "overwrite" and "parent-snapshot-id" not in snapshot else operation


def _blanked(outcome: Rows | Failure, columns: Sequence[str]) -> Rows | Failure:
    if isinstance(outcome, Failure):
        return outcome
    kept = [name not in columns for name in outcome.columns]
    return Rows((tuple(compress(row, kept)) for row in outcome), outcome.columns)


class _Side:
    """Hides what must differ between the twins: the lakehouse's path and the snapshot ids of `t`."""

    def __init__(self, lake: Lake):
        self.lake = lake

    def spell(self, statements: list[str]) -> list[str]:
        ids = snapshots_of(self.lake.table_path("t"))
        return [
            re.sub(r"\$(\d+)", lambda number: str(ids[int(number[1]) - 1]), text.removeprefix("!"))
            for text in statements
        ]

    def mask(self, value: object, table: str = "t") -> Any:
        text = json.dumps(value, default=str).replace(str(self.lake.path), "LAKE")
        for number, snapshot in enumerate(snapshots_of(self.lake.table_path(table)), 1):
            text = text.replace(str(snapshot), str(number))
        return json.loads(text)

    def definition(self, table: str) -> Any:
        metadata = metadata_of(self.lake.table_path(table))
        metadata["properties"].pop("owner", None)
        return self.mask(
            {key: value for key, value in metadata.items() if _DEFINITION.fullmatch(key)}
            | {
                "snapshot-log": [entry["snapshot-id"] for entry in metadata["snapshot-log"]],
                "snapshots": [
                    [each.get(key) for key in ("snapshot-id", "parent-snapshot-id", "schema-id")]
                    + [_operation_of(each), each["summary"]["total-records"]]
                    for each in metadata["snapshots"]
                ],
            },
            table,
        )


class Twins:
    """`lake` is Sandur's lakehouse, and `spark` a Spark session on that same one."""

    def __init__(self, lake: Lake, spark: Spark, other_lake: Lake, other_spark: Spark):
        catalog = f"spark.sql.catalog.{CATALOG}"
        lake.conf |= {f"{catalog}.warehouse": str(lake.warehouse), "spark.sql.defaultCatalog": CATALOG}
        self.lake = lake
        self.spark = spark
        self.other_lake = other_lake
        self._other_spark = other_spark
        self._ours = _Side(lake)
        self._theirs = _Side(other_lake)

    def run(self, *statements: str, ignoring: Sequence[str] = ()) -> None:
        """Both must give the same columns and rows, and refuse just the statements that start with `!`.

        `$2` stands for the second snapshot that the table `t` got before this call.
        """
        __tracebackhide__ = True
        ours = self.lake.attempt(self._ours.spell(list(statements)))
        theirs = self._other_spark.attempt(self._theirs.spell(list(statements)))
        differences = [
            f"{statement}\n  Sandur: {self._show(mine)}\n  Spark:  {self._show(judge)}"
            for statement, mine, judge in zip(statements, ours, theirs, strict=True)
            if not self._agree(statement, _blanked(mine, ignoring), _blanked(judge, ignoring))
        ]
        if differences:
            raise AssertionError("\n".join(differences))

    def check(self, table: str = "t", insert: str = "") -> None:
        """The metadata of both say the same. Spark reads Sandur's table, and can `insert` these values."""
        __tracebackhide__ = True
        ours, theirs = self._ours.definition(table), self._theirs.definition(table)
        assert {key: value for key, value in ours.items() if value != theirs.get(key)} == {
            key: value for key, value in theirs.items() if value != ours.get(key)
        }
        statements = [f"INSERT INTO {table} VALUES {insert}"] * bool(insert) + [f"SELECT * FROM {table}"]
        expected = self._other_spark.sql(*statements)
        assert_same_rows(self.spark.sql(*statements), expected, "Spark on Sandur's table")
        assert_same_rows(self.lake.sql(statements[-1]), expected, "Sandur")

    def _agree(self, statement: str, mine: Rows | Failure, judge: Rows | Failure) -> bool:
        if isinstance(mine, Failure) or isinstance(judge, Failure):
            return statement.startswith("!") and isinstance(mine, Failure) and isinstance(judge, Failure)
        return (
            not statement.startswith("!")
            and (not mine or mine.columns == judge.columns)
            and same_rows(
                self._ours.mask(mine), self._theirs.mask(judge), ordered=statement.startswith("DESC")
            )
        )

    @staticmethod
    def _show(outcome: Rows | Failure) -> str:
        return outcome.message[:300] if isinstance(outcome, Failure) else f"{outcome.columns} {outcome}"


@pytest.fixture
def twins(lake: Lake, spark: Spark, spark_socket: Path, tmp_path: Path) -> Iterator[Twins]:
    other_lake = Lake(tmp_path / "twin" / lake.path.name)
    with Spark(spark_socket, other_lake.path) as other_spark:
        yield Twins(lake, spark, other_lake, other_spark)

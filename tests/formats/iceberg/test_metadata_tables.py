"""Iceberg's metadata tables have Spark's columns and rows, whoever of the two wrote the table."""

import pytest

from support import assert_same_rows
from support.memory import measured

NAMES = [
    "snapshots",
    "history",
    "refs",
    "metadata_log_entries",
    "manifests",
    "partitions",
    "entries",
    "files",
]
NAMES += ["data_files", "delete_files", "all_manifests", "all_entries", "all_data_files", "all_delete_files"]
NAMES += ["all_files"]

HISTORIES = {
    "empty": ["CREATE TABLE t (id int) USING iceberg"],
    "unpartitioned version 1": [
        "CREATE TABLE t (id int, f float) USING iceberg TBLPROPERTIES ('format-version' = '1')",
        "INSERT INTO t VALUES (1, 0.5), (2, float('NaN'))",
        "INSERT OVERWRITE t VALUES (3, NULL)",
    ],
    "evolved with deletes": [
        """CREATE TABLE t (id bigint, ts timestamp, s struct<name: string>, l array<int>, m decimal(5, 2))
           USING iceberg PARTITIONED BY (months(ts)) TBLPROPERTIES ('write.delete.mode' = 'merge-on-read')""",
        """INSERT INTO t SELECT id, timestamp_seconds(id * 1000000), named_struct('name', string(id)),
           array(1), id FROM range(6)""",
        "ALTER TABLE t CREATE TAG first RETAIN 3 DAYS",
        "ALTER TABLE t ADD PARTITION FIELD truncate(100, m)",
        "INSERT INTO t VALUES (7, NULL, NULL, NULL, -1.5), (8, TIMESTAMP'1970-01-01', NULL, NULL, NULL)",
        "DELETE FROM t WHERE id IN (1, 7)",
        "ALTER TABLE t CREATE BRANCH side WITH SNAPSHOT RETENTION 2 SNAPSHOTS 5 DAYS",
        "INSERT INTO lake.t.branch_side VALUES (9, NULL, NULL, NULL, NULL)",
    ],
    "version 3": [
        """CREATE TABLE t USING iceberg PARTITIONED BY (bucket(2, id))
           TBLPROPERTIES ('format-version' = '3', 'write.update.mode' = 'merge-on-read')
           AS SELECT * FROM range(9)""",
        "UPDATE t SET id = 20 WHERE id = 1",
        "INSERT INTO t VALUES (10)",
    ],
}


@pytest.mark.parametrize(
    ("history", "writer"),
    [
        *((history, "lake") for history in HISTORIES),
        ("evolved with deletes", "spark"),
        ("version 3", "spark"),
    ],
)
def test_columns_and_rows_are_sparks(lake, spark, history, writer, request):
    request.getfixturevalue(writer).sql(*HISTORIES[history])
    queries = [f"SELECT * FROM lake.t.{name}" for name in NAMES]
    described = lake.queries([f"DESCRIBE {query}" for query in queries])
    results = zip(NAMES, described, lake.queries(queries), spark.queries(queries), strict=True)
    for name, columns, ours, theirs in results:
        assert [row[:2] for row in columns] == list(zip(theirs.columns, theirs.types, strict=True)), name
        assert_same_rows(ours, theirs, name)


def test_after_a_rollback_and_in_the_past(lake, spark):
    spark.sql("CREATE TABLE t USING iceberg AS SELECT 1 AS id", "INSERT INTO t VALUES (2)")
    first, second = spark.sql("SELECT snapshot_id FROM lake.t.history ORDER BY made_current_at").column()
    spark.sql(f"CALL system.rollback_to_snapshot('lake.t', {first})")
    queries = ["SELECT * FROM lake.t.history", "SELECT * FROM lake.t.metadata_log_entries"]
    queries += [
        f"SELECT * FROM lake.t.{name} VERSION AS OF {second}" for name in ("files", "manifests", "partitions")
    ]
    for query, ours, theirs in zip(queries, lake.queries(queries), spark.queries(queries), strict=True):
        assert_same_rows(ours, theirs, query)
    assert lake.sql("SELECT count(*) FROM iceberg.`Files/iceberg/lake/t#all_files`").scalar() == 2
    assert "position_deletes" in lake.fails("SELECT * FROM t.position_deletes")


def test_the_file_tables_of_an_aged_table_stay_within_the_memory_limit(lake):
    """Merging at every commit gives as many entries as thousands of commits would."""
    columns = ", ".join(f"id AS c{n}" for n in range(8))
    lake.sql(
        f"CREATE TABLE t USING iceberg PARTITIONED BY (c0) AS SELECT {columns} FROM range(300)",
        "ALTER TABLE t SET TBLPROPERTIES ('commit.manifest.min-count-to-merge' = 2)",
        *(f"INSERT INTO t (c0) VALUES ({n})" for n in range(60)),
    )
    query = "SELECT count(*), count(DISTINCT file_path) FROM t.all_data_files"
    command = lake.command("sql", "--format=csv", "-e", query, conf={"spark.sandur.memoryLimit": "200MB"})
    lines, _, peak_mb = measured(command, lake.env)
    assert lines[-1] == f"{sum(range(300, 361))},360"
    assert peak_mb < 300

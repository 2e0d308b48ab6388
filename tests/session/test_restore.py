"""The way back from a bad overwrite: rows, schema and partitioning, on the Iceberg and the Delta side."""

import pytest

from judges.readers import deltalake_query, pyiceberg_table
from judges.twins import metadata_of
from support import assert_same_rows

ROWS = [(1, "EU", 10), (2, "US", 20)]
BAD = {
    "other columns": "CREATE OR REPLACE TABLE t USING iceberg AS SELECT 'x' AS oops",
    "other types": "REPLACE TABLE t USING iceberg PARTITIONED BY (id) AS SELECT 9L AS id, 1.5 AS region, 'x' AS n",
    "no rows": "CREATE OR REPLACE TABLE t (oops int) USING iceberg",
}
BACK = [
    "RESTORE TABLE t TO VERSION AS OF {id}",
    "RESTORE t TIMESTAMP AS OF timestamp_millis({millis})",
    "CALL system.rollback_to_snapshot('t', {id})",
    "CALL system.rollback_to_timestamp('t', timestamp_millis({millis} + 1))",
    "CALL system.set_current_snapshot('t', {id})",
]


def make_table(lake):
    lake.sql(
        "CREATE TABLE t (id int NOT NULL, region string, n int) USING iceberg PARTITIONED BY (region)",
        "ALTER TABLE t WRITE ORDERED BY n",
        "INSERT INTO t VALUES (1, 'EU', 10), (2, 'US', 20)",
        "CALL system.create_shortcut('t')",
    )
    return metadata_of(lake.table_path("t"))


@pytest.mark.parametrize(
    ("bad", "back"), [(list(BAD)[n % 3], back) for n, back in enumerate(BACK)] + [("no rows", BACK[0])]
)
def test_one_statement_undoes_a_replacement(lake, spark, bad, back):
    before = make_table(lake)
    (snapshot,) = before["snapshots"]
    lake.sql(BAD[bad], back.format(id=snapshot["snapshot-id"], millis=snapshot["timestamp-ms"]))
    after = metadata_of(lake.table_path("t"))
    for key in ("current-snapshot-id", "current-schema-id", "default-spec-id", "default-sort-order-id"):
        assert after[key] == before[key]
    for engine, table in [(lake, "t"), (lake, "delta.t"), (spark, "t"), (spark, "delta.`Tables/t`")]:
        rows = engine.sql(f"SELECT * FROM {table}")
        assert rows.columns == ["id", "region", "n"]
        assert_same_rows(rows, ROWS)

    lake.sql("INSERT OVERWRITE t PARTITION (region = 'US') VALUES (3, 30)")
    spark.sql("INSERT INTO t VALUES (4, 'EU', 40)")
    lake.sql("CALL system.maintain(older_than => current_timestamp())")
    expected = [ROWS[0], (3, "US", 30), (4, "EU", 40)]
    assert_same_rows(spark.sql("SELECT * FROM t"), expected)
    assert_same_rows(deltalake_query(lake.shortcut_path("t")), expected)
    lake.run("shortcut", "verify", "--all-versions")


def test_restore_brings_back_a_dropped_column_and_can_be_undone(lake):
    first = make_table(lake)["current-snapshot-id"]
    lake.sql("ALTER TABLE t WRITE UNORDERED", "ALTER TABLE t DROP COLUMN n", "DELETE FROM t WHERE id = 1")
    lake.sql("ALTER TABLE t CREATE TAG later")
    counts = lake.sql(f"RESTORE TABLE t TO VERSION AS OF {first}")
    assert [counts.column(name) for name in counts.columns[1:4]] == [[2], [0], [1]]
    assert_same_rows(deltalake_query(lake.shortcut_path("t")), ROWS)
    assert len(pyiceberg_table(lake.table_path("t")).schema().fields) == 3
    assert lake.sql("RESTORE TABLE t TO VERSION AS OF 'later'", "SELECT * FROM delta.t") == [(2, "US")]


def test_what_cannot_be_restored_is_refused(lake):
    make_table(lake)
    before = lake.fingerprint()
    for statement, words in [
        ("RESTORE TABLE t TO VERSION AS OF 7", "no snapshot 7"),
        ("RESTORE TABLE t TO TIMESTAMP AS OF '2001-01-01'", "as old as"),
        ("RESTORE TABLE t TO TIMESTAMP AS OF 'soon'", "needs a time"),
        ("RESTORE TABLE t", "VERSION AS OF"),
    ]:
        assert words in lake.fails(statement)
    assert lake.fingerprint() == before


@pytest.mark.parametrize("bad", ["other columns", "no rows"])
def test_changes_since_the_last_write_come_back_too(lake, bad):
    lake.sql(
        "CREATE TABLE t USING iceberg AS SELECT 1 AS id, 'EU' AS region",
        "CALL system.create_shortcut('t')",
        "ALTER TABLE t ADD PARTITION FIELD region",
        "ALTER TABLE t RENAME COLUMN id TO n",
        "ALTER TABLE t ADD COLUMN note string",
        "ALTER TABLE t WRITE ORDERED BY n",
    )
    before = metadata_of(lake.table_path("t"))
    lake.sql(BAD[bad], f"RESTORE TABLE t TO VERSION AS OF {before['current-snapshot-id']}")
    after = metadata_of(lake.table_path("t"))
    for key in ("current-schema-id", "default-spec-id", "default-sort-order-id"):
        assert after[key] == before[key]
    assert lake.queries(["SELECT n, note FROM t", "SELECT n, note FROM delta.t"]) == [[(1, None)]] * 2


def test_a_snapshot_that_wrote_no_file_comes_back_with_the_partitioning_of_its_day(lake):
    lake.sql(
        "CREATE TABLE t USING iceberg AS SELECT 1 AS id",
        "ALTER TABLE t ADD PARTITION FIELD id",
        "TRUNCATE TABLE t",
        "ALTER TABLE t CREATE TAG emptied",
        "INSERT INTO t VALUES (2)",
        "RESTORE TABLE t TO VERSION AS OF 'emptied'",
    )
    assert metadata_of(lake.table_path("t"))["default-spec-id"] == 1


def test_no_other_way_back_gives_rows_of_null(lake):
    first = make_table(lake)["current-snapshot-id"]
    lake.sql("ALTER TABLE t CREATE BRANCH earlier", BAD["no rows"])
    for statement in (
        f"ALTER TABLE t CREATE OR REPLACE BRANCH main AS OF VERSION {first}",
        f"CALL system.cherrypick_snapshot('t', {first})",
        "CALL system.fast_forward('t', 'main', 'earlier')",
    ):
        assert f"TO VERSION AS OF {first}" in lake.fails(statement)

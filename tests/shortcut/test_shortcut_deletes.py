"""Each kind of Iceberg delete, as Delta readers see it through a shortcut."""

from uuid import uuid4

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from judges.readers import deltalake_rows, duckdb_delta_rows
from support import assert_same_rows
from support.shortcuts import actions, copies, vectors

SHORTCUTS = [
    "CALL system.create_shortcut('t')",
    "CALL system.create_shortcut('t', 'copied', deletes => 'rewrite')",
]
DELTA = "SELECT * FROM delta.`Tables/t`"


def delete_by_equality(lake, spark, *keys):
    """Commits, with Iceberg's Java library, one delete file for each (field id, name, values)."""
    files = []
    for field_id, name, values in keys:
        path = lake.table_path("t") / f"data/{uuid4()}.parquet"
        field = pa.field(name, values.type, metadata={"PARQUET:field_id": str(field_id)})
        pq.write_table(pa.table([values], schema=pa.schema([field])), path)
        files.append((field_id, str(path), path.stat().st_size, len(values)))
    spark.python(
        """
        table = load_table('t')
        change = table.newRowDelta()
        for field_id, path, size, count in files:
            ids = spark.sparkContext._gateway.new_array(jvm.int, 1)
            ids[0] = field_id
            file = jvm.org.apache.iceberg.FileMetadata.deleteFileBuilder(table.spec()).ofEqualityDeletes(ids)
            change.addDeletes(file.withPath(path).withFileSizeInBytes(size).withRecordCount(count).build())
        change.commit()
        """,
        files=files,
    )
    lake.run("shortcut", "sync")


def assert_both_shortcuts_hold(lake, expected):
    assert_same_rows(duckdb_delta_rows(lake.shortcut_path("t")), expected)
    assert_same_rows(deltalake_rows(lake.shortcut_path("copied")), expected)
    assert not copies(lake.shortcut_path("t"))
    assert not vectors(lake.shortcut_path("copied"))


@pytest.mark.parametrize("format_version", [2, 3])
def test_rows_deleted_by_position(lake, spark, format_version):
    lake.sql(
        "CREATE TABLE t (id int) USING iceberg "
        f"TBLPROPERTIES ('format-version' = '{format_version}', 'write.delete.mode' = 'merge-on-read')",
        *SHORTCUTS,
    )
    spark.sql("INSERT INTO t VALUES (1), (2)", "DELETE FROM t WHERE id = 1")
    assert "From version 2, shortcut t needs deletion vectors" in lake.run("shortcut", "sync").stderr
    assert_both_shortcuts_hold(lake, [(2,)])
    folder = lake.shortcut_path("t")
    assert sorted(deltalake_rows(folder, version=1)) == [(1,), (2,)]

    spark.sql(
        "INSERT INTO t VALUES (4), (5), (6), (7)", "DELETE FROM t WHERE id = 5", "DELETE FROM t WHERE id = 7"
    )
    lake.run("shortcut", "sync")
    assert_both_shortcuts_hold(lake, [(2,), (4,), (6,)])
    assert sorted(duckdb_delta_rows(folder, "SELECT id FROM t WHERE id IN (4, 6)")) == [(4,), (6,)]
    assert (
        actions(folder, -1, "remove")[0]["deletionVector"] == actions(folder, -2, "add")[0]["deletionVector"]
    )
    assert spark.sql("SELECT count(*), min(id), max(id) FROM delta.`Tables/t`") == [(3, 2, 6)]


def test_null_keys_match_only_null_and_later_rows_stay(lake, spark):
    lake.sql(
        "CREATE TABLE t (id int, name string) USING iceberg",
        "INSERT INTO t VALUES (1, 'a'), (NULL, 'b'), (3, NULL), (4, 'd'), (0, '')",
        *SHORTCUTS,
    )
    delete_by_equality(
        lake,
        spark,
        (1, "id", pa.array([1], pa.int32())),
        (1, "id", pa.array([None], pa.int32())),
        (2, "name", pa.array([None], pa.string())),
    )
    lake.sql("INSERT INTO t VALUES (1, NULL)")
    assert_both_shortcuts_hold(lake, [(0, ""), (4, "d"), (1, None)])


def test_nearly_all_rows_deleted_by_a_column_that_is_not_selected(lake, spark):
    lake.sql(
        "CREATE TABLE t USING iceberg AS SELECT id AS a, id % 2 AS b, -id AS c FROM range(50000)", *SHORTCUTS
    )
    kept = [0, 2047, 2048, 32769, 49999]
    delete_by_equality(lake, spark, (3, "c", pa.array([-a for a in range(50_000) if a not in kept])))
    expected = [(a, a % 2, -a) for a in kept]
    assert_both_shortcuts_hold(lake, expected)
    assert sorted(spark.sql(DELTA)) == expected
    odd = duckdb_delta_rows(lake.shortcut_path("t"), "SELECT a FROM t WHERE b = 1")
    assert sorted(odd.column()) == [2047, 32769, 49999]

    lake.sql("ALTER TABLE t DROP COLUMN c")
    assert_both_shortcuts_hold(lake, [row[:2] for row in expected])

    delete_by_equality(lake, spark, (1, "a", pa.array(kept)))
    assert_both_shortcuts_hold(lake, [])

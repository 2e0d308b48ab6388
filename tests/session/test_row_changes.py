"""DELETE, UPDATE, MERGE and overwrites, each judged by Spark running the same statement on a twin table."""

import pytest

from judges.readers import duckdb_delta_rows, pyiceberg_rows
from support import Failure, assert_same_rows

MODES = {
    "copy-on-write": (2, "copy-on-write"),
    "positions": (2, "merge-on-read"),
    "vectors": (3, "merge-on-read"),
}
ROWS = """VALUES (1, 'a', 10, named_struct('x', 1, 'y', 'p')), (2, 'a', NULL, NULL),
    (3, 'b', 30, named_struct('x', 3, 'y', NULL)), (4, 'b', 40, NULL), (5, NULL, 50, NULL), (6, 'c', 60, NULL),
    (7, 'c', 70, NULL), (8, 'c', 80, NULL), (9, 'a', 90, NULL), (9, 'a', 90, NULL)"""
SOURCE = """(SELECT id, part, n, CAST(NULL AS struct<x: int, y: string>) AS s
    FROM VALUES (1, 'b', 11), (4, 'b', NULL), (6, 'c', 0), (20, 'd', 1), (NULL, NULL, 2) AS v(id, part, n)) src"""


def create(table, mode="copy-on-write", partitioning="part"):
    version, how = MODES[mode]
    modes = ", ".join(f"'write.{command}.mode' = '{how}'" for command in ("delete", "update", "merge"))
    return [
        f"CREATE TABLE {table} (id int, part string, n bigint, s struct<x: int, y: string>) USING iceberg "
        f"PARTITIONED BY ({partitioning}) TBLPROPERTIES ('format-version' = '{version}', {modes})",
        f"INSERT INTO {table} {ROWS}",
    ]


def assert_twins_agree(lake, spark, statements, mode="copy-on-write", setup=()):
    """Runs each statement, with {t} for the table, on `ours` by Sandur and on `theirs` by Spark."""
    lake.sql(*create("ours", mode), "CALL system.create_shortcut('ours')")
    spark.sql(*create("theirs", mode), *setup)
    for statement in statements:
        theirs, expected = spark.attempt([statement.format(t="theirs"), "SELECT * FROM theirs"])
        ours, rows = lake.attempt([statement.format(t="ours"), "SELECT * FROM ours"], setup=setup)
        assert isinstance(ours, Failure) == isinstance(theirs, Failure), (statement, ours, theirs)
        assert_same_rows(rows, expected, statement)
        assert_same_rows(duckdb_delta_rows(lake.shortcut_path("ours")), expected, f"Delta: {statement}")
    assert_same_rows(spark.sql("SELECT * FROM ours"), expected)
    operations = "SELECT operation FROM lake.{}.snapshots ORDER BY committed_at"
    assert lake.sql(operations.format("ours")) == spark.sql(operations.format("theirs"))


@pytest.mark.parametrize("mode", MODES)
def test_row_changes_give_sparks_rows(lake, spark, mode):
    statements = [
        "UPDATE {t} SET n = n + id, s.y = part WHERE id IN (1, 2, 9)",
        "DELETE FROM {t} WHERE n > 75 AND id % 2 = 0",
        "UPDATE {t} AS x SET x.part = 'z', id = n, n = id WHERE x.n = (SELECT min(n) FROM {t} WHERE id > 4)",
        f"""MERGE INTO {{t}} t USING {SOURCE} ON t.id = src.id
            WHEN MATCHED AND src.n = 0 THEN DELETE
            WHEN MATCHED AND src.n IS NULL THEN UPDATE SET t.n = t.n / 3
            WHEN MATCHED THEN UPDATE SET *
            WHEN NOT MATCHED AND src.id IS NULL THEN INSERT (id, part, n, s) VALUES (-1, 'new', src.n, NULL)
            WHEN NOT MATCHED THEN INSERT *
            WHEN NOT MATCHED BY SOURCE AND t.id = 7 THEN DELETE
            WHEN NOT MATCHED BY SOURCE AND t.id = 3 THEN UPDATE SET n = -n""",
        "DELETE FROM {t} WHERE id NOT IN (SELECT * FROM VALUES (1), (NULL))",
        "DELETE FROM {t} t WHERE EXISTS (SELECT 1 FROM range(3) r WHERE r.id = t.id)",
        "UPDATE {t} SET n = 0 WHERE id = 1000",
        "DELETE FROM {t} WHERE part = 'b'",
    ]
    assert_twins_agree(lake, spark, statements, mode)


def test_awkward_merges_after_the_table_has_evolved(lake, spark):
    statements = [
        "ALTER TABLE {t} REPLACE PARTITION FIELD part WITH bucket(2, id)",
        "INSERT INTO {t} VALUES (10, DEFAULT, 1, NULL), (11, 'b', DEFAULT, DEFAULT)",
        "ALTER TABLE {t} ALTER COLUMN id TYPE bigint",
        """MERGE INTO {t} t USING {t} u ON t.id = u.id + 1 AND u.id < 9 AND (t.n IS NULL OR t.part <> u.part)
           WHEN MATCHED THEN UPDATE SET n = u.n, s = DEFAULT
           WHEN NOT MATCHED AND u.id = 10 THEN INSERT (id, n) VALUES (12, DEFAULT)""",
        """MERGE INTO {t} t USING (SELECT '5' AS k, NULL AS p) u ON t.id = k AND t.part <=> p
           WHEN MATCHED THEN DELETE WHEN NOT MATCHED BY SOURCE AND id = 11 THEN UPDATE SET part = 'z'""",
        "DELETE FROM {t} WHERE (id, part) NOT IN (SELECT id, part FROM {t} WHERE id <> 7)",
    ]
    assert_twins_agree(lake, spark, statements, "positions")


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.sanitized
def test_random_conditions_and_values_are_drawn_once(lake, mode):
    create_table, _ = create("t", mode, "bucket(4, part)")
    lake.sql(
        create_table,
        "INSERT INTO t SELECT id, uuid(), 0, NULL FROM range(5000)",
        "UPDATE t SET n = n + 1, part = uuid() WHERE rand() < 0.5",
        "MERGE INTO t USING (SELECT id FROM range(5000) WHERE rand() < 0.5) u ON t.id = u.id "
        "WHEN MATCHED AND rand() < 0.5 THEN UPDATE SET n = n + 1 WHEN NOT MATCHED THEN INSERT (id) VALUES (-1)",
    )
    counts, misplaced = lake.queries(
        [
            "SELECT count(*), count(DISTINCT id), min(id), min(n), max(n) FROM t",
            "SELECT * FROM t WHERE _file NOT LIKE concat('%=', system.bucket(4, part), '/%')",
        ]
    )
    assert (counts, misplaced) == ([(5000, 5000, 0, 0, 2)], [])


@pytest.mark.sanitized
def test_a_delete_of_whole_files_knows_nan_and_both_zeros(lake):
    values = ["double('NaN')", "1", "-0.0D", "NULL", "7"]
    lake.sql(
        "CREATE TABLE t (id int, x double) USING iceberg",
        *(f"INSERT INTO t VALUES ({number}, {value})" for number, value in enumerate(values)),
        "INSERT INTO t VALUES (5, double('NaN')), (6, 1)",
    )
    for condition, left in [
        ("x < 0", [0, 1, 2, 3, 4, 5, 6]),
        ("x = 0 OR x <= 1", [0, 3, 4, 5]),
        ("x > 7", [3, 4]),
    ]:
        assert lake.sql(f"DELETE FROM t WHERE {condition}", "SELECT id FROM t ORDER BY id").column() == left


def test_several_matches_fail_where_they_do_in_spark(lake, spark):
    twice = (
        "MERGE INTO {t} t USING (SELECT * FROM VALUES (1, 1), (1, 2), (9, 3), (30, 4), (30, 5) v(id, n)) v "
    )
    twice += "ON t.id = v.id "
    statements = [
        twice + "WHEN MATCHED THEN UPDATE SET n = v.n",
        twice + "WHEN MATCHED AND v.n = 2 THEN DELETE",
        twice + "AND v.n > 1 WHEN MATCHED THEN UPDATE SET n = v.n",
        twice + "WHEN NOT MATCHED THEN INSERT (id, part, n, s) VALUES (v.id, 'x', v.n, NULL)",
        twice + "WHEN MATCHED THEN DELETE",
    ]
    assert_twins_agree(lake, spark, statements)
    lake.sql("INSERT INTO ours (id) VALUES (1)")
    assert "MERGE_CARDINALITY_VIOLATION" in lake.fails(statements[0].format(t="ours"))


def test_static_overwrites_and_truncate(lake, spark):
    statements = [
        "INSERT OVERWRITE {t} PARTITION (part = 'a') SELECT id + 100, n, s FROM {t} WHERE id < 4",
        "INSERT INTO {t} PARTITION (part = 'q') VALUES (11, 1, NULL)",
        "INSERT INTO {t} BY NAME SELECT 5L AS n, NULL AS s, 'r' AS part, 12 AS id",
        "INSERT OVERWRITE {t} PARTITION (part = 'c') SELECT id, n, s FROM {t} WHERE false",
        "INSERT OVERWRITE {t} SELECT * FROM {t} WHERE id % 2 = 1",
        "TRUNCATE TABLE {t}",
    ]
    assert_twins_agree(lake, spark, statements)


def test_dynamic_overwrites_replace_only_the_partitions_written(lake, spark):
    statements = [
        "INSERT OVERWRITE {t} VALUES (11, 'a', 1, NULL), (12, NULL, 2, NULL), (13, 'd', 3, NULL)",
        "INSERT OVERWRITE {t} SELECT * FROM {t} WHERE false",
        "INSERT OVERWRITE {t} PARTITION (part = 'b') VALUES (14, 4, NULL)",
    ]
    assert_twins_agree(
        lake, spark, statements, setup=["SET spark.sql.sources.partitionOverwriteMode = dynamic"]
    )


def test_create_or_replace_keeps_the_history(lake, spark):
    lake.sql(*create("t"), "CALL system.create_shortcut('t')")
    first = lake.sql("SELECT snapshot_id FROM t.snapshots").scalar()
    lake.sql("CREATE OR REPLACE TABLE t USING iceberg AS SELECT part, count(*) AS id FROM t GROUP BY part")
    expected = [("a", 4), ("b", 2), ("c", 3), (None, 1)]
    assert_same_rows(spark.sql("SELECT * FROM t"), expected)
    assert_same_rows(duckdb_delta_rows(lake.shortcut_path("t")), expected)
    assert spark.sql(f"SELECT sum(n) FROM t VERSION AS OF {first}") == [(520,)]


@pytest.mark.parametrize(
    "condition", ["part = 'a'", "part IN ('a', 'c')", "part IS NULL", "id >= 6 AND id < 9 AND part > 'b'"]
)
@pytest.mark.sanitized
def test_a_delete_of_whole_files_opens_none(lake, condition):
    lake.sql(*create("t", "positions"))
    staying = lake.sql(f"SELECT * FROM t WHERE NOT coalesce({condition}, false)")
    data = lake.table_path("t") / "data"
    data.rename(data.with_name("away"))
    lake.sql(f"DELETE FROM t WHERE {condition}")
    assert not data.exists()
    data.with_name("away").rename(data)
    assert_same_rows(pyiceberg_rows(lake.table_path("t")), staying)


@pytest.mark.parametrize(
    ("mode", "kinds"), [("copy-on-write", []), ("positions", ["PARQUET"] * 2), ("vectors", ["PUFFIN"])]
)
def test_each_mode_writes_its_kind_of_deletes(lake, spark, mode, kinds):
    lake.sql(*create("t", mode), "DELETE FROM t WHERE id = 6", "DELETE FROM t WHERE id = 8")
    assert spark.sql("SELECT file_format FROM lake.t.delete_files").column() == kinds
    assert pyiceberg_rows(lake.table_path("t"), where="part = 'c'").column() == [7]


@pytest.mark.parametrize("how", ["copy-on-write", "merge-on-read"])
def test_rows_keep_their_lineage(lake, spark, how):
    lake.sql(
        "CREATE TABLE t (id int, n int) USING iceberg TBLPROPERTIES ('format-version' = '3', "
        f"'write.update.mode' = '{how}', 'write.merge.mode' = '{how}')",
        "INSERT INTO t VALUES (1, 0), (2, 0), (3, 0)",
        "UPDATE t SET n = 1 WHERE id = 2",
        "MERGE INTO t USING VALUES (3, 2), (4, 2) v(id, n) ON t.id = v.id "
        "WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *",
        "CALL system.rewrite_data_files(table => 't', options => map('rewrite-all', 'true'))",
    )
    query = "SELECT id, _row_id, _last_updated_sequence_number FROM t ORDER BY id"
    rows = spark.sql(query)
    assert rows[:3] == [(1, 0, 1), (2, 1, 2), (3, 2, 3)]
    assert rows[3][1] > 2
    assert rows[3][2] == 3
    assert lake.sql(query) == rows


@pytest.mark.parametrize("version", [2, 3])
def test_deletes_that_fill_several_row_groups(lake, version):
    size = 400_003
    rows = lake.sql(
        f"CREATE TABLE t USING iceberg TBLPROPERTIES ('format-version' = '{version}', "
        f"'write.delete.mode' = 'merge-on-read') AS SELECT id FROM range({size})",
        "DELETE FROM t WHERE id * id % 1009 > 99",
        "SELECT id FROM t ORDER BY id",
    )
    assert rows.column() == [n for n in range(size) if n * n % 1009 <= 99]


def test_a_large_merge_changes_each_row_once(lake):
    rows = lake.sql(
        "CREATE TABLE t USING iceberg PARTITIONED BY (bucket(4, id)) AS SELECT id, 0 AS n FROM range(400000)",
        "MERGE INTO t USING (SELECT id * 3 AS id, 1 AS n FROM range(200000)) v ON t.id = v.id "
        "WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *",
        "SELECT count(*), count(DISTINCT id), sum(n) FROM t",
    )
    assert rows == [(466666, 466666, 200000)]


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("UPDATE t SET id = n * 100000000", "id"),
        ("UPDATE t SET nope = 1", "nope"),
        ("UPDATE t SET n = 1, n = 2", "more than once"),
        ("DELETE FROM t WHERE nope", "nope"),
        ("DELETE FROM delta.t", "can only be read"),
        ("MERGE INTO t USING range(3) r ON t.id = r.id WHEN NOT MATCHED THEN INSERT *", "part"),
    ],
)
@pytest.mark.sanitized
def test_a_failed_change_leaves_no_trace(lake, statement, cause):
    lake.sql(*create("t", "positions"), "CALL system.create_shortcut('t')")
    before = lake.fingerprint()
    assert cause in lake.fails(statement)
    assert lake.fingerprint() == before

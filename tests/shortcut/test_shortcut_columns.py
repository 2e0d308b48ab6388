"""Names, types, partition values and statistics come through a shortcut unchanged."""

from datetime import UTC, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import DeltaTable

from judges.readers import deltalake_query, deltalake_rows, duckdb_delta_rows, pyiceberg_table
from support import assert_same_rows
from support.shortcuts import actions, copies

SHORTCUT = "CALL system.create_shortcut('t')"
DELTA = "SELECT * FROM delta.`Tables/t`"


def test_every_type(lake, spark):
    expected = lake.sql(
        "CREATE TABLE t (b boolean, i int NOT NULL, l bigint, f float, d double, n decimal(12, 3), day date, "
        "tz timestamp, ntz timestamp_ntz, s string, raw binary, st struct<x: int NOT NULL, "
        "y: array<string>>, m map<string, struct<z: double>>) USING iceberg",
        "INSERT INTO t VALUES (true, 1, 9007199254740993, 0.1, 1e300, -1.5, DATE'1969-12-31', "
        "TIMESTAMP'2024-01-31 09:30:00.123456', TIMESTAMP_NTZ'1960-01-01 00:00:00.000001', '氷河', X'00ff', "
        "named_struct('x', 1, 'y', array('a', NULL)), map('k', named_struct('z', 2.5D)))",
        "INSERT INTO t (i) VALUES (2)",
        "SELECT * FROM t",
    )
    told = lake.run("shortcut", "create", "t").stderr
    assert "timestamp_ntz (reader version 3), which Direct Lake" in told
    assert "leave raw, st, m out" in told
    folder = lake.shortcut_path("t")
    for read in (deltalake_rows, deltalake_query, duckdb_delta_rows):
        assert_same_rows(read(folder), expected, read)
    assert_same_rows(spark.sql(DELTA), spark.sql("SELECT * FROM t"))
    assert DeltaTable(folder).protocol().reader_features == ["timestampNtz"]
    assert not copies(folder)


def test_spark_reads_ancient_dates_in_our_files(lake, spark):
    lake.sql(
        "CREATE TABLE t USING iceberg AS SELECT DATE'0001-01-01' AS day, TIMESTAMP'1500-03-01' AS at",
        SHORTCUT,
    )
    as_text = "SELECT string(day), string(at) FROM delta.`Tables/t`"
    assert spark.sql(as_text) == [("0001-01-01", "1500-03-01 00:00:00")]


def test_uuid_and_time_are_copied_as_text_and_microseconds(lake, spark):
    uuid = "f79c3e09-677c-4bbd-a479-3f349cb785e7"
    lake.sql(
        "CREATE TABLE t (u uuid, at time, code fixed(2)) USING iceberg",
        f"INSERT INTO t VALUES (CAST('{uuid}' AS uuid), CAST('01:00:00.000001' AS time), X'6162')",
    )
    assert "copied 1 data file" in lake.run("shortcut", "create", "t").stderr
    for found in (deltalake_rows(lake.shortcut_path("t")), spark.sql(DELTA)):
        assert_same_rows(found, [(uuid, 3_600_000_001, b"ab")])
    lake.run("shortcut", "verify")


def test_odd_names_from_both_writers(lake, spark):
    lake.sql(
        "CREATE TABLE t (`a.b` int, `two words` string, `氏名` string, `🧊` string) USING iceberg "
        "PARTITIONED BY (`🧊`)",
        "INSERT INTO t VALUES (1, 'x', '山田', 'p')",
        SHORTCUT,
    )
    spark.sql("INSERT INTO t VALUES (2, 'y', '鈴木', 'q')")
    lake.run("shortcut", "sync")
    expected = [(1, "x", "山田", "p"), (2, "y", "鈴木", "q")]
    folder = lake.shortcut_path("t")
    for found in (spark.sql(DELTA), duckdb_delta_rows(folder)):
        assert (sorted(found), found.columns) == (expected, ["a.b", "two words", "氏名", "🧊"])
    assert spark.sql("SELECT `氏名` FROM delta.`Tables/t` WHERE `a.b` = 2 AND `🧊` = 'q'") == [("鈴木",)]


def test_partition_values_that_need_escaping(lake, spark):
    values = ["@x", "100%", "a b", "氷", "", "a+b:c", "*", None]
    spelled = ", ".join("(NULL, 1)" if value is None else f"('{value}', 1)" for value in values)
    lake.sql(
        "CREATE TABLE t (p string, id int) USING iceberg",
        SHORTCUT,
        "ALTER TABLE t ADD PARTITION FIELD p",
        f"INSERT INTO t VALUES {spelled}",
    )
    spark.sql(f"INSERT INTO t VALUES {spelled}")
    lake.run("shortcut", "sync")
    lake.run("shortcut", "create", "t", "--name=far", "--layout=absolute")
    folder = lake.shortcut_path("t")
    by_spark = spark.queries([DELTA, "SELECT * FROM delta.`Tables/far`"])
    for found in (deltalake_rows(folder), duckdb_delta_rows(folder), *by_spark):
        assert_same_rows(found, [(value, 1) for value in values] * 2)
    assert deltalake_rows(folder, filters=[("p", "=", "")]) == [("", 1)] * 2
    assert not copies(folder)


def test_every_transform_from_another_engine(lake, spark):
    # In format version 1, a partition field that is dropped stays with the void transform.
    spark.sql(
        "CREATE TABLE t (id bigint, at timestamp) USING iceberg TBLPROPERTIES ('format-version' = '1') "
        "PARTITIONED BY (bucket(2, id), truncate(4, id), hours(at), id)",
        "ALTER TABLE t DROP PARTITION FIELD id",
    )
    assert "void" in str(pyiceberg_table(lake.table_path("t")).spec())
    lake.run("shortcut", "create", "t")
    folder = lake.shortcut_path("t")
    for first, writer in [(0, spark), (4, spark), (8, lake)]:
        writer.sql(f"INSERT INTO t SELECT id, timestamp_seconds(id * 2000) FROM range({first}, {first + 4})")
        lake.run("shortcut", "sync")
        assert sorted(deltalake_rows(folder).column()) == list(range(first + 4))
    assert_same_rows(deltalake_rows(folder), spark.sql("SELECT * FROM t"))
    assert not copies(folder)


def test_imported_timestamps_need_no_copy(lake, spark):
    moment = datetime(2024, 1, 31, 9, 30, 0, 123000, UTC)
    stored = {"int96": ("us", True), "millis": ("ms", False)}
    for name, (unit, int96) in stored.items():
        (raw := lake.path / "Files" / name).mkdir(parents=True)
        table = pa.table({"at": pa.array([moment], pa.timestamp(unit, "UTC"))})
        pq.write_table(table, raw / "a.parquet", use_deprecated_int96_timestamps=int96)
        lake.sql(
            f"CREATE TABLE {name} (at timestamp) USING iceberg",
            f"CALL system.add_files('{name}', '`parquet`.`{raw}`')",
            f"CALL system.create_shortcut('{name}')",
        )
        assert_same_rows(deltalake_rows(lake.shortcut_path(name)), [(moment,)], name)
    query = " UNION ALL ".join(f"SELECT * FROM delta.`Tables/{name}`" for name in stored)
    assert_same_rows(spark.sql(query), [(moment,)] * 2)
    assert [len(copies(lake.shortcut_path(name))) for name in stored] == [0, 0]


def test_timestamps_that_java_imported_with_bounds_in_another_unit(lake, spark):
    moment = datetime(2024, 1, 31, 9, 30, 0, 123000, UTC)
    spark.sql("CREATE TABLE t (id int, seen timestamp) USING iceberg")
    for number, unit in enumerate(["ms", "us", "ns"]):
        (raw := lake.path / "Files" / unit).mkdir()
        columns = {
            "id": pa.array([number], pa.int32()),
            "seen": pa.array([moment], pa.timestamp(unit, "UTC")),
        }
        pq.write_table(pa.table(columns), raw / "a.parquet")
        spark.sql(f"CALL system.add_files('lake.t', '`parquet`.`{raw}`')")
    assert "copied 1 data file" in lake.run("shortcut", "create", "t").stderr
    (copy,) = copies(folder := lake.shortcut_path("t"))
    assert pq.read_table(copy)["id"].to_pylist() == [2]
    query = "SELECT * FROM {} WHERE seen > '2024-01-01' AND seen < '2025-01-01'"
    for found in (
        lake.sql(query.format("t")),
        spark.sql(query.format("delta.`Tables/t`")),
        duckdb_delta_rows(folder, query.format("t")),
        deltalake_rows(folder, filters=[("seen", "=", moment)]),
    ):
        assert_same_rows(found, [(number, moment) for number in range(3)])


def test_a_minimum_of_zero_has_no_sign(lake, spark):
    lake.sql("CREATE TABLE t USING iceberg AS SELECT double(id) AS d, float(id) AS f FROM range(2)", SHORTCUT)
    assert repr(spark.sql("SELECT min(d), min(f) FROM delta.`Tables/t`")[0]) == "(0.0, 0.0)"


def test_renames_swaps_and_re_adds_need_no_copy_of_our_files(lake, spark):
    lake.sql(
        "CREATE TABLE t (a int, b int, s struct<x: int, y: int>) USING iceberg",
        "INSERT INTO t VALUES (1, 2, named_struct('x', 3, 'y', 4))",
        SHORTCUT,
    )
    renamed = lake.run("sql", "-e", "ALTER TABLE t RENAME COLUMN a TO c")
    assert "column mapping" in renamed.stderr
    lake.sql(
        "ALTER TABLE t RENAME COLUMN b TO a",
        "ALTER TABLE t RENAME COLUMN c TO b",
        "ALTER TABLE t DROP COLUMN s.x",
        "ALTER TABLE t ADD COLUMN s.x int",
        "INSERT INTO t VALUES (5, 6, named_struct('y', 7, 'x', 8))",
    )
    folder = lake.shortcut_path("t")
    for found in (spark.sql(DELTA), duckdb_delta_rows(folder)):
        assert found.columns == ["b", "a", "s"]
        assert_same_rows(found, [(1, 2, {"y": 4}), (5, 6, {"y": 7, "x": 8})])
    assert deltalake_rows(folder, version=0) == [(1, 2, {"x": 3, "y": 4})]
    assert not copies(folder)


def test_a_column_that_comes_back_in_another_type_without_mapping(lake):
    lake.sql(
        "CREATE TABLE t USING iceberg AS SELECT 1 AS id, 'text' AS x",
        "CALL system.create_shortcut('t', column_mapping => 'none')",
        "ALTER TABLE t DROP COLUMN x",
        "ALTER TABLE t ADD COLUMN x int",
        "INSERT INTO t VALUES (2, 7)",
    )
    folder = lake.shortcut_path("t")
    assert sorted(deltalake_rows(folder)) == [(1, None), (2, 7)]
    for read in (deltalake_query, duckdb_delta_rows):
        assert read(folder, "SELECT id FROM t WHERE x = 7") == [(2,)]


def test_files_that_spark_writes_after_a_rename(lake, spark):
    lake.sql(
        "CREATE TABLE t (id int, old string) USING iceberg",
        "INSERT INTO t VALUES (1, 'before')",
        "ALTER TABLE t RENAME COLUMN old TO new",
    )
    spark.sql("INSERT INTO t VALUES (2, 'after')")
    expected = [(1, "before"), (2, "after")]
    for mapping in ("auto", "name", "id", "none"):
        lake.run("shortcut", "create", "t", "--name", mapping, "--column-mapping", mapping)
    for found in spark.queries([f"SELECT * FROM delta.`Tables/{name}`" for name in ("auto", "id")]):
        assert sorted(found) == expected
    assert sorted(duckdb_delta_rows(lake.shortcut_path("name"))) == expected
    assert sorted(deltalake_rows(lake.shortcut_path("none"))) == expected
    assert [len(copies(lake.shortcut_path(name))) for name in ("auto", "name", "id", "none")] == [1, 1, 0, 1]

    lake.sql("ALTER TABLE t ADD COLUMN more int")
    assert len(copies(lake.shortcut_path("auto"))) == 1
    lake.run("shortcut", "verify", "--all-versions")


def test_a_writer_that_folds_names_is_found_among_others(lake, spark):
    lake.sql("CREATE TABLE t (Name string) USING iceberg", "INSERT INTO t VALUES ('ours')")
    folded = lake.table_path("t") / "data/folded.parquet"
    field = pa.field("name", pa.string(), metadata={"PARQUET:field_id": "1"})
    pq.write_table(pa.table([["theirs"]], schema=pa.schema([field])), folded)
    spark.python(
        """
        table = load_table('t')
        file = jvm.org.apache.iceberg.DataFiles.builder(table.spec()).withPath(path).withRecordCount(1)
        table.newAppend().appendFile(file.withFileSizeInBytes(size).build()).commit()
        """,
        path=str(folded),
        size=folded.stat().st_size,
    )
    lake.sql(
        "INSERT INTO t VALUES ('later')",
        "CALL system.expire_snapshots('t', TIMESTAMP '2999-01-01 00:00:00', 1)",
        SHORTCUT,
    )
    assert sorted(deltalake_rows(lake.shortcut_path("t")).column()) == ["later", "ours", "theirs"]
    assert len(copies(lake.shortcut_path("t"))) == 1


def test_promoted_columns_are_copied_or_widened(lake, spark):
    lake.sql(
        "CREATE TABLE t (i int, f float, n decimal(5, 2), items array<int>) USING iceberg",
        "INSERT INTO t VALUES (1, 0.1, 1.25, array(1))",
        SHORTCUT,
        "CALL system.create_shortcut('t', 'wide', type_widening => true)",
        "ALTER TABLE t ALTER COLUMN i TYPE bigint",
        "ALTER TABLE t ALTER COLUMN f TYPE double",
        "ALTER TABLE t ALTER COLUMN n TYPE decimal(20, 2)",
        "ALTER TABLE t ALTER COLUMN items.element TYPE bigint",
        "INSERT INTO t VALUES (5000000000, 0.1, 123456789.25, array(5000000000))",
    )
    widened = 0.10000000149011612
    expected = [(1, widened, 1.25, [1]), (5000000000, 0.1, 123456789.25, [5000000000])]
    wide = lake.shortcut_path("wide")
    for found in (spark.sql(DELTA), deltalake_rows(lake.shortcut_path("t")), duckdb_delta_rows(wide)):
        assert sorted(found) == expected
    assert duckdb_delta_rows(wide, f"SELECT i FROM t WHERE f >= {widened}::DOUBLE") == [(1,)]
    assert '"fieldPath":"element"' in actions(wide, -2, "metaData")[0]["schemaString"]
    assert not copies(wide)


def test_statistics_skip_files_and_lose_no_row(lake, spark):
    long_text = "z" * 40
    lake.sql(
        "CREATE TABLE t (id int, a decimal(5, 2), b decimal(9, 0), c decimal(38, 38), s string, "
        "at timestamp, d double) USING iceberg",
        f"INSERT INTO t VALUES (1, -5.00, 123456789, 0.8, '{long_text}', "
        "TIMESTAMP'2024-01-01 00:00:00.000999', 1)",
        "INSERT INTO t VALUES (2, NULL, 1, 0.1, 'a', TIMESTAMP'1969-12-31 23:59:59.999001', 2)",
        "INSERT INTO t (id, d) VALUES (3, double('NaN')), (3, 0)",
        "INSERT INTO t (id, d) VALUES (4, double('Infinity'))",
        SHORTCUT,
        "ALTER TABLE t ADD COLUMN later int",
        "INSERT INTO t (id, later) VALUES (5, 1)",
    )
    folder = lake.shortcut_path("t")
    cases = [
        (("a", "=", Decimal("-5.00")), "a = -5.00", [1]),
        (("a", ">", Decimal("-5.01")), "a > -5.01", [1]),
        (("b", "=", Decimal(123456789)), "b = 123456789", [1]),
        (("c", "=", Decimal("0.8")), "c = 0.8", [1]),
        (("c", ">", Decimal("0.7")), "c > 0.7", [1]),
        (("s", "=", long_text), f"s = '{long_text}'", [1]),
        (("at", ">", datetime(2024, 1, 1, 0, 0, 0, 500, UTC)), "t.at > '2024-01-01 00:00:00.000500'", [1]),
        (
            ("at", "<", datetime(1969, 12, 31, 23, 59, 59, 999002, UTC)),
            "t.at < '1969-12-31 23:59:59.999002'",
            [2],
        ),
        (("id", "<", 3), "id < 3", [1, 2]),
        (("later", "=", 1), "later = 1", [5]),
    ]
    for arrow_filter, condition, ids in cases:
        assert sorted(deltalake_rows(folder, filters=[arrow_filter]).column()) == ids, condition
        assert sorted(duckdb_delta_rows(folder, f"SELECT id FROM t WHERE {condition}").column()) == ids, (
            condition
        )
    by_spark = spark.queries(
        [
            "SELECT id FROM delta.`Tables/t` WHERE d > 100 ORDER BY id",
            f"SELECT id FROM delta.`Tables/t` t WHERE {' AND '.join(case[1] for case in cases[:7])}",
            "SELECT count(*), min(id), max(id) FROM delta.`Tables/t`",
        ]
    )
    assert by_spark == [[(3,), (4,)], [(1,)], [(6, 1, 5)]]

    dataset = DeltaTable(folder).to_pyarrow_dataset()
    bounded = [str(fragment.partition_expression) for fragment in dataset.get_fragments()]
    assert sum("(id >= " in expression for expression in bounded) == 3

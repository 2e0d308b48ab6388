"""What INSERT leaves on the disk: files, partitions, order, codecs and statistics."""

import os
import re

import pyarrow.parquet as pq
import pytest

from judges.readers import pyiceberg_rows, pyiceberg_table
from support import assert_same_rows


def data_files(lake, table="t"):
    return sorted((lake.table_path(table) / "data").rglob("*.parquet"))


def test_interleaved_rows_give_one_file_for_each_of_365_partitions(lake):
    lake.sql(
        "CREATE TABLE t (id bigint, at timestamp) USING iceberg PARTITIONED BY (days(at))",
        "INSERT INTO t SELECT id, timestamp_seconds(id % 365 * 86400 + id % 1000) FROM range(365000)",
    )
    files = data_files(lake)
    assert len({file.parent for file in files}) == len(files) == 365
    assert {pq.read_metadata(file).num_rows for file in files} == {1000}


def test_input_larger_than_memory_spills(lake, tmp_path, long):
    size = 2_500_000 if long else 1_400_000  # 550 or 300 MB
    spill = tmp_path / "spill"
    spill.mkdir()
    conf = {
        "spark.sandur.memoryLimit": "200MB",
        "spark.sandur.threads": "2",
        "spark.sandur.spillFolder": str(spill),
    }
    lake.sql(
        "CREATE TABLE t (id bigint, part int, text string) USING iceberg PARTITIONED BY (part)",
        f"INSERT INTO t SELECT id, id % 20, concat(repeat('x', 200), id) FROM range({size})",
        conf=conf,
    )
    assert len(data_files(lake)) == 20
    assert lake.sql("SELECT count(*), sum(id), max(length(text)) FROM t") == [(size, sum(range(size)), 207)]
    assert not list(spill.iterdir())


TRANSFORMS = (
    "i, bucket(7, l), truncate(10, i2), truncate(2, s), bucket(3, s), years(d), months(d2), days(ts), "
    "hours(ts2), truncate(100, n), bucket(5, n), bucket(4, b), flag, f"
)
EDGES = """
    (1, 1L, -1, 'añb', DATE '1969-12-31', DATE '1969-12-01', TIMESTAMP '1969-12-31 23:59:59.999999',
     TIMESTAMP '1969-12-31 23:00:00', -0.01, X'00', true, 0.5D),
    (-5, -9007199254740993L, 19, '🧊🧊🧊', DATE '2024-02-29', DATE '2024-12-31', TIMESTAMP '2024-02-29 00:00:00',
     TIMESTAMP '2024-02-29 10:59:59', 10.65, X'FF01', false, double('NaN')),
    (0, 0L, 0, '', DATE '0001-01-01', DATE '9999-12-31', TIMESTAMP '1970-01-01 00:00:00',
     TIMESTAMP '1970-01-01 00:00:00', 0, X'61', false, 1E300D),
    (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)
"""


def test_partition_values_and_metrics_are_those_that_spark_writes(lake, spark):
    for engine, table in [(lake, "ours"), (spark, "theirs")]:
        engine.sql(
            f"CREATE TABLE {table} (i int, l bigint, i2 int, s string, d date, d2 date, ts timestamp, "
            "ts2 timestamp, n decimal(9,2), b binary, flag boolean, f double) USING iceberg "
            f"PARTITIONED BY ({TRANSFORMS})",
            f"INSERT INTO {table} VALUES {EDGES}",
        )
    query = (
        "SELECT CAST(partition AS string), record_count, value_counts, null_value_counts, nan_value_counts, "
        "if(size(lower_bounds) > 0, array(lower_bounds, upper_bounds), NULL) FROM lake.{}.files"
    )
    assert_same_rows(spark.sql(query.format("ours")), spark.sql(query.format("theirs")))


def test_odd_names_are_read_by_spark_and_pyiceberg(lake, spark):
    lake.sql(
        "CREATE TABLE t (`a.b` int, `two words` string, `氏名` string, `🧊` string) USING iceberg "
        "PARTITIONED BY (`🧊`)",
        "INSERT INTO t VALUES (1, 'x', '山田', 'p'), (2, 'y', '鈴木', 'p'), (3, 'z', '佐藤', 'q')",
        "UPDATE t SET `a.b` = `a.b` * 10 WHERE `氏名` = '鈴木'",
        "INSERT OVERWRITE t PARTITION (`🧊` = 'q') VALUES (4, 'w', '田中')",
    )
    expected = [(1, "x", "山田", "p"), (4, "w", "田中", "q"), (20, "y", "鈴木", "p")]
    for found in (lake.sql("TABLE t"), spark.sql("TABLE t"), pyiceberg_rows(lake.table_path("t"))):
        assert (sorted(found), found.columns) == (expected, ["a.b", "two words", "氏名", "🧊"])


def test_rows_from_before_and_after_a_rename_keep_their_values(lake, spark):
    lake.sql(
        "CREATE TABLE t (old string) USING iceberg",
        "INSERT INTO t VALUES ('before')",
        "ALTER TABLE t RENAME COLUMN old TO new",
    )
    in_spark = spark.sql("INSERT INTO t VALUES ('after')", "TABLE t")
    for found in (lake.sql("TABLE t"), in_spark, pyiceberg_rows(lake.table_path("t"))):
        assert sorted(found.column()) == ["after", "before"]


def test_other_readers_find_a_decimal_by_its_statistics(lake, spark):
    lake.sql(
        "CREATE TABLE t (id int, a decimal(5, 2), b decimal(9, 0), c decimal(38, 38)) USING iceberg",
        "INSERT INTO t VALUES (1, -5.00, 128, 0.8)",
        "INSERT INTO t VALUES (2, -6.00, -1, -0.8)",
    )
    small = "0.8".ljust(40, "0")
    conditions = [
        "a = -5.00",
        "a > -5.01",
        "b = 128",
        "b > 127",
        f"c = {small}",
        f"c > {small.replace('8', '7')}",
    ]
    queries = [f"SELECT id FROM t WHERE {condition}" for condition in conditions]
    assert lake.queries(queries) == spark.queries(queries) == [[(1,)]] * len(queries)
    for condition in conditions:
        assert pyiceberg_rows(lake.table_path("t"), where=condition).column() == [1], condition


def test_the_sign_of_zero_is_stored(lake):
    lake.sql(
        "CREATE TABLE t (id int, x double, y float) USING iceberg PARTITIONED BY (x)",
        "ALTER TABLE t WRITE ORDERED BY y",
        "INSERT INTO t VALUES (1, -0.0D, -0.0F), (2, 0.0D, 0.0F), (3, -0.0D, 0.0F)",
    )
    expected = [(1, "-0.0", "-0.0"), (2, "0.0", "0.0"), (3, "-0.0", "0.0")]
    assert lake.sql("SELECT id, string(x), string(y) FROM t ORDER BY id") == expected
    stored = [row for file in data_files(lake) for row in pq.ParquetFile(file).read().to_pylist()]
    assert sorted((row["id"], str(row["x"]), str(row["y"])) for row in stored) == expected


def test_both_zeros_survive_among_many_equal_values(lake):
    zero = "if(id > 200000 AND id % 2 = 0, -0.0D, 0.0D)"
    lake.sql(
        f"CREATE TABLE t USING iceberg AS SELECT {zero} AS x, array(struct({zero})) AS a FROM range(300000)"
    )
    rows = lake.sql("SELECT string(x), string(a), count(*) FROM t GROUP BY 1, 2")
    assert_same_rows(rows, [("0.0", "[{0.0}]", 250001), ("-0.0", "[{-0.0}]", 49999)])


@pytest.mark.sanitized
def test_a_sort_order_sorts_the_files(lake):
    lake.sql(
        "CREATE TABLE t (id bigint, k int) USING iceberg",
        "ALTER TABLE t WRITE ORDERED BY k DESC NULLS FIRST, id",
        "INSERT INTO t SELECT id, nullif(id * 7919 % 1000, 5) FROM range(300000)",
    )
    (file,) = data_files(lake)
    rows = [(row["k"], row["id"]) for row in pq.read_table(file).to_pylist()]
    assert rows == sorted(rows, key=lambda row: (row[0] is not None, -(row[0] or 0), row[1]))
    assert lake.sql("SELECT sort_order_id FROM t.files") == [(1,)]


def test_files_roll_at_the_target_size(lake):
    lake.sql(
        "CREATE TABLE t USING iceberg TBLPROPERTIES ('write.target-file-size-bytes' = '300000') "
        "AS SELECT id, id * 2654435761 % 4294967291 AS noise FROM range(500000)"
    )
    sizes = [file.stat().st_size for file in data_files(lake)]
    assert len(sizes) > 3
    assert max(sizes) < 3 * 300000
    assert sorted(lake.sql("SELECT file_size_in_bytes FROM t.files").column()) == sorted(sizes)
    assert lake.sql("SELECT count(DISTINCT id) FROM t") == [(500000,)]


@pytest.mark.parametrize("threads", [1, 4])
def test_groups_that_are_encoded_at_once_keep_their_order_and_files(lake, threads):
    target = 1_500_000
    lake.sql(
        f"""CREATE TABLE t (id bigint, p int, noise bigint, d double) USING iceberg PARTITIONED BY (p)
            TBLPROPERTIES ('write.target-file-size-bytes' = '{target}', 'write.parquet.row-group-size-bytes' = '200000')""",
        "ALTER TABLE t WRITE ORDERED BY id",
        "INSERT INTO t SELECT id, int(id / 450000), xxhash64(id), if(id = 470000, -0.0D, 0.0D) FROM range(500000)",
        conf={"spark.sandur.threads": threads},
    )
    files = lake.sql(
        """SELECT readable_metrics.id.lower_bound, readable_metrics.id.upper_bound, partition.p, file_path
           FROM t.files ORDER BY 1"""
    )
    ids, negative = [], []
    for lower, upper, partition, path in files:
        rows = pq.ParquetFile(path).read().to_pydict()
        assert (rows["id"][0], rows["id"][-1], set(rows["p"])) == (lower, upper, {partition})
        ids += rows["id"]
        negative += [number for number, d in zip(rows["id"], rows["d"], strict=True) if str(d) == "-0.0"]
    assert ids == list(range(500000))
    assert negative == [470000]
    full = [os.path.getsize(path) for _, upper, _, path in files if upper < 449999]
    assert len(full) >= 2
    assert all(target < size < target + 150_000 for size in full)


def test_a_failure_among_groups_being_encoded_leaves_no_trace(lake):
    lake.sql(
        "CREATE TABLE t (id bigint) USING iceberg TBLPROPERTIES ('write.target-file-size-bytes' = '3000000')"
    )
    before = lake.fingerprint()
    rows = "SELECT if(id = 900000, raise_error('too late'), xxhash64(id)) FROM (SELECT * FROM range(1000000) ORDER BY id)"
    assert "too late" in lake.fails(f"INSERT INTO t {rows}", conf={"spark.sandur.threads": 4})
    assert lake.fingerprint() == before


def test_the_codec_is_the_tables_and_spark_reads_each(lake, spark):
    codecs = {"zstd": "ZSTD", "gzip": "GZIP", "snappy": "SNAPPY", "uncompressed": "UNCOMPRESSED"}
    lake.sql("CREATE TABLE t (codec string) USING iceberg")
    for codec in codecs:
        lake.sql(
            f"ALTER TABLE t SET TBLPROPERTIES ('write.parquet.compression-codec' = '{codec}')",
            f"INSERT INTO t VALUES ('{codec}')",
        )
    files = [pq.ParquetFile(file) for file in data_files(lake)]
    assert {f.read()[0][0].as_py(): f.metadata.row_group(0).column(0).compression for f in files} == codecs
    assert sorted(spark.sql("SELECT * FROM t").column()) == sorted(codecs)


def test_metrics_follow_the_tables_modes(lake, spark):
    long = "a" * 15 + "🧊" + "z" * 300
    for engine, table in [(lake, "ours"), (spark, "theirs")]:
        engine.sql(
            f"CREATE TABLE {table} (cut string, whole string, counted int, bare int, s struct<x: double>) "
            "USING iceberg TBLPROPERTIES ('write.metadata.metrics.column.whole' = 'full', "
            "'write.metadata.metrics.column.counted' = 'counts', "
            "'write.metadata.metrics.column.bare' = 'none')",
            f"INSERT INTO {table} VALUES ('{long}', '{long}', 1, 1, named_struct('x', 1.5D)), "
            "('a', 'a', NULL, 2, named_struct('x', double('NaN'))), ('a', 'a', 3, 3, named_struct('x', double(NULL)))",
        )
    query = "SELECT value_counts, null_value_counts, nan_value_counts, lower_bounds, upper_bounds FROM lake.{}.files"
    assert_same_rows(spark.sql(query.format("ours")), spark.sql(query.format("theirs")))


def test_fixed_columns_have_parquets_fixed_type(lake, spark):
    lake.sql(
        "CREATE TABLE t (id bigint, few fixed(2), many fixed(8), nested array<struct<f: fixed(2)>>) USING iceberg",
        """INSERT INTO t SELECT id, if(id % 3 = 0, NULL, X'00FF'), binary(lpad(id, 8, '0')),
                  if(id % 5 = 0, NULL, array(named_struct('f', X'0102'), NULL)) FROM range(130000)""",
    )
    (file,) = data_files(lake)
    assert [column.length for column in pq.ParquetFile(file).schema][1:] == [2, 8, 2]
    query = "SELECT * FROM t WHERE id % 9973 < 3"
    expected = [
        (i, b"\0\xff" if i % 3 else None, b"%08d" % i, [{"f": b"\1\2"}, None] if i % 5 else None)
        for i in range(130000)
        if i % 9973 < 3
    ]
    assert_same_rows(lake.sql(query), expected)
    assert_same_rows(spark.sql(query), expected)
    assert_same_rows(pyiceberg_rows(lake.table_path("t"), where="id in (1, 2)"), expected[1:3])
    assert lake.sql("SELECT id FROM t WHERE many = binary('00129999')") == [(129999,)]
    assert "many" in lake.fails("INSERT INTO t (id, many) VALUES (1, X'01')")


def test_nanosecond_instants_are_marked_as_utc(lake):
    lake.sql(
        "CREATE TABLE t (a timestamp, b timestamp_ntz) USING iceberg TBLPROPERTIES ('format-version' = '3')"
    )
    # Spark SQL has no name for these types.
    (metadata,) = (lake.table_path("t") / "metadata").glob("*.metadata.json")
    metadata.write_text(re.sub(r'"(timestamp|timestamptz)"', r'"\1_ns"', metadata.read_text()))
    lake.sql(
        "INSERT INTO t VALUES (TIMESTAMP '2024-01-01 00:00:00.000001', TIMESTAMP_NTZ '2024-01-01 00:00:00')",
    )
    rows = pq.read_table(data_files(lake)[0])
    assert [str(kind) for kind in rows.schema.types] == ["timestamp[ns, tz=UTC]", "timestamp[ns]"]
    assert rows["a"][0].value == 1704067200000001000


def test_a_sum_is_stored_as_a_whole_number(lake):
    lake.sql(
        "CREATE TABLE t USING iceberg AS SELECT sum(x) AS total FROM VALUES (9007199254740992), (1) AS v(x)"
    )
    assert pyiceberg_rows(lake.table_path("t")) == [(9007199254740993,)]
    assert str(pyiceberg_table(lake.table_path("t")).schema().fields[0].field_type) == "long"


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("SELECT if(id = 299999, NULL, id), 1, NULL FROM range(300000)", "id"),
        ("SELECT id, id * 7159, NULL FROM range(300000)", "small"),
        ("VALUES (1, 'one', NULL)", "small"),
        ("VALUES (1, 1, named_struct('x', NULL))", "x"),
        ("VALUES (1, 1)", "3 columns"),
    ],
)
@pytest.mark.sanitized
def test_a_failed_insert_leaves_no_trace(lake, rows, cause):
    lake.sql(
        "CREATE TABLE t (id bigint NOT NULL, small int, s struct<x: int NOT NULL>) USING iceberg "
        "TBLPROPERTIES ('write.target-file-size-bytes' = '50000')",
        "INSERT INTO t VALUES (1, 1, NULL)",
    )
    before = lake.fingerprint()
    assert cause in lake.fails(f"INSERT INTO t {rows}")
    assert lake.fingerprint() == before


def test_structs_inside_maps_are_matched_by_name(lake, spark):
    lake.sql(
        "CREATE TABLE t (m map<string, struct<a: int, b: int>>) USING iceberg",
        "INSERT INTO t BY NAME SELECT map('k', named_struct('b', 1, 'a', 2)) AS m FROM range(1)",
    )
    assert spark.sql("SELECT m.k.a, m.k.b FROM t") == [(2, 1)]

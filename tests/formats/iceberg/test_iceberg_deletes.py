"""Position deletes, deletion vectors and equality deletes that Iceberg's Java library committed."""

import os

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from judges.agreement import assert_agree
from judges.iceberg_files import commit, field, new_file
from support import assert_same_rows

ID = field(1, "id", pa.int32())
NAME = field(2, "name", pa.string())


def merge_on_read(version):
    return f"""TBLPROPERTIES ('format-version' = '{version}', 'write.delete.mode' = 'merge-on-read',
               'write.update.mode' = 'merge-on-read', 'write.parquet.row-group-size-bytes' = '4000')"""


@pytest.mark.parametrize("version", [2, 3])
def test_rows_deleted_by_position(lake, spark, version):
    spark.sql(
        f"CREATE TABLE t USING iceberg {merge_on_read(version)} AS SELECT * FROM VALUES 4, 5, 6 AS v(id)",
        "DELETE FROM t WHERE id = 5",
    )
    before, after = spark.sql("SELECT snapshot_id FROM lake.t.snapshots ORDER BY committed_at").column()
    kept, counted, both = lake.queries(
        [
            "SELECT id, _pos FROM t WHERE id IN (4, 6) ORDER BY id",
            "SELECT count(*), count(*) FILTER (WHERE id = 5) FROM t",
            # The two snapshots have the same data files, so an optimizer could take the scans for one.
            f"SELECT sum(id) FROM t VERSION AS OF {before} "
            f"UNION ALL SELECT sum(id) FROM t VERSION AS OF {after}",
        ]
    )
    assert kept == [(4, 0), (6, 2)]
    assert counted == [(2, 0)]
    assert_same_rows(both, [(15,), (10,)])


def test_position_deletes_then_vectors_over_many_row_groups(lake, spark):
    spark.sql(
        f"""CREATE TABLE t USING iceberg PARTITIONED BY (p) {merge_on_read(2)}
            AS SELECT id, id % 2 AS p, named_struct('a', array(id), 'b', -id) AS s FROM range(20000)""",
        "ALTER TABLE t SET TBLPROPERTIES ('write.delete.granularity' = 'partition')",
        "INSERT INTO t SELECT -id, p, s FROM t WHERE id BETWEEN 1 AND 50",
        "DELETE FROM t WHERE id % 7 = 0 OR id BETWEEN 4000 AND 13000",
        "ALTER TABLE t SET TBLPROPERTIES ('format-version' = '3')",
        "UPDATE t SET id = id + 100000 WHERE p = 1 AND id % 11 = 0",
    )
    assert_agree(
        lake,
        spark,
        [
            "SELECT *, _pos, _row_id, _last_updated_sequence_number FROM t",
            "SELECT count(*) FROM t",
            "SELECT p, count(*) FROM t GROUP BY p",
            "SELECT id FROM t WHERE s.b < -19900 AND p = 0",
            "SELECT id, s FROM t WHERE id > 3990 ORDER BY id LIMIT 20",
        ],
    )


@pytest.fixture
def delete_file(lake):
    """A position delete file for a table of 10,000 rows, to be written over, and the path of the data file."""
    lake.sql(
        """CREATE TABLE t USING iceberg TBLPROPERTIES ('write.delete.mode' = 'merge-on-read')
           AS SELECT * FROM range(10000) ORDER BY id""",
        "DELETE FROM t WHERE id IN (0, 9999)",
    )
    (file,) = lake.table_path("t").rglob("*-deletes.parquet")
    return file, pq.read_table(file)["file_path"][0].as_py()


@pytest.mark.parametrize("dictionary", [False, True])
@pytest.mark.parametrize("kind", [pa.int32(), pa.int64()])
def test_positions_in_any_order_and_encoding(lake, delete_file, dictionary, kind):
    file, data = delete_file
    gone = [9999, 0, 2047, 2048, 0, *range(4096, 6144), *range(6500, 9000, 3), 20000]
    rows = [(data, position) for position in gone]
    rows[100:100] = [(data + "x", 7), (data[:-1] + "x", 8)]
    schema = pa.schema([field(2147483545, "pos", kind), field(2147483546, "file_path", pa.string())])
    table = pa.table(list(zip(*rows, strict=True))[::-1], schema=schema)
    with pq.ParquetWriter(file, schema, use_dictionary=dictionary) as writer:
        for group in table[:2500], table[:0], table[2500:]:
            writer.write_table(group)
    assert lake.sql("SELECT id FROM t ORDER BY id").column() == sorted(set(range(10000)) - set(gone))


@pytest.mark.parametrize(("has_path", "position"), [(False, 1), (True, None), (True, -1)])
def test_a_delete_without_a_path_or_a_position_is_refused(lake, delete_file, has_path, position):
    file, data = delete_file
    pq.write_table(
        pa.table([[data, data if has_path else None], [0, position]], pq.read_schema(file).names), file
    )
    assert f"{file.name} has a row without a path or a position" in lake.fails("SELECT * FROM t")


def test_null_in_an_equality_delete_matches_only_null(lake, spark):
    spark.sql(
        """CREATE TABLE t USING iceberg AS SELECT * FROM VALUES
           (1, 'a'), (2, 'b'), (NULL, 'c'), (0, ''), (4, NULL), (5, 'null') AS v(id, name)"""
    )
    folder = lake.table_path("t")
    deletes = [({ID: [1]}, [1]), ({ID: [None]}, [1]), ({NAME: [None]}, [2])]
    commit(spark, "t", *(new_file(folder, *delete) for delete in deletes))
    assert lake.sql("SELECT * FROM t ORDER BY id") == [(0, ""), (2, "b"), (5, "null")]
    assert_agree(lake, spark, ["SELECT * FROM t"])


def test_equality_deletes_remove_nearly_all_rows(lake, spark):
    spark.sql("CREATE TABLE t USING iceberg AS SELECT int(id) AS id FROM range(50000)")
    gone = [number for number in range(50_000) if number % 10_000 != 9_999]
    commit(spark, "t", new_file(lake.table_path("t"), {ID: gone}, [1]))
    rows, count = lake.queries(["SELECT id FROM t ORDER BY id", "SELECT count(*) FROM t"])
    assert rows.column() == [9_999, 19_999, 29_999, 39_999, 49_999]
    assert count.scalar() == 5


def test_an_equality_delete_applies_whatever_became_of_its_column(lake, spark):
    spark.sql(
        """CREATE TABLE t USING iceberg AS SELECT * FROM VALUES
           ('x', 1, 10, named_struct('k', 1)), ('y', 1, 20, named_struct('k', 2)),
           ('z', 1, 30, named_struct('k', 3)), ('w', 1, 40, NULL), ('v', 2, 50, named_struct('k', 5))
           AS v(a, b, c, s)"""
    )
    folder = lake.table_path("t")
    nested = field(4, "s", pa.struct([field(5, "k", pa.int32())]))
    commit(
        spark,
        "t",
        new_file(folder, {field(3, "c", pa.int32()): [20]}, [3]),
        new_file(folder, {nested: [{"k": 3}, {"k": None}]}, [5]),
    )
    query = "SELECT a FROM t WHERE b = 1"
    assert lake.sql(query) == [("x",)]
    spark.sql("ALTER TABLE t ALTER COLUMN c TYPE bigint", "ALTER TABLE t RENAME COLUMN c TO d")
    assert lake.sql(query) == [("x",)]
    spark.sql("ALTER TABLE t DROP COLUMNS (d, s)", "ALTER TABLE t ADD COLUMN d string")
    assert lake.sql(query) == [("x",)]


def test_equality_deletes_are_scoped_by_sequence_number_and_partition(lake, spark):
    spark.sql(
        "CREATE TABLE t (id int, name string) USING iceberg",
        "INSERT INTO t VALUES (1, 'a'), (2, 'a')",
        "ALTER TABLE t ADD PARTITION FIELD name",
        "INSERT INTO t VALUES (1, 'a'), (1, 'b'), (2, 'b'), (3, 'b')",
    )
    folder = lake.table_path("t")
    commit(
        spark,
        "t",
        new_file(folder, {ID: [1, 4]}, [1], "name=a"),
        new_file(folder, {ID: [2]}, [1], spec_id=0),
        new_file(folder, {ID: [4], NAME: ["a"]}, partition="name=a"),
    )
    spark.sql("INSERT INTO t VALUES (2, 'c')")
    assert_same_rows(lake.sql("SELECT * FROM t"), [(1, "a"), (1, "b"), (3, "b"), (4, "a"), (2, "c")])
    assert_agree(lake, spark, [f"SELECT * FROM t WHERE {c}" for c in ("true", "name = 'b'", "id = 2")])


def cut_short(path):
    path.write_bytes(path.read_bytes()[:20])


def cut_after_the_header(path):
    data = path.read_bytes()
    path.write_bytes(data[: data.index(data[-16:]) + 16])


@pytest.mark.parametrize("version", [2, 3])
def test_a_damaged_or_missing_file_is_named(lake, spark, version):
    spark.sql(
        f"CREATE TABLE t USING iceberg {merge_on_read(version)} AS SELECT * FROM range(10)",
        "DELETE FROM t WHERE id = 5",
    )
    needed = spark.sql(
        """SELECT file_path FROM lake.t.files UNION ALL SELECT path FROM lake.t.manifests
           UNION ALL SELECT manifest_list FROM lake.t.snapshots WHERE operation = 'delete'"""
    ).column()
    files = [next(lake.table_path("t").rglob(os.path.basename(path))) for path in needed]
    assert len(files) == 5
    for file in files:
        whole = file.read_bytes()
        for damage in [os.remove, cut_short] + [cut_after_the_header] * (file.suffix == ".avro"):
            damage(file)
            assert file.name in lake.fails("SELECT count(*) FROM t"), damage
            file.write_bytes(whole)
    assert lake.sql("SELECT count(*) FROM t").scalar() == 9

"""ALTER TABLE: columns, partition fields, write orders, properties and the format version."""

import pytest

from judges.readers import pyiceberg_rows
from support import assert_same_rows


def alter(*changes):
    return [f"!ALTER TABLE t {each[1:]}" if each[0] == "!" else f"ALTER TABLE t {each}" for each in changes]


def test_top_level_columns(twins):
    twins.run(
        "CREATE TABLE t (id int NOT NULL, f float, d decimal(5,2), name string, gone string) USING iceberg "
        "TBLPROPERTIES ('write.metadata.metrics.column.name' = 'full', "
        "'write.metadata.metrics.column.gone' = 'none')",
        "INSERT INTO t VALUES (1, 0.5, -5.25, 'a', 'old')",
        *alter(
            "ADD COLUMNS (first smallint COMMENT 'leads' FIRST, second date AFTER first, last binary)",
            "RENAME COLUMN NAME TO `full name`",
            "ALTER COLUMN id TYPE bigint",
            "ALTER COLUMN f TYPE double",
            "ALTER COLUMN d TYPE decimal(20,2)",
            "ALTER COLUMN d TYPE decimal(20,2)",
            "ALTER COLUMN d COMMENT 'price'",
            "ALTER COLUMN id SET NOT NULL",
            "ALTER COLUMN id DROP NOT NULL",
            "ALTER COLUMN id FIRST",
            "ALTER COLUMN f AFTER d",
            "DROP COLUMNS gone, last",
            "DROP COLUMN IF EXISTS absent",
            "ADD COLUMN gone string",
        ),
        "INSERT INTO t VALUES (5000000000, 1, date'2024-02-29', 123456789.01, 0.1, 'b', 'new')",
        "SELECT * FROM t WHERE id = 1 AND d < 0 AND f = 0.5 AND gone IS NULL",
        "DESCRIBE t",
    )
    twins.run("SELECT * FROM t VERSION AS OF $1")
    twins.check(insert="(NULL, 2, NULL, 1, 2, 'c', 'from Spark')")
    assert_same_rows(pyiceberg_rows(twins.lake.table_path("t")), twins.lake.sql("SELECT * FROM t"))


def test_nested_columns(twins):
    twins.run(
        "CREATE TABLE t (p struct<x: int, y: float>, ps array<struct<x: int>>, "
        "m map<string, struct<x: int>>, ns array<int>) USING iceberg",
        "INSERT INTO t VALUES (struct(1, 1.5), array(struct(2)), map('k', struct(3)), array(4))",
        *alter(
            "ADD COLUMN p.z struct<deep: array<int>, more: map<int, int>> FIRST",
            "ADD COLUMN ps.element.y string",
            "ADD COLUMN m.value.y string",
            "RENAME COLUMN p.x TO lat",
            "RENAME COLUMN ps.element.x TO y2",
            "ALTER COLUMN p.y TYPE double",
            "ALTER COLUMN p.lat AFTER y",
            "ALTER COLUMN p.lat COMMENT 'north'",
            "ALTER COLUMN ns.element TYPE bigint",
            "ALTER COLUMN m.value.x TYPE bigint",
            "DROP COLUMN p.z.more",
        ),
        "SELECT * FROM t",
        "SHOW CREATE TABLE t",
    )
    twins.check(
        insert="(struct(struct(array(1)), 2, 3), array(struct(4, 'a')), map('l', struct(5, 'b')), NULL)"
    )
    assert_same_rows(pyiceberg_rows(twins.lake.table_path("t")), twins.lake.sql("SELECT * FROM t"))


def test_changes_that_files_could_contradict_are_refused(twins):
    twins.run(
        "CREATE TABLE t (id bigint NOT NULL, k string, o int, d decimal(5,2), p struct<x: int, y: int>, "
        "m map<struct<a: int>, int>, at date) USING iceberg PARTITIONED BY (k, years(at))",
        *alter("WRITE ORDERED BY o", "SET IDENTIFIER FIELDS id"),
    )
    before = twins.lake.fingerprint()
    twins.run(
        *alter(
            "!ADD COLUMN ID int",
            "!ADD COLUMNS (fine int, k int)",
            "!ADD COLUMN n int NOT NULL",
            "!ADD COLUMN n int AFTER absent",
            "!ADD COLUMN id.x int",
            "!ADD COLUMN m.key.b int",
            "!ADD COLUMN at_year int",
            "!RENAME COLUMN o TO K",
            "!RENAME COLUMN absent TO x",
            "!ALTER COLUMN id TYPE int",
            "!ALTER COLUMN o TYPE string",
            "!ALTER COLUMN o TYPE double",
            "!ALTER COLUMN at TYPE timestamp",
            "!ALTER COLUMN d TYPE decimal(9,3)",
            "!ALTER COLUMN p TYPE struct<x: bigint, y: int>",
            "!ALTER COLUMN m.key.a TYPE bigint",
            "!ALTER COLUMN o SET NOT NULL",
            "!ALTER COLUMN id DROP NOT NULL",
            "!ALTER COLUMN o AFTER o",
            "!DROP COLUMN absent",
            "!DROP COLUMN k",
            "!DROP COLUMN o",
            "!DROP COLUMN id",
            "!DROP COLUMN m.value",
            "!SET IDENTIFIER FIELDS o",
            "!DROP IDENTIFIER FIELDS k",
            "!ADD PARTITION FIELD k",
            "!ADD PARTITION FIELD hours(at)",
            "!ADD PARTITION FIELD bucket(4, id) AS k",
            "!ADD PARTITION FIELD bucket(4, id) AS o",
            "!DROP PARTITION FIELD bucket(4, id)",
            "!WRITE ORDERED BY absent",
            "!WRITE ORDERED BY p",
            "!SET TBLPROPERTIES ('format-version' = '1')",
            "!SET TBLPROPERTIES ('sort-order' = 'id')",
        )
    )
    assert twins.lake.fingerprint() == before


@pytest.mark.parametrize("version", [1, 2])
def test_partition_fields(twins, version):
    def insert(n):
        return f"INSERT INTO t VALUES ({n}, 'key{n}', timestamp'2024-0{n}-01 10:00:00')"

    twins.run(
        "CREATE TABLE t (id int, k string, at timestamp) USING iceberg "
        f"TBLPROPERTIES ('format-version' = {version})",
        insert(1),
        *alter(
            "ADD PARTITION FIELD k",
            "ADD PARTITION FIELD day(at)",
            "ADD PARTITION FIELD bucket(4, id) AS shard",
        ),
        insert(2),
        *alter("REPLACE PARTITION FIELD at_day WITH hours(at)", "DROP PARTITION FIELD shard"),
        *alter("ADD PARTITION FIELD truncate(3, k)", "ADD PARTITION FIELD bucket(8, id)"),
        insert(3),
        *alter(
            "DROP PARTITION FIELD k", "DROP PARTITION FIELD bucket(8, id)", "ADD PARTITION FIELD days(at)"
        ),
        *alter("REPLACE PARTITION FIELD truncate(3, k) WITH truncate(2, k) AS short"),
        *alter("ALTER COLUMN id TYPE bigint", "RENAME COLUMN at TO seen"),
        insert(4),
        "DESCRIBE t",
        "SELECT id FROM t WHERE k = 'key2' OR id = 3 OR seen >= '2024-04-01'",
        "SELECT spec_id, partition FROM lake.t.files",
    )
    twins.check(insert="(5, 'key5', NULL)")
    assert sorted(pyiceberg_rows(twins.lake.table_path("t")).column()) == [1, 2, 3, 4, 5]


def test_dropping_a_column_that_once_partitioned(twins):
    twins.run(
        "CREATE TABLE t (id int, k string) USING iceberg PARTITIONED BY (k)",
        "INSERT INTO t VALUES (1, 'a')",
        *alter("DROP PARTITION FIELD k", "DROP COLUMN k"),
        "INSERT INTO t VALUES (2)",
    )
    twins.check(insert="(3)")


def test_a_column_can_take_the_name_of_an_old_partition_field(lake, spark):
    """Spark refuses most of these changes, and loads no table in which the two share a name."""
    lake.sql(
        "CREATE TABLE t (id int, k string, at date) USING iceberg PARTITIONED BY (k, days(at))",
        "INSERT INTO t VALUES (1, 'a', date'2024-01-01')",
        *alter("CREATE TAG first", "DROP PARTITION FIELD k", "DROP PARTITION FIELD at_day", "DROP COLUMN k"),
        *alter("ADD COLUMNS (k int, at_day string)", "ADD PARTITION FIELD k"),
        "INSERT INTO t VALUES (2, NULL, 5, 'x')",
    )
    expected = [(1, "2024-01-01", None, None), (2, None, 5, "x"), (3, None, 6, "y")]
    assert_same_rows(spark.sql("INSERT INTO t VALUES (3, NULL, 6, 'y')", "SELECT * FROM t"), expected)
    assert_same_rows(lake.sql("SELECT * FROM t"), expected)
    assert_same_rows(pyiceberg_rows(lake.table_path("t")), expected)

    lake.sql("REPLACE TABLE t USING iceberg PARTITIONED BY (k) AS SELECT true AS k")
    assert spark.sql("INSERT INTO t VALUES (false)", "SELECT * FROM t ORDER BY k") == [(False,), (True,)]
    assert lake.sql("SELECT * FROM t VERSION AS OF 'first'") == [(1, "a", "2024-01-01")]


def test_version_1_keeps_the_column_of_a_dropped_partition_field(lake, spark):
    message = lake.fails(
        "CREATE TABLE t (id int, k string) USING iceberg PARTITIONED BY (k, id) "
        "TBLPROPERTIES ('format-version' = 1)",
        *alter("DROP PARTITION FIELD k", "DROP COLUMN k"),
    )
    assert "First set 'format-version'='2'" in message
    lake.sql(*alter("SET TBLPROPERTIES ('format-version' = 2)", "DROP COLUMN k"))
    assert spark.sql("INSERT INTO t VALUES (1)", "SELECT * FROM t") == [(1,)]


def test_write_orders_identifiers_and_properties(twins):
    shown = "SHOW TBLPROPERTIES t"
    twins.run(
        "CREATE TABLE t (id int NOT NULL, k string NOT NULL, at timestamp, p struct<x: int>) USING iceberg",
        *alter("WRITE ORDERED BY k DESC, id ASC NULLS LAST, p.x"),
        shown,
        *alter("WRITE LOCALLY ORDERED BY bucket(4, id), truncate(2, k), days(at) DESC NULLS FIRST"),
        shown,
        *alter("WRITE DISTRIBUTED BY PARTITION"),
        shown,
        *alter("WRITE UNORDERED"),
        shown,
        *alter("WRITE DISTRIBUTED BY PARTITION LOCALLY ORDERED BY k DESC, id NULLS LAST, p.x"),
        *alter("SET IDENTIFIER FIELDS id, k", "DROP IDENTIFIER FIELDS id", "RENAME COLUMN k TO key"),
        *alter(
            "SET TBLPROPERTIES ('a' = '1', 'b' = true, 'comment' = 'ice')", "UNSET TBLPROPERTIES ('a', 'z')"
        ),
        "COMMENT ON TABLE t IS 'snow'",
        "SHOW CREATE TABLE t",
    )
    twins.check(insert="(1, 'a', NULL, NULL)")


def test_a_property_that_would_break_later_writes_is_refused(lake):
    lake.sql("CREATE TABLE t (id int) USING iceberg")
    wrong = {
        "commit.retry.num-retries": "many",
        "write.target-file-size-bytes": "-1",
        "write.delete.mode": "merge-on-write",
        "gc.enabled": "no",
        "schema.name-mapping.default": "{",
        "write.metadata.path": "/tmp/elsewhere",
        "uuid": "1",
    }
    outcomes = lake.attempt([f"ALTER TABLE t SET TBLPROPERTIES ('{k}' = '{v}')" for k, v in wrong.items()])
    for key, outcome in zip(wrong, outcomes, strict=True):
        assert key in outcome.message


def test_upgrading_the_format_version(twins):
    twins.run(
        "CREATE TABLE t (id int) USING iceberg "
        "TBLPROPERTIES ('format-version' = '1', 'write.delete.mode' = 'merge-on-read')",
        "INSERT INTO t VALUES (1), (2), (3), (4)",
        *alter("SET TBLPROPERTIES ('format-version' = '2')"),
        "DELETE FROM t WHERE id = 1",
        "INSERT INTO t VALUES (5)",
        *alter("SET TBLPROPERTIES ('format-version' = '3')"),
        "DELETE FROM t WHERE id = 2",
        "INSERT INTO t VALUES (6)",
        "SELECT id, _row_id, _last_updated_sequence_number FROM t",
        "SELECT content, file_format, record_count FROM lake.t.files",
    )
    twins.check(insert="(7)")
    lineage = "SELECT id, _row_id, _last_updated_sequence_number FROM t"
    assert_same_rows(twins.lake.sql(lineage), twins.spark.sql(lineage))

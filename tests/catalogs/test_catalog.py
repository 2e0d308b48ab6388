"""Catalogs, namespaces, and creating, showing and dropping tables."""

import json
import re
import shutil
from pathlib import Path

import pytest

from judges.readers import pyiceberg_rows, pyiceberg_table
from judges.twins import metadata_of, version_files
from support import Failure, Lake, assert_same_rows


def test_namespaces_behave_as_in_spark(twins):
    twins.run(
        "CREATE NAMESPACE a",
        "CREATE NAMESPACE IF NOT EXISTS a",
        "!CREATE NAMESPACE a",
        "CREATE DATABASE a.b.c",
        "CREATE SCHEMA `Two Words`",
        "!CREATE NAMESPACE d COMMENT 'folders keep no comment'",
        "CREATE TABLE a.b.t (id int) USING iceberg",
        "CREATE TABLE a.b.`氷 t` (id int) USING iceberg",
        "CREATE TABLE unmade.t (id int) USING iceberg",
        "SHOW NAMESPACES",
        "SHOW NAMESPACES IN a",
        "SHOW DATABASES IN a.b",
        "SHOW NAMESPACES LIKE 'a*|un*'",
        "SHOW NAMESPACES IN hadoop_catalog",
        "!SHOW NAMESPACES IN nowhere",
        "SHOW TABLES IN a.b",
        "SHOW TABLES IN a.b LIKE 'T*'",
        "SHOW TABLES IN a",
        "!SHOW TABLES IN nowhere",
        "DESCRIBE NAMESPACE a.b",
        "DESCRIBE NAMESPACE EXTENDED a",
        "!DESCRIBE NAMESPACE nowhere",
        "!DROP NAMESPACE a",
        "!DROP NAMESPACE a.b CASCADE",
        "!DROP NAMESPACE nowhere",
        "DROP NAMESPACE IF EXISTS nowhere",
        "DROP NAMESPACE a.b.c",
        "DROP TABLE unmade.t",
        "DROP NAMESPACE unmade",
        "SHOW NAMESPACES",
        "!USE nowhere",
        "SHOW CURRENT NAMESPACE",
        "USE a.b",
        "SHOW CURRENT NAMESPACE",
        "SHOW TABLES",
        "INSERT INTO t VALUES (1)",
        "USE hadoop_catalog",
        "SHOW CURRENT NAMESPACE",
        "USE NAMESPACE a",
        "SELECT *, current_catalog() AS c, current_database() AS d FROM a.b.t",
        "!SELECT * FROM b.t",
    )
    # The folder of dropped tables is no namespace to Spark either.
    assert sorted(twins.spark.sql("SHOW NAMESPACES")) == [("`Two Words`",), ("a",)]


def test_tables_are_created_and_shown_as_in_spark(twins):
    twins.run(
        """CREATE TABLE t (
            id bigint NOT NULL COMMENT 'it\\'s the key', tiny tinyint, name varchar(9), price decimal(9,2),
            `two words` date, at timestamp, local timestamp_ntz, raw binary,
            place struct<lat: double NOT NULL COMMENT 'north', tags: array<struct<k: string>>>,
            counts map<string, array<float>>)
        USING iceberg PARTITIONED BY (days(at), bucket(8, id), truncate(2, name), `two words`)
        COMMENT 'glaciers' TBLPROPERTIES ('b' = '1', a.b = 'x y')""",
        "CREATE TABLE by_value (id int, s struct<k: string>) PARTITIONED BY (region string, day date)",
        "CREATE TABLE buckets (a int, b int) USING iceberg PARTITIONED BY (bucket(2, a), bucket(3, b))",
        "CREATE TABLE clustered (a int, b int) USING iceberg CLUSTERED BY (a) INTO 4 BUCKETS",
        "CREATE TABLE nested (s struct<k: string>) USING iceberg PARTITIONED BY (s.k)",
        "CREATE TABLE old (id int) USING parquet TBLPROPERTIES ('format-version' = '1')",
        "CREATE TABLE copied USING iceberg PARTITIONED BY (k) AS SELECT 1 AS id, 'a' AS k, array(1) AS xs",
        "CREATE TABLE IF NOT EXISTS old (other string) USING iceberg",
        "CREATE TABLE IF NOT EXISTS old USING iceberg AS SELECT 1",
        *(f"SHOW CREATE TABLE {name}" for name in ("t", "by_value", "clustered", "old")),
        *(f"DESCRIBE {name}" for name in ("t", "by_value", "nested", "old", "lake.t.history")),
        "DESCRIBE t id",
        "DESCRIBE t name",
        "DESCRIBE QUERY SELECT name, price * 2 AS twice FROM t",
        "SHOW TBLPROPERTIES t",
        "SHOW TBLPROPERTIES t ('b')",
        "SHOW TBLPROPERTIES t ('absent')",
        "SHOW TABLES",
    )
    for name in ("t", "by_value", "buckets", "clustered", "nested", "old", "copied"):
        twins.check(name)


def test_describe_extended_has_sparks_rows(lake, spark):
    spark.sql("CREATE TABLE t (id int, at date) USING iceberg PARTITIONED BY (months(at)) COMMENT 'ice'")
    ours, theirs = lake.sql("DESCRIBE EXTENDED t"), spark.sql("DESCRIBE EXTENDED t")
    # Sandur has fewer metadata columns, no line of statistics, and another name for the catalog.
    differing = (
        "Statistics",
        "_spec_id",
        "_partition",
        "_deleted",
        "_row_id",
        "_last_updated_sequence_number",
        "Name",
    )
    assert [row for row in ours if row[0] != "Name"] == [row for row in theirs if row[0] not in differing]


def test_show_create_table_can_be_run(lake):
    text = lake.sql(
        "CREATE TABLE t (`a b` int NOT NULL COMMENT 'it\\'s', s struct<`c d`: timestamp, e: array<int>>) "
        "USING iceberg PARTITIONED BY (hours(s.`c d`), bucket(4, `a b`)) "
        "COMMENT 'x' TBLPROPERTIES ('k' = 'v')",
        "SHOW CREATE TABLE t",
    ).scalar()
    assert lake.sql("DROP TABLE t", text, "SHOW CREATE TABLE t").scalar() == text


def test_wrong_definitions_are_refused_as_in_spark(twins):
    twins.run("CREATE TABLE t (id int) USING iceberg")
    before = twins.lake.fingerprint()
    twins.run(
        "!CREATE TABLE t (id int) USING iceberg",
        "!CREATE TABLE t USING iceberg AS SELECT 1",
        "!CREATE TABLE u (id int, ID int) USING iceberg",
        "!CREATE TABLE u USING iceberg AS SELECT 1 AS a, 2 AS a",
        "!CREATE TABLE u (id int) USING iceberg PARTITIONED BY (absent)",
        "!CREATE TABLE u (id int) USING iceberg PARTITIONED BY (days(id))",
        "!CREATE TABLE u (x double) USING iceberg PARTITIONED BY (bucket(4, x))",
        "!CREATE TABLE u (d date) USING iceberg PARTITIONED BY (hours(d))",
        "!CREATE TABLE u (at timestamp) USING iceberg PARTITIONED BY (days(at), hours(at))",
        "!CREATE TABLE u (at timestamp, at_day int) USING iceberg PARTITIONED BY (days(at))",
        "!CREATE TABLE u (xs array<int>) USING iceberg PARTITIONED BY (xs)",
        "!CREATE TABLE u (i interval day) USING iceberg",
        "!CREATE TABLE u (id int) USING delta",
        "!CREATE TABLE u (id int) USING iceberg TBLPROPERTIES ('format-version' = '9')",
        f"!CREATE TABLE u (id int) USING iceberg LOCATION '{twins.lake.path}/elsewhere'",
        "!REPLACE TABLE u (id int) USING iceberg",
        "!ALTER TABLE t RENAME TO u",
        "!DROP TABLE u",
        "DROP TABLE IF EXISTS u",
        "!DESCRIBE u",
        "!SHOW CREATE TABLE u",
    )
    assert twins.lake.fingerprint() == before
    assert [path.name for path in (twins.lake.warehouse / "lake").iterdir()] == ["t"]


@pytest.mark.parametrize("version", [1, 2])
def test_replacing_a_table_keeps_its_history(twins, version):
    twins.run(
        "CREATE OR REPLACE TABLE t (id int, k string, at timestamp) USING iceberg "
        f"PARTITIONED BY (k, days(at)) TBLPROPERTIES ('format-version' = '{version}', 'kept' = '1')",
        "INSERT INTO t VALUES (1, 'a', timestamp'2024-01-01')",
        "ALTER TABLE t WRITE ORDERED BY id",
        "ALTER TABLE t CREATE TAG before",
        "REPLACE TABLE t USING iceberg PARTITIONED BY (k, n) TBLPROPERTIES ('new' = '2') "
        "AS SELECT 'b' AS k, 2L AS id, 3 AS n, timestamp'2024-01-02' AS at",
        "SELECT * FROM t",
        "SELECT * FROM t VERSION AS OF 'before'",
        "CREATE OR REPLACE TABLE t (k string, id bigint, n int, at timestamp) USING iceberg",
        "SELECT * FROM t",
    )
    twins.check(insert="('c', 3, 4, NULL)")


def test_using_parquet_wins_over_the_catalogs_default_format(lake):
    *_, shown = lake.queries(
        ["CREATE TABLE t (id int) USING parquet", "SHOW TBLPROPERTIES t ('write.format.default')"],
        conf={"spark.sql.catalog.spark_catalog.table-default.write.format.default": "orc"},
    )
    assert shown == [("write.format.default", "parquet")]


def test_several_catalogs_with_sparks_properties(lake, tmp_path):
    conf = {
        "spark.sql.catalog.prod": "org.apache.iceberg.spark.SparkCatalog",
        "spark.sql.catalog.prod.type": "hadoop",
        "spark.sql.catalog.prod.warehouse": f"file://{tmp_path}/prod",
        "spark.sql.catalog.prod.table-default.a": "default",
        "spark.sql.catalog.prod.table-default.b": "default",
        "spark.sql.catalog.prod.table-override.c": "override",
        "spark.sql.catalog.dev.warehouse": "Files/dev",
        "spark.sql.catalog.dev.default-namespace": "x.y",
        "spark.sql.catalog.hive.type": "hive",
        "spark.sql.defaultCatalog": "prod",
    }
    *_, joined, catalogs, _, current, rows = lake.queries(
        [
            "CREATE TABLE t USING iceberg TBLPROPERTIES ('b' = 'own', 'c' = 'own') AS SELECT 1 AS id",
            "CREATE TABLE dev.x.y.t USING iceberg AS SELECT 2 AS id",
            "CREATE TABLE spark_catalog.db.t USING iceberg AS SELECT 3 AS id",
            "SELECT * FROM prod.lake.t, dev.x.y.t, spark_catalog.db.t",
            "SHOW CATALOGS",
            "USE dev",
            "SHOW CURRENT NAMESPACE",
            "SELECT * FROM t",
        ],
        conf=conf,
    )
    assert (joined, current, rows) == ([(1, 2, 3)], [("dev", "x.y")], [(2,)])
    assert catalogs.column() == ["dev", "hive", "prod", "spark_catalog"]
    properties = metadata_of(tmp_path / "prod/lake/t")["properties"]
    assert [properties[key] for key in "abc"] == ["default", "own", "override"]
    assert metadata_of(lake.path / "Files/dev/x/y/t")["location"] == str(lake.path / "Files/dev/x/y/t")
    assert pyiceberg_rows(lake.table_path("db.t")) == [(3,)]
    assert "type 'hive', which is not supported" in lake.fails("SHOW TABLES IN hive.db", conf=conf)


def test_the_lakehouse_names_the_default_namespace_and_looking_writes_nothing(tmp_path):
    lake = Lake(tmp_path / "sales.Lakehouse")
    shown = lake.queries(["SHOW CURRENT NAMESPACE", "SHOW TABLES", "SHOW NAMESPACES", "USE sales"])
    assert shown == [[("spark_catalog", "sales")], [], [], []]
    assert list(lake.path.iterdir()) == []
    lake.sql("CREATE TABLE orders (id int) USING iceberg")
    assert pyiceberg_table(lake.table_path("sales.orders")).current_snapshot() is None


def test_a_name_stays_inside_the_warehouse_and_outside_other_tables(lake):
    lake.sql("CREATE TABLE db.t (id int) USING iceberg", "CREATE NAMESPACE db.space.inner")
    before = sorted(lake.path.parent.rglob("*"))
    statements = [
        "CREATE NAMESPACE `..`",
        "CREATE NAMESPACE `../../x`",
        "CREATE TABLE `..`.`..`.t (id int) USING iceberg",
        "CREATE TABLE `a/b` (id int) USING iceberg",
        "CREATE TABLE `.dropped`.t (id int) USING iceberg",
        "CREATE NAMESPACE db.t",
        "CREATE TABLE db.t.data (id int) USING iceberg",
        "CREATE TABLE db.space (id int) USING iceberg",
        "DROP NAMESPACE db.t.metadata",
        "DROP TABLE db.space PURGE",
        "DROP TABLE db.space.`..`.t PURGE",
    ]
    outcomes = zip(statements, lake.attempt(statements), strict=True)
    assert [statement for statement, outcome in outcomes if not isinstance(outcome, Failure)] == []
    assert sorted(lake.path.parent.rglob("*")) == before


def test_a_table_cannot_take_the_folder_of_a_namespace_that_holds_a_table_named_data(lake):
    lake.sql("CREATE TABLE db.space.data USING iceberg AS SELECT 1 AS id")
    assert "already holds data" in lake.fails("CREATE TABLE db.space (id int) USING iceberg")


def test_a_dropped_table_can_be_brought_back(lake):
    lake.sql("CREATE TABLE t USING iceberg AS SELECT 1 AS id")
    notice = lake.run("sql", "-e", "DROP TABLE t").stderr
    kept = Path(re.search(r"kept in (\S+)\. ", notice)[1])
    assert lake.queries(["SHOW TABLES", "SHOW NAMESPACES"]) == [[], [("lake",)]]
    assert lake.sql("CREATE TABLE t USING iceberg AS SELECT 2 AS id", "SELECT * FROM t") == [(2,)]
    lake.sql("DROP TABLE t PURGE")
    assert list(lake.warehouse.rglob("*.parquet")) == list(kept.rglob("*.parquet"))
    kept.rename(lake.table_path("t"))
    assert sorted(lake.sql("INSERT INTO t VALUES (3)", "SELECT * FROM t")) == [(1,), (3,)]


def test_purge_honours_gc_enabled_and_takes_a_damaged_table(lake):
    lake.sql("CREATE TABLE t (id int) USING iceberg TBLPROPERTIES ('gc.enabled' = 'false')")
    assert "gc.enabled" in lake.fails("DROP TABLE t PURGE")
    version_files(lake.table_path("t"))[-1].write_text("{")
    lake.sql("DROP TABLE t PURGE")
    assert not lake.table_path("t").exists()


def test_a_folder_that_another_catalog_manages_is_only_read(lake):
    lake.sql("CREATE TABLE t USING iceberg AS SELECT 1 AS id", "CREATE TABLE u (id int) USING iceberg")
    folder = lake.table_path("t") / "metadata"
    (folder / "version-hint.text").unlink()
    ours = (folder / "v1.metadata.json").rename(folder / "00001-aaaa.metadata.json")
    assert lake.sql("SELECT * FROM t") == [(1,)]
    assert "Another kind of catalog" in lake.fails("INSERT INTO t VALUES (2)")

    shutil.copy(version_files(lake.table_path("u"))[0], folder / "00000-bbbb.metadata.json")
    assert re.search("two tables.*00001-aaaa.*00000-bbbb", lake.fails("SELECT * FROM t"))
    assert lake.sql(f"SELECT * FROM iceberg.`{ours}`") == [(1,)]


def test_unknown_metadata_keys_survive_a_commit(lake, spark):
    lake.sql("CREATE TABLE t USING iceberg AS SELECT 1 AS id")
    folder = lake.table_path("t")
    version_files(folder)[-1].write_text(json.dumps(metadata_of(folder) | {"x-vendor": {"a": [1, None]}}))
    lake.sql("INSERT INTO t VALUES (2)")
    assert metadata_of(folder)["x-vendor"] == {"a": [1, None]}
    assert_same_rows(spark.sql("SELECT * FROM t"), [(1,), (2,)])

"""Stored, temporary and global views."""

import json
import re
import shutil

import pyarrow as pa
import pytest
from deltalake import write_deltalake

from support import Failure, Lake, same_rows
from support.connect import run_client, serve

# Views stand in for tables where they can, since Spark makes them much faster.
AS_IN_SPARK = [
    "CREATE TABLE t USING delta AS SELECT * FROM VALUES (1, 'a'), (2, 'b') AS v(id, name)",
    "CREATE VIEW Named (k COMMENT 'it\\'s the key', `the name`) COMMENT 'two' TBLPROPERTIES ('a' = '1') "
    "AS SELECT /* all */ * FROM t",
    "SELECT named.k, `the name` FROM NAMED WHERE k > 1",
    "DESCRIBE named",
    "DESCRIBE named k",
    "SHOW COLUMNS IN named",
    "SHOW CREATE TABLE named",
    "ALTER VIEW named SET TBLPROPERTIES ('b' = '2')",
    "ALTER VIEW named UNSET TBLPROPERTIES ('a')",
    "SHOW TBLPROPERTIES named",
    "SHOW VIEWS",
    "SHOW TABLES",
    # One set of names.
    "!CREATE VIEW named AS SELECT 1 AS x",
    "CREATE VIEW IF NOT EXISTS named AS SELECT 1 AS x",
    "CREATE VIEW IF NOT EXISTS t AS SELECT 1 AS x",
    "!CREATE OR REPLACE VIEW t AS SELECT 1 AS x",
    "!CREATE TABLE named (x int) USING delta",
    "!CREATE OR REPLACE TABLE named (x int) USING delta",
    "!INSERT INTO named VALUES (3, 'c')",
    "!DELETE FROM named",
    "!ALTER TABLE named ADD COLUMN x int",
    "!ALTER TABLE t RENAME TO named",
    "!ALTER VIEW named RENAME TO t",
    "!ALTER VIEW t AS SELECT 1 AS x",
    "!DROP TABLE IF EXISTS named",
    "!DROP VIEW IF EXISTS t",
    "!DROP VIEW nowhere",
    "DROP VIEW IF EXISTS nowhere",
    "!SELECT * FROM named VERSION AS OF 0",
    "!CREATE VIEW bad (a) AS SELECT 1 AS x, 2 AS y",
    "!CREATE VIEW bad AS SELECT 1 AS x, 2 AS X",
    "!CREATE VIEW bad AS SELECT * FROM nowhere",
    "!CREATE OR REPLACE VIEW IF NOT EXISTS bad AS SELECT 1 AS x",
    "ALTER VIEW named RENAME TO renamed",
    "!SELECT * FROM named",
    "ALTER VIEW renamed AS SELECT 5 AS five",
    "SHOW CREATE TABLE renamed",
    "DROP VIEW renamed",
    # The columns of its making.
    "CREATE VIEW a AS SELECT 1 AS x, 'one' AS y, array(named_struct('a b', 1.5)) AS z, NULL AS n",
    "CREATE VIEW b AS SELECT * FROM a",
    "CREATE OR REPLACE VIEW a AS SELECT 0 AS w, NULL AS n, 2 AS y, array(named_struct('a b', 2.5)) AS z, 7L AS x",
    "SELECT *, typeof(x), typeof(y) FROM b",
    "CREATE OR REPLACE VIEW a AS SELECT 5000000000 AS x, 'one' AS y, array(named_struct('a b', 1.5)) AS z, NULL AS n",
    "!SELECT x FROM b",
    "CREATE OR REPLACE VIEW a AS SELECT 1 AS x",
    "!SELECT * FROM b",
    "DESCRIBE b",
    # Cycles. Spark misses one through a subquery, which a later test has.
    "CREATE OR REPLACE VIEW b AS SELECT * FROM a",
    "!CREATE OR REPLACE VIEW a AS SELECT * FROM b",
    "!ALTER VIEW a AS SELECT * FROM b",
    # Temporary views hide no name from an earlier view.
    "CREATE TEMPORARY VIEW early AS SELECT * FROM a",
    "CREATE TEMPORARY VIEW a AS SELECT x + 10 AS x FROM a",
    "SELECT * FROM a, b, early",
    "ALTER VIEW early RENAME TO late",
    "SHOW VIEWS",
    "SHOW TABLES LIKE 'a|late'",
    "!CREATE VIEW bad AS SELECT * FROM late",
    "CREATE OR REPLACE GLOBAL TEMPORARY VIEW of_test_views (y) AS SELECT * FROM b",
    "SELECT of_test_views.y FROM GLOBAL_TEMP.of_test_views",
    "SHOW VIEWS IN global_temp LIKE 'of_test_views'",
    "!CREATE VIEW bad AS SELECT * FROM global_temp.of_test_views",
    "!CREATE DATABASE global_temp",
    # The settings of its making.
    "SET TIME ZONE 'Asia/Tokyo'",
    "CREATE VIEW stored_hour AS SELECT hour(timestamp_seconds(0)) AS h",
    "CREATE TEMPORARY VIEW temporary_hour AS SELECT hour(timestamp_seconds(0)) AS h",
    "SET TIME ZONE 'UTC'",
    "SELECT *, hour(timestamp_seconds(0)) FROM stored_hour, temporary_hour",
]


def comparable(rows):
    """Without the name of Spark's database, and the time that it notes in a view."""

    def cell(value):
        if not isinstance(value, str):
            return value
        value = re.sub(r"lake_[0-9a-f]{32}", "lake", value)
        return re.sub(r",\n  'transient_lastDdlTime' = '\d+'", "", value)

    return [tuple(map(cell, row)) for row in rows if row[0] != "transient_lastDdlTime"]


@pytest.mark.sanitized
def test_views_behave_as_in_spark(delta_lake, recorded_delta_spark):
    statements = [statement.removeprefix("!") for statement in AS_IN_SPARK]
    ours, theirs = delta_lake.attempt(statements), recorded_delta_spark.attempt(statements)
    differing = [
        (statement, own, other)
        for statement, own, other in zip(AS_IN_SPARK, ours, theirs, strict=True)
        if not (
            isinstance(own, Failure) and isinstance(other, Failure)
            if statement.startswith("!")
            else not isinstance(own, Failure)
            and not isinstance(other, Failure)
            and same_rows(own, comparable(other), ordered=True)
        )
    ]
    assert not differing, "\n".join(map(str, differing))


def test_a_view_keeps_its_namespace_and_moves_with_its_lakehouse(delta_lake, tmp_path):
    delta_lake.sql(
        "CREATE TABLE t AS SELECT 'dbo' AS tier",
        "CREATE TABLE silver.t AS SELECT 'silver' AS tier",
        "CREATE VIEW gold.plain AS SELECT * FROM t UNION ALL SELECT * FROM delta.`Tables/silver/t`",
        "USE silver",
        "CREATE VIEW lake.dbo.used AS SELECT * FROM t",
    )
    moved = Lake(
        shutil.move(delta_lake.path, tmp_path / "moved"), conf={"spark.sql.sources.default": "delta"}
    )
    *_, plain, used, extended = moved.queries(
        ["USE gold", "SELECT * FROM plain", "SELECT * FROM dbo.used", "DESCRIBE EXTENDED lake.gold.plain"]
    )
    assert (plain, used) == ([("dbo",), ("silver",)], [("silver",)])
    assert ("View Catalog and Namespace", "spark_catalog.lake", "") in extended
    assert "refers to itself" in moved.fails(
        "ALTER VIEW used AS SELECT (SELECT max(tier) FROM dbo.used) AS x"
    )
    assert "holds the view plain" in moved.fails("DROP SCHEMA gold")
    assert "not found" in moved.fails("DROP SCHEMA gold CASCADE", "SELECT * FROM gold.plain")
    assert "in the view used: " in moved.fails("DROP TABLE silver.t", "SELECT * FROM used")


def test_a_cached_view_follows_its_tables_and_its_definition(delta_lake):
    count = "SELECT count(*) FROM v"
    results = delta_lake.queries(
        [
            "CREATE TABLE t AS SELECT 1 AS id",
            "CREATE VIEW v AS SELECT * FROM t",
            "CACHE TABLE v",
            "CACHE TABLE over_it AS SELECT * FROM v",
            "INSERT INTO t VALUES (2)",
            count,
            "SELECT count(*) FROM over_it",
            "CREATE OR REPLACE VIEW v AS SELECT * FROM t WHERE id > 5",
            count,
            "SELECT count(*) FROM over_it",
        ]
    )
    assert [rows.scalar() for rows in results if rows] == [2, 2, 0, 0]


def test_records_that_cannot_be_read_are_refused_listed_and_dropped(delta_lake):
    lake = delta_lake
    lake.sql(*(f"CREATE VIEW {name} AS SELECT 1 AS x" for name in ("newer", "torn", "writes", "hidden")))
    folder = lake.path / "Files/_views/dbo"
    record = json.loads((folder / "newer.json").read_text())
    (folder / "newer.json").write_text(json.dumps({**record, "format_version": 3}))
    (folder / "writes.json").write_text(json.dumps({**record, "query": "DROP TABLE hidden"}))
    (folder / "torn.json").write_text("{")
    write_deltalake(lake.path / "Tables/hidden", pa.table({"x": [2]}))
    newer, torn, writes, outside, *rest = lake.attempt(
        [
            *(f"SELECT * FROM {name}" for name in ("newer", "torn", "writes")),
            "CREATE VIEW `../../x` AS SELECT 1 AS x",
            "SELECT * FROM hidden",
            "SHOW VIEWS",
            *(f"DROP VIEW {name}" for name in ("newer", "torn", "writes", "hidden")),
        ]
    )
    assert "format version 3" in newer.message
    assert "torn.json" in torn.message
    assert "has no query" in writes.message
    assert "cannot name a stored view" in outside.message
    assert (rest[0], rest[1].column("viewName")) == ([(2,)], ["newer", "torn", "writes"])
    assert list(folder.iterdir()) == []


def test_a_global_view_keeps_the_views_that_its_dataframe_read(delta_lake):
    run_client(
        f"""
        import pytest, sandur
        spark = sandur.spark({str(delta_lake.path)!r})
        spark.range(3).createTempView("t")
        frame = spark.table("t")
        spark.range(9).createOrReplaceTempView("t")
        frame.createGlobalTempView("g")
        frame.localCheckpoint().createGlobalTempView("kept")
        other = spark.newSession()
        other.sql("CREATE VIEW t AS SELECT 1L AS id")
        assert [each.table("global_temp.g").count() for each in (spark, other)] == [3, 3]
        assert spark.table("global_temp.kept").count() == 3
        with pytest.raises(Exception, match="session that made it"):
            other.table("global_temp.kept").count()
        spark.udf.register("abs", lambda x: x)
        with pytest.raises(Exception, match="session's function abs"):
            spark.sql("CREATE VIEW v AS SELECT abs(-1) AS x")
        """
    )


@pytest.mark.parametrize("client", [pytest.param("3.5", marks=pytest.mark.long), "4"])
def test_clients_share_global_views_and_nothing_else(delta_lake, client):
    (delta_lake.path / "a.csv").write_text("1\n")
    with serve(delta_lake) as server:
        run_client(
            f"""
            import pytest
            other = SparkSession.builder.remote({server.url!r}).create()
            spark.sql("CREATE VIEW stored (n COMMENT 'one') COMMENT 'kept' AS SELECT 1")
            spark.conf.set("my.password", "hunter2")
            spark.conf.set("spark.sql.session.timeZone", "Asia/Tokyo")
            spark.conf.set("spark.sql.session.localRelationCacheThreshold", "1")
            spark.createDataFrame([(0,), (3600,)], "s long").createTempView("seconds")
            spark.table("seconds").select(F.hour(F.timestamp_seconds("s")).alias("h")).createGlobalTempView("Hours")
            spark.table("global_temp.hours").where("h > 9").createOrReplaceGlobalTempView("hours")
            spark.sql("SELECT '${{my.password}}' AS word").createGlobalTempView("variable")
            spark.sql("CREATE GLOBAL TEMPORARY VIEW files USING csv OPTIONS (path 'a.csv')")
            assert spark.table("global_temp.files").count() == 1
            with pytest.raises(Exception, match="exists already"):
                other.range(1).createGlobalTempView("hours")

            assert [(t.name, t.tableType, t.description) for t in spark.catalog.listTables()] == [
                ("stored", "VIEW", "kept"), ("seconds", "TEMPORARY", None)]
            assert spark.catalog.getTable("dbo.stored").tableType == "VIEW"
            assert [(c.name, c.description) for c in spark.catalog.listColumns("stored")] == [("n", "one")]
            assert spark.catalog.tableExists("stored") and other.catalog.tableExists("global_temp.hours")
            with pytest.raises(Exception, match="as a view"):
                spark.range(1).write.mode("overwrite").saveAsTable("stored")
            spark.stop()

            other.range(5).toDF("s").createTempView("seconds")
            assert [row.h for row in other.table("global_temp.hours").collect()] == [10]
            assert other.conf.get("spark.sql.session.timeZone") == "UTC"
            assert other.conf.get("my.password", None) is None
            for name in ("variable", "files"):
                with pytest.raises(Exception, match="session that made it") as refusal:
                    other.table("global_temp." + name).collect()
                assert "hunter2" not in str(refusal.value)
            assert [(t.name, t.namespace) for t in other.catalog.listTables("global_temp")][:2] == [
                ("files", ["global_temp"]), ("hours", ["global_temp"])]
            assert [other.catalog.dropGlobalTempView("hours") for _ in range(2)] == [True, False]
            """,
            server.url,
            client,
        )

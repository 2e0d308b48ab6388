"""Other engines through the REST catalog."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pyarrow as pa
import pytest
from pyiceberg.exceptions import CommitFailedException, NoSuchTableError
from pyiceberg.transforms import IdentityTransform
from pyiceberg.types import DoubleType

from judges.readers import arrow_rows, deltalake_query
from judges.rest import attach_duckdb, attach_spark, pyiceberg_catalog
from support import assert_same_rows
from support.connect import serve
from support.shortcuts import commit_files

TOKEN = "sesame"


@pytest.fixture
def url(lake):
    """Without the watch, only a commit through the server can bring a shortcut up to date."""
    with serve(lake, f"--token={TOKEN}", "--no-watch") as server:
        yield server.rest


def test_pyiceberg_creates_appends_evolves_and_drops(lake, spark, url):
    catalog = pyiceberg_catalog(url, token=TOKEN)
    first = pa.table({"id": [1, 2], "name": ["a", "b"]})
    odd = ("outer", "in ner+é", "t + 100%")
    catalog.create_namespace(odd[:2])
    catalog.create_table(odd, first.schema).append(first)
    assert catalog.list_namespaces() == [("lake",), ("outer",)]
    assert catalog.list_namespaces("outer") == [odd[:2]]
    assert catalog.list_tables(odd[:2]) == [odd]

    with catalog.create_table_transaction("lake.t", first.schema) as staged:
        staged.append(first)
        assert not catalog.table_exists("lake.t")
    lake.run("shortcut", "create", "t")
    table = catalog.load_table("lake.t")
    table.update_schema().add_column("score", DoubleType()).commit()
    table.update_spec().add_field("name", IdentityTransform()).commit()
    table.update_sort_order().asc("id", IdentityTransform()).commit()
    table.append(pa.table({"id": [3], "name": ["c"], "score": [0.5]}))
    table.manage_snapshots().create_tag(table.current_snapshot().snapshot_id, "three").commit()
    table.delete("id = 1")

    for name, purge in (("kept", False), ("purged", True)):
        catalog.create_table(("lake", name), first.schema).append(first)
        catalog.drop_table(("lake", name), purge_requested=purge)
        with pytest.raises(NoSuchTableError):
            catalog.load_table(("lake", name))
    assert len(list((lake.warehouse / ".dropped").rglob("*.parquet"))) == 1

    expected = [(2, "b", None), (3, "c", 0.5)]
    assert_same_rows(arrow_rows(catalog.load_table("lake.t").scan().to_arrow()), expected)
    assert_same_rows(deltalake_query(lake.shortcut_path("t")), expected)
    with attach_duckdb(url, TOKEN) as duck:
        assert_same_rows(duck.execute("SELECT * FROM rest.lake.t").fetchall(), expected)
    queries = [
        "SELECT * FROM t",
        "SELECT count(*) FROM t VERSION AS OF 'three'",
        "SELECT * FROM outer.`in ner+é`.`t + 100%`",
    ]
    for engine in (lake, spark):
        rows, count, odd_rows = engine.queries(queries)
        assert_same_rows(rows, expected)
        assert count == [(3,)]
        assert_same_rows(odd_rows, [(1, "a"), (2, "b")])


def test_spark_creates_appends_evolves_and_drops(lake, spark, url):
    attach_spark(spark, url, token=TOKEN, **{"rest-page-size": "1"})
    spark.sql(
        "CREATE NAMESPACE rest.db",
        "CREATE TABLE rest.db.t (id int, s struct<a: int>, kind string) USING iceberg PARTITIONED BY (kind)",
        "INSERT INTO rest.db.t VALUES (1, struct(10), 'x'), (2, struct(20), 'y')",
    )
    lake.run("shortcut", "create", "db.t")
    spark.sql(
        "ALTER TABLE rest.db.t ADD COLUMN note string",
        "ALTER TABLE rest.db.t ADD PARTITION FIELD bucket(2, id)",
        "ALTER TABLE rest.db.t WRITE ORDERED BY id",
        "MERGE INTO rest.db.t t USING (SELECT * FROM VALUES (2), (3) v(id)) u ON t.id = u.id "
        "WHEN MATCHED THEN UPDATE SET note = 'seen' "
        "WHEN NOT MATCHED THEN INSERT (id, s, kind, note) VALUES (u.id, NULL, 'z', 'new')",
        "CREATE TABLE rest.db.`a b+c` USING iceberg TBLPROPERTIES ('format-version'='1') AS SELECT 1 AS n",
        "REPLACE TABLE rest.db.`a b+c` USING iceberg AS SELECT 'two' AS word",
        "CREATE TABLE rest.db.v3 USING iceberg TBLPROPERTIES ('format-version'='3') AS SELECT 1 AS n",
        "INSERT INTO rest.db.v3 VALUES (2)",
        "CREATE TABLE rest.db.gone (n int) USING iceberg",
        "DROP TABLE rest.db.gone",
    )
    assert "does not support" in spark.fails("ALTER TABLE rest.db.t RENAME TO db.u")
    assert "Leave out the location" in spark.fails(
        f"CREATE TABLE rest.db.u (n int) USING iceberg LOCATION '{lake.path}/elsewhere'"
    )

    expected = [(1, {"a": 10}, "x", None), (2, {"a": 20}, "y", "seen"), (3, None, "z", "new")]
    assert_same_rows(deltalake_query(lake.shortcut_path("t")), expected)
    with attach_duckdb(url, TOKEN) as duck:
        assert_same_rows(duck.execute("SELECT * FROM rest.db.t").fetchall(), expected)
    for engine, db in ((spark, "rest.db"), (spark, "db"), (lake, "db")):
        tables, rows, replaced, third = engine.queries(
            [f"SHOW TABLES IN {db}", *(f"SELECT * FROM {db}.{name}" for name in ("t", "`a b+c`", "v3"))]
        )
        assert sorted(row[1] for row in tables) == ["a b+c", "t", "v3"]
        assert_same_rows(rows, expected)
        assert replaced == [("two",)]
        assert_same_rows(third, [(1,), (2,)])


def test_three_engines_write_to_one_table_at_once(lake, spark, url):
    retries = "'commit.retry.num-retries'='100', 'commit.retry.max-wait-ms'='300'"
    lake.sql(
        f"CREATE TABLE t (writer string, n bigint) USING iceberg TBLPROPERTIES ({retries})",
        "CALL system.create_shortcut('t')",
    )
    attach_spark(spark, url, token=TOKEN)
    catalog = pyiceberg_catalog(url, token=TOKEN)
    writers = {
        "spark": lambda n: spark.sql(f"INSERT INTO rest.lake.t VALUES ('spark', {n})"),
        "pyiceberg": lambda n: catalog.load_table("lake.t").append(
            pa.table({"writer": ["pyiceberg"], "n": [n]})
        ),
        "sandur": lambda n: lake.sql(f"INSERT INTO t VALUES ('sandur', {n})"),
    }
    acknowledged = {name: [] for name in writers}

    def write(name):
        """Each goes on until all have enough, so that they overlap to the end."""
        for n in range(200):
            if min(map(len, acknowledged.values())) >= 6:
                return
            with suppress(CommitFailedException):
                writers[name](n)
                acknowledged[name].append((name, n))
            # Lets the slower ones through.
            time.sleep(0.05 * (len(acknowledged[name]) - min(map(len, acknowledged.values()))))

    with ThreadPoolExecutor(len(writers)) as pool:
        list(pool.map(write, writers))

    assert all(len(rows) >= 6 for rows in acknowledged.values())
    expected = [row for rows in acknowledged.values() for row in rows]
    assert_same_rows(spark.sql("SELECT * FROM t"), expected)
    assert_same_rows(arrow_rows(catalog.load_table("lake.t").scan().to_arrow()), expected)
    assert_same_rows(deltalake_query(lake.shortcut_path("t")), expected)
    lake.run("shortcut", "verify")


def test_the_server_follows_commits_that_spark_makes_in_the_folder(lake, spark):
    with serve(lake):
        lake.sql("CREATE TABLE t USING iceberg AS SELECT 1 AS n", "CALL system.create_shortcut('t')")
        spark.sql("INSERT INTO t VALUES (2)")
        deadline = time.monotonic() + 120
        while len(commit_files(lake.shortcut_path("t"))) < 2 and time.monotonic() < deadline:
            time.sleep(0.05)
    assert_same_rows(deltalake_query(lake.shortcut_path("t")), [(1,), (2,)])

"""Schemas in Tables/, the name dbo, and names in any letter case."""

import json
import shutil

import pyarrow as pa
import yaml
from deltalake import write_deltalake

from judges.readers import deltalake_rows
from support import Failure
from support.stores import StoredLake

EVENTS = [
    f"CREATE TABLE {space}.events USING iceberg AS SELECT '{space}' AS tier" for space in ("bronze", "silver")
]


def scalars(lake, *sources):
    return [rows.scalar() for rows in lake.queries([f"SELECT * FROM {source}" for source in sources])]


def test_a_lakehouse_with_schemas(lake, spark):
    write_deltalake(lake.path / "Tables/dbo/Native", pa.table({"tier": ["native"]}))
    lake.sql(*EVENTS, "CREATE TABLE dbo.events USING iceberg AS SELECT 'own' AS tier")
    paths = lake.queries(
        [f"CALL system.create_shortcut('{n}')" for n in ("bronze", "silver.events", "events")]
    )
    assert [rows[0][:2] for rows in paths] == [
        (f"{schema}.events", f"Tables/{schema}/events") for schema in ("bronze", "silver", "dbo")
    ]
    lake.sql("INSERT OVERWRITE silver.events VALUES ('polished')")
    assert deltalake_rows(lake.path / "Tables/silver/events") == [("polished",)]
    assert spark.sql("SELECT * FROM delta.`Tables/bronze/events`") == [("bronze",)]
    own = [
        "events",
        "dbo.events",
        "delta.events",
        "delta.dbo.events",
        "delta.lake.EVENTS",
        "delta.`Tables/events`",
    ]
    assert scalars(lake, *own) == ["own"] * len(own)
    others = ["delta.bronze.events", "DELTA.Silver.Events", "delta.native", "delta.`Tables/DBO/native`"]
    assert scalars(lake, *others) == ["bronze", "polished", "native", "native"]
    assert lake.sql("USE silver", "SELECT * FROM delta.events") == [("polished",)]
    assert lake.sql("DESCRIBE HISTORY delta.silver.events").column("version") == [1, 0]
    assert "no Delta table gold.events" in lake.fails("SELECT * FROM delta.gold.events")

    def datasets(*tables):
        return {
            d["name"]: d["source"]
            for d in yaml.safe_load(lake.run("model", "init", *tables).stdout)["datasets"]
        }

    assert datasets() == {
        "Native": "Tables/dbo/Native",
        **{f"{schema}_events": f"Tables/{schema}/events" for schema in ("bronze", "silver", "dbo")},
    }
    assert datasets("silver.events", "NATIVE") == {
        "events": "Tables/silver/events",
        "Native": "Tables/dbo/Native",
    }
    assert datasets("bronze") == {"events": "Tables/bronze/events"}
    lake.run("model", "init", "-o", "model.yaml")
    lake.run("report", "model.yaml", "-o", "page.html")

    assert lake.listing("shortcut", "create", "events", "--name", "gold.all")[0][1] == "Tables/gold/all"
    lake.run("shortcut", "drop", "events")
    assert lake.listing("shortcut", "list").column("name") == ["bronze.events", "gold.all", "silver.events"]
    assert "bronze.events or silver.events" in lake.fails("SELECT * FROM delta.events")
    assert "no Delta table dbo.events" in lake.fails("SELECT * FROM delta.dbo.events")


def test_without_schemas_the_second_table_of_a_name_gets_one(lake):
    lake.sql(*EVENTS)
    for layout, folders in [
        ("linked", ["Tables/events", "Tables/silver/events"]),
        ("in-place", [f"Files/iceberg/{space}/events" for space in ("bronze", "silver")]),
    ]:
        calls = [
            f"CALL system.create_shortcut('{s}.events', layout => '{layout}')" for s in ("bronze", "silver")
        ]
        assert [rows[0][1] for rows in lake.queries(calls * 2)] == folders * 2
        assert scalars(lake, "delta.bronze.events", "delta.silver.events") == ["bronze", "silver"]
        assert "no Delta table" in lake.fails("SELECT * FROM delta.dbo.events")
        lake.sql("CALL system.drop_shortcut('bronze.events')", "CALL system.drop_shortcut('silver.events')")
        assert lake.listing("shortcut", "list") == []
        shutil.rmtree(lake.path / "Tables/silver", ignore_errors=True)


def test_a_bare_name_never_turns_into_another_schemas_table(lake):
    (lake.path / "Tables/dbo").mkdir(parents=True)
    lake.sql(EVENTS[1], "CALL system.create_shortcut('silver.events')")
    # While the default namespace is unused, nothing else can be meant.
    assert "is taken for delta.silver.events" in lake.run("sql", "-e", "TABLE delta.`Tables/events`").stderr
    assert "name its schema too" in lake.fails("CALL system.drop_shortcut('events')")

    uses = ["TABLE delta.events", "TABLE delta.`Tables/events`", "CALL system.drop_shortcut('events')"]
    create = "CREATE TABLE events USING iceberg AS SELECT 'own' AS tier"
    for before in ([create], ["CALL system.create_shortcut('events')", "DROP TABLE events PURGE"]):
        lake.sql(*before)
        assert all("For silver.events, name its schema" in each.message for each in lake.attempt(uses))
    lake.sql(create, "CALL system.create_shortcut('events')", EVENTS[0])
    assert "For dbo.events" in lake.fails("USE bronze", uses[0])
    assert lake.sql("USE silver", uses[2]) == [("silver.events",)]


def test_a_namesake_leaves_a_lakehouse_without_schemas(lake):
    lake.sql(
        EVENTS[0], *(f"CREATE TABLE {name} USING iceberg AS SELECT 'own'" for name in ("events", "later"))
    )
    made = lake.queries([f"CALL system.create_shortcut('{n}')" for n in ("bronze.events", "events", "later")])
    assert [rows[0][1] for rows in made] == ["Tables/events", "Tables/dbo_events", "Tables/later"]
    assert scalars(lake, "delta.events", "delta.dbo.events", "delta.`Tables/events`") == [
        "own",
        "own",
        "bronze",
    ]
    assert "may stand for events or dbo_events" in lake.fails("CALL system.drop_shortcut('events')")
    assert lake.sql("CALL system.drop_shortcut('bronze.events')") == [("events",)]


def test_the_lakehouses_name_may_precede_a_schema(lake):
    *_, tables, _, current, rows, _, default = lake.queries(
        [
            "CREATE TABLE lake.bronze.nested USING iceberg AS SELECT 'nested' AS tier",
            *EVENTS,
            "CREATE OR REPLACE TABLE lake.silver.events USING iceberg AS SELECT 'new' AS tier",
            "CREATE TABLE LAKE.Silver.more (id int) USING iceberg",
            "CALL system.create_shortcut('lake.silver.events')",
            "SHOW TABLES IN lake.silver",
            "USE lake.silver",
            "SELECT current_database()",
            "TABLE delta.events",
            "USE lake.dbo",
            "SELECT current_database()",
        ]
    )
    assert tables.column("tableName") == ["events", "more"]
    assert (current, rows, default) == ([("silver",)], [("new",)], [("lake",)])
    assert scalars(lake, "silver.events", "lake.bronze.nested") == ["new", "nested"]
    assert "not found" in lake.fails("DROP TABLE lake.bronze.events")


def test_dbo_names_the_default_namespace(lake, spark):
    *_, tables, spaces, _, current, rows = lake.queries(
        [
            "SHOW TABLES IN dbo",
            "CREATE SCHEMA IF NOT EXISTS dbo",
            "CREATE TABLE dbo.t (id int) USING iceberg",
            "INSERT INTO lake.dbo.t VALUES (1)",
            "INSERT INTO spark_catalog.DBO.t VALUES (2)",
            "SHOW TABLES IN dbo",
            "SHOW NAMESPACES",
            "USE dbo",
            "SELECT current_database()",
            "SELECT count(*) FROM dbo.t.snapshots",
        ]
    )
    assert (tables, spaces, current, rows) == ([("lake", "t", False)], [("lake",)], [("lake",)], [(2,)])
    assert sorted(spark.sql("SELECT * FROM t")) == [(1,), (2,)]
    # To Spark's own catalog, dbo is a folder like any other.
    spark.sql("CREATE TABLE dbo.u USING iceberg AS SELECT 3 AS id")
    assert lake.sql("SELECT sum(id) FROM (TABLE dbo.u UNION ALL TABLE dbo.t)") == [(6,)]
    assert lake.sql("SHOW TABLES IN dbo").column("tableName") == ["t", "u"]


def test_names_match_in_any_case(lake):
    *_, tables, spaces, total = lake.queries(
        [
            "CREATE TABLE Sales.`Ärger` (id int) USING iceberg",
            "CREATE TABLE SALES.Orders USING iceberg AS SELECT 1 AS id",
            "CREATE TABLE IF NOT EXISTS sales.orders (other int) USING iceberg",
            "CREATE NAMESPACE IF NOT EXISTS sales",
            "INSERT INTO sales.`äRGER` VALUES (2)",
            "CALL system.create_shortcut('sales.ORDERS')",
            "CREATE OR REPLACE TABLE sales.orders USING iceberg AS SELECT 10 AS id",
            "USE sALES",
            "UPDATE orders SET id = id * 2",
            "CALL system.sync_shortcut('orders')",
            "SHOW TABLES",
            "SHOW NAMESPACES",
            "SELECT sum(id) FROM (TABLE delta.orders UNION ALL TABLE `ärger`)",
        ]
    )
    assert (tables.column("tableName"), spaces, total) == (["Orders", "Ärger"], [("Sales",)], [(22,)])
    again = lake.attempt(["CREATE TABLE sales.ORDERS (id int) USING iceberg", "CREATE NAMESPACE SALES"])
    assert all(isinstance(each, Failure) and "already exists" in each.message for each in again)
    lake.sql("DROP TABLE sales.ORDERS", "DROP TABLE sales.`ärger` PURGE", "DROP NAMESPACE SALES")
    assert lake.queries(["SHOW NAMESPACES"]) == [[]]


def test_tables_that_differ_only_in_case_stay_apart(lake, spark):
    spark.configure({"spark.sql.caseSensitive": "true"})
    spark.sql(*(f"CREATE TABLE {name} USING iceberg AS SELECT '{name}' AS v" for name in ("ab", "AB")))
    assert scalars(lake, "ab", "AB") == ["ab", "AB"]
    assert "may stand for AB or ab" in lake.fails("DROP TABLE Ab")
    assert lake.sql("DROP TABLE AB", "SELECT * FROM Ab") == [("ab",)]


def test_an_exact_name_is_not_looked_for(tmp_path):
    lake = StoredLake("s3", tmp_path)
    lake.sql("CREATE TABLE Orders USING iceberg AS SELECT 1 AS id")
    assert json.loads(lake.read("Files/_sandur.json")) == {"format_version": 1, "name": "lake"}
    listed = {}
    for name in ("Orders", "orders"):
        with lake.relayed() as relay:
            lake.sql(f"INSERT INTO {name} SELECT * FROM {name}")
        listed[name] = {
            request.query.get("prefix", "").removeprefix(lake.prefix) for request in relay.requests
        }
    assert {"/Files/iceberg/", "/Files/iceberg/lake/"} <= listed["orders"] - listed["Orders"]

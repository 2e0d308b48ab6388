"""Managed and external Delta tables: where they lie, what names mean, and what DROP leaves."""

import json
import re
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml
from deltalake import DeltaTable, write_deltalake

from judges.readers import deltalake_rows
from judges.rest import SCHEMA, call
from support import Failure, Lake, fingerprint
from support.connect import run_client, serve
from support.lake import DELTA
from support.stores import StoredLake


def make(name, value=1, clauses=""):
    return f"CREATE TABLE {name} {clauses} AS SELECT {value} AS id"


def foreign(folder, value):
    write_deltalake(folder, pa.table({"id": [value]}))


def values(lake, *names):
    return [rows.scalar() for rows in lake.queries([f"SELECT id FROM {name}" for name in names])]


def details(rows):
    return {name: value for name, value, _ in rows}


def assert_refused(lake, cases):
    """Each statement fails with that text, and none changes anything."""
    before = lake.fingerprint()
    for (statement, text), outcome in zip(cases.items(), lake.attempt(list(cases)), strict=True):
        assert isinstance(outcome, Failure), statement
        assert text in outcome.message, statement
    assert lake.fingerprint() == before


@pytest.mark.sanitized
def test_a_table_is_delta_and_lies_where_fabric_has_it(delta_lake):
    lake = delta_lake
    foreign(lake.path / "Tables/Theirs", 7)
    foreign(lake.path / "Tables/Bronze/raw", 8)
    *_, tables, in_schema, spaces = lake.queries(
        [
            make("Orders", 1),
            make("sales.orders", 2),
            make("ice", 3, "USING iceberg"),
            make("lake.gold.top", 4),
            make("lake.bronze.ice", 5, "USING iceberg"),
            "SHOW TABLES",
            "SHOW TABLES IN bronze",
            "SHOW NAMESPACES",
        ]
    )
    assert tables == [("lake", name, False) for name in ("Orders", "Theirs", "ice")]
    assert in_schema.column("tableName") == ["ice", "raw"]
    assert [name.lower() for (name,) in spaces] == ["bronze", "gold", "lake", "sales"]
    for folder, value in [("Orders", 1), ("sales/orders", 2), ("gold/top", 4)]:
        assert deltalake_rows(lake.path / "Tables" / folder) == [(value,)]
    own = ["orders", "dbo.ORDERS", "lake.dbo.orders", "spark_catalog.lake.orders", "delta.orders"]
    assert values(lake, *own, "delta.`Tables/dbo/orders`") == [1] * 6
    others = ["SALES.orders", "iceberg.ice", "gold.top", "bronze.ice", "theirs", "lake.bronze.RAW"]
    assert values(lake, *others) == [2, 3, 4, 5, 7, 8]
    assert lake.sql("USE sales", "INSERT INTO delta.orders VALUES (3)", "SELECT sum(id) FROM orders") == [
        (5,)
    ]
    assert "did you mean Theirs" in lake.fails("SELECT * FROM their")


def test_with_schemas_a_path_and_a_name_are_one_table(delta_lake):
    lake = delta_lake
    (lake.path / "Tables/dbo").mkdir(parents=True)
    lake.sql(
        "CREATE SCHEMA silver",
        make("a"),
        make("silver.b", 20),
        "USE silver",
        make("delta.`Tables/b`", 2),
        "INSERT OVERWRITE delta.`Tables/A` VALUES (10)",
        "ALTER TABLE delta.`Tables/b` ADD COLUMN note string",
    )
    assert sorted(path.name for path in (lake.path / "Tables").iterdir()) == ["dbo", "silver"]
    assert values(lake, "a", "delta.`Tables/a`", "b", "silver.b") == [10, 10, 2, 20]
    assert lake.sql("USE silver", "TABLE delta.`Tables/b`") == [(2, None)]


def test_a_default_namespace_keeps_its_tables_to_itself(delta_lake):
    for value, space in enumerate(["dev", "prod"]):
        conf = {"spark.sandur.defaultNamespace": space}
        assert delta_lake.sql(f"CREATE OR REPLACE TABLE t AS SELECT {value} AS id", "TABLE t", conf=conf)
    assert values(delta_lake, "dev.t", "prod.t") == [0, 1]


@pytest.mark.parametrize(
    ("conf", "clause", "provider"),
    [
        ({}, "", "delta"),
        ({"spark.sql.sources.default": "iceberg"}, "USING parquet", "iceberg"),
        ({"spark.sql.sources.default": "iceberg"}, "", "iceberg"),
        ({"spark.sql.sources.default": "iceberg"}, "USING DELTA", "delta"),
        ({"spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog"}, "", "delta"),
        ({"spark.sql.catalog.spark_catalog": "org.apache.iceberg.spark.SparkSessionCatalog"}, "", "iceberg"),
        ({"spark.sql.catalog.spark_catalog.type": "hadoop"}, "", "iceberg"),
        ({"spark.sql.catalog.c.warehouse": "Files/c", "spark.sql.defaultCatalog": "c"}, "", "iceberg"),
    ],
)
def test_the_format_of_a_new_table_stays_with_it(delta_lake, conf, clause, provider):
    *_, shown, rows = delta_lake.queries(
        [
            make("t", 1, clause),
            f"SET spark.sql.sources.default={'iceberg' if provider == 'delta' else 'delta'}",
            "CREATE OR REPLACE TABLE t AS SELECT 2 AS id",
            "DESCRIBE EXTENDED t",
            "TABLE t",
        ],
        conf=conf,
    )
    assert (details(shown)["Provider"], rows) == (provider, [(2,)])


def test_no_statement_makes_a_pair_or_takes_anothers_folder(delta_lake):
    lake = delta_lake
    lake.conf["spark.sql.catalog.c.warehouse"] = "Files/c"
    (lake.path / "Tables/plain").mkdir(parents=True)
    pq.write_table(pa.table({"id": [1]}), lake.path / "Tables/plain/mine.parquet")
    lake.sql(
        make("d"),
        make("i", 2, "USING iceberg"),
        make("shown", 3, "USING iceberg"),
        "CALL system.create_shortcut('shown')",
        "CALL system.create_shortcut('shown', 'alias')",
        make("e", 4, "LOCATION 'Files/e'"),
    )
    assert_refused(
        lake,
        {
            make("D", 0, "USING iceberg"): "already exists",
            make("E", 0, "USING iceberg"): "already exists",
            make("I"): "already exists",
            make("delta.i"): "already exists",
            make("delta.`Tables/i`"): "another table has that name",
            make("delta.`Tables/e`"): "another table has that name",
            "CREATE OR REPLACE TABLE d (a int) USING iceberg": "is USING delta",
            "CREATE OR REPLACE TABLE i (a int) USING delta": "is USING iceberg",
            "REPLACE TABLE missing (a int)": "not found",
            make("d.inner"): "lies in the table",
            make("delta.`Tables/d/id=1`"): "lies in the table",
            make("x", 0, "LOCATION 'Files/iceberg/lake/i'"): "USING iceberg",
            make("x", 0, "LOCATION 'Files'"): "for many tables",
            make("x", 0, "LOCATION 'Files/e'"): "holds a Delta table already",
            make("plain"): "CONVERT TO DELTA",
            "CREATE TABLE x USING delta LOCATION 'Files/none'": "no Delta table at",
            "CREATE OR REPLACE TABLE e (a int) LOCATION 'Files/other'": "lies at",
            "CREATE TABLE x (at date) PARTITIONED BY (days(at))": "USING iceberg",
            "CREATE TABLE x (a int) TBLPROPERTIES ('format-version' = '3')": "USING iceberg",
            make("a.b.x"): "USING iceberg",
            make("`.x`"): "cannot name a table",
            make("c.db.x", 0, "USING delta"): "spark_catalog",
            make("x", 0, "USING orc"): "not supported",
            "INSERT INTO delta.i VALUES (1)": "not found",
            "DROP TABLE delta.i": "not found",
            "INSERT INTO delta.shown VALUES (1)": "Write to its source, the Iceberg table spark_catalog.lake.shown",
            "DELETE FROM alias": "Write to its source",
            "ALTER TABLE delta.`Tables/shown` ADD COLUMN b int": "Write to its source",
            "CREATE OR REPLACE TABLE alias AS SELECT 1 AS id": "Write to its source",
            "CREATE OR REPLACE TABLE x LOCATION 'Tables/shown' AS SELECT 1 AS id": "Write to its source",
            "ALTER TABLE d RENAME TO i": "already exists",
        },
    )
    assert lake.sql("SHOW TABLES").column("tableName") == ["alias", "d", "e", "i", "shown"]
    with serve(lake, "--no-watch") as server:
        assert (
            call(server.rest, "POST", "namespaces/lake/tables", {"name": "D", "schema": SCHEMA}).status == 409
        )
        assert call(server.rest, "DELETE", "namespaces/lake/tables/d").status == 404
    assert values(lake, "d", "alias") == [1, 3]


def test_two_tables_of_one_name_keep_their_meaning(delta_lake):
    lake = delta_lake
    lake.sql(make("t", 1, "USING iceberg"))
    foreign(lake.path / "Tables/t", 2)
    lake.sql("UPDATE delta.t SET id = 20", "CREATE OR REPLACE TABLE t AS SELECT 10 AS id")
    assert values(lake, "t", "delta.t") == [10, 20]
    assert lake.sql("SHOW TABLES").column("tableName") == ["t"]
    lake.sql("ALTER TABLE delta.t RENAME TO u")
    assert values(lake, "t", "u") == [10, 20]


@pytest.mark.sanitized
def test_an_external_table_moves_with_its_lakehouse_and_outlives_its_name(delta_lake, tmp_path):
    lake = delta_lake
    write_deltalake(tmp_path / "far", pa.table({"id": [1], "p": ["a"]}), partition_by=["p"])
    far = f"USING delta LOCATION '{tmp_path}/far'"
    assert_refused(
        lake,
        {
            f"CREATE TABLE far (id int, p string) {far} PARTITIONED BY (p)": "has the columns",
            f"CREATE TABLE far (id bigint, p string) {far}": "has the partitioning (p)",
            f"CREATE TABLE far {far} TBLPROPERTIES ('a' = 'b')": "property a",
        },
    )
    lake.sql(
        f"CREATE TABLE Far {far}",
        f"CREATE TABLE sales.same (p string, id bigint) {far} PARTITIONED BY (p)",
        make("near", 2, "LOCATION 'Files/near'"),
        "ALTER TABLE near RENAME TO sales.moved",
    )
    assert DeltaTable(tmp_path / "far").version() == 0
    assert json.loads((lake.path / "Files/_tables/sales/moved.json").read_text()) == {
        "format_version": 1,
        "schema": "sales",
        "name": "moved",
        "location": "Files/near",
    }
    lake = Lake(shutil.move(lake.path, tmp_path / "renamed"), conf=DELTA)
    assert values(lake, "FAR", "delta.far", "sales.same", "sales.moved") == [1, 1, 1, 2]
    assert details(lake.sql("DESCRIBE EXTENDED far"))["Type"] == "EXTERNAL"
    sources = [dataset["source"] for dataset in yaml.safe_load(lake.run("model", "init").stdout)["datasets"]]
    assert sources == [str(tmp_path / "far"), "Files/near"]

    record = lake.path / "Files/_tables/dbo/far.json"
    record.write_text('{"format_version": 4}')
    assert_refused(lake, dict.fromkeys(["TABLE far", "DROP TABLE far"], "Use a newer Sandur"))
    record.write_text("{")
    assert str(record) in lake.fails("TABLE far")
    assert lake.sql("DROP TABLE far PURGE", "DROP SCHEMA sales CASCADE", "SHOW TABLES") == []
    assert deltalake_rows(lake.path / "Files/near") == [(2,)]
    assert deltalake_rows(tmp_path / "far") == [(1, "a")]


def test_a_table_and_its_reverse_shortcut_are_one(delta_lake):
    lake = delta_lake
    lake.sql(make("t"), make("s.e", 2, "LOCATION 'Files/e'"))
    lake.sql("CALL system.create_shortcut('t')", "CALL system.create_shortcut('s.e')", "UPDATE t SET id = 5")
    assert values(lake, "t", "iceberg.t", "s.e", "iceberg.s.e") == [5, 5, 2, 2]
    assert lake.sql("SHOW TABLES") == [("lake", "t", False)]
    assert details(lake.sql("DESCRIBE EXTENDED t"))["Provider"] == "delta"
    assert_refused(
        lake,
        {
            "INSERT INTO iceberg.t VALUES (1)": "can only be read",
            "CREATE OR REPLACE TABLE t (a int) USING iceberg": "is USING delta",
        },
    )
    assert lake.queries(["DROP TABLE t", "DROP TABLE s.e", "SHOW TABLES", "SHOW TABLES IN s"]) == [[]] * 4
    assert lake.listing("shortcut", "list") == []


def test_a_table_saved_to_tables_can_be_given_its_own_name(delta_lake):
    foreign(delta_lake.path / "Tables/t", 1)
    delta_lake.sql("CREATE TABLE t USING delta LOCATION 'Tables/t'", "DROP TABLE t PURGE")
    assert deltalake_rows(delta_lake.path / "Tables/t") == [(1,)]


def test_a_drop_keeps_the_files_and_follows_no_link(delta_lake, tmp_path):
    lake = delta_lake
    told = lake.run("sql", "-e", f"{make('s.t')}; DROP TABLE s.t").stderr
    kept, home = re.search(r"kept in (\S+)\. .* move that folder to (\S+);", told).groups()
    assert lake.sql("SHOW TABLES IN s") == []
    shutil.move(kept, home)
    assert values(lake, "s.t") == [1]
    assert "not empty" in lake.fails("DROP SCHEMA s")
    lake.sql(make("s.i", 2, "USING iceberg"), "DROP SCHEMA s CASCADE")
    assert lake.sql("SHOW NAMESPACES") == []
    assert len(list(lake.path.rglob("*.parquet"))) == 2
    lake.sql("CALL system.maintain(older_than => current_timestamp())")
    assert not list(lake.path.rglob("*.parquet"))

    foreign(tmp_path / "other/t", 3)
    (lake.path / "Tables/linked").symlink_to(tmp_path / "other/t")
    (lake.path / "Tables/schema").symlink_to(tmp_path / "other")
    assert values(lake, "linked", "schema.t") == [3, 3]
    assert "is a link" in lake.fails("DROP TABLE linked PURGE", "DROP TABLE schema.t PURGE")
    assert deltalake_rows(tmp_path / "other/t") == [(3,)]


def test_a_schemas_location_is_its_folder(delta_lake):
    create = f"CREATE SCHEMA IF NOT EXISTS s LOCATION 'file://{delta_lake.path}/Tables/s'"
    run = ["DROP SCHEMA IF EXISTS s CASCADE", create, "USE s", make("t"), "TABLE s.t"]
    assert delta_lake.sql(*run, *run) == [(1,)]
    assert "Tables/other" in delta_lake.fails("CREATE SCHEMA other LOCATION 'Files/other'")


def test_what_a_killed_create_left_is_no_obstacle(delta_lake):
    delta_lake.sql(make("t"))
    for file in (delta_lake.path / "Tables/t/_delta_log").iterdir():
        file.unlink()
    assert delta_lake.sql("SHOW TABLES") == []
    assert delta_lake.sql(make("t", 2), "TABLE t") == [(2,)]


@pytest.mark.parametrize(("store", "folder"), [("s3", "Tables/T"), ("onelake", "Tables/dbo/T")])
def test_on_an_object_store(store, folder, tmp_path):
    lake = StoredLake(store, tmp_path)
    lake.conf.update(DELTA)
    with lake.relayed():
        *_, tables, total = lake.queries(
            [
                make("T", 1),
                make("s.u", 2),
                make("e", 4, "LOCATION 'Files/e'"),
                "INSERT INTO delta.`Tables/t` VALUES (8)",
                "SHOW TABLES",
                "SELECT sum(id) FROM (TABLE t UNION ALL TABLE S.U UNION ALL TABLE E)",
            ]
        )
        assert (tables.column("tableName"), total) == (["T", "e"], [(15,)])
        assert lake.read(f"{folder}/_delta_log/{1:020}.json")
        (renamed,) = lake.attempt(["ALTER TABLE s.u RENAME TO v"])
        assert isinstance(renamed, Failure) == (store == "s3")
        lake.sql("DROP TABLE t PURGE", "DROP TABLE e PURGE", "DROP SCHEMA s CASCADE")
    kept = [file for file in lake.fingerprint() if file.endswith(".parquet")]
    assert sorted(file.split("/")[1] for file in kept) == ["e", "iceberg"]


def test_a_delta_table_on_onelake_leaves_an_iceberg_tables_home_alone(tmp_path):
    lake = StoredLake("onelake", tmp_path)
    with lake.relayed():
        lake.write("Tables/old/_delta_log/_last_checkpoint", b"{}")  # so it has no schemas
        lake.sql("CREATE TABLE bronze.t (id int) USING iceberg")
        assert "data of table bronze.t" in lake.fails(make("t", 1, "USING delta"))
        assert "Fabric takes no" in lake.fails(make("`a+b`", 1, "USING delta"))


def test_an_iceberg_table_is_found_without_a_look_at_delta_tables(tmp_path):
    lake = StoredLake("s3", tmp_path)
    lake.sql(make("t", 1, "USING iceberg"))
    with lake.relayed() as relay:
        lake.sql("INSERT INTO t SELECT * FROM t")
    assert relay.requests
    assert not [each for each in relay.requests if re.search("/Tables|/_tables", f"{each.path} {each.query}")]


def test_spark_catalog_sees_both_formats(delta_lake):
    foreign(delta_lake.path / "Files/theirs", 3)
    delta_lake.sql(make("d", 1, "COMMENT 'mine'"), make("i", 2, "USING iceberg"), make("s.t"))
    code = """
        spark.catalog.createTable("e", path="Files/theirs", source="delta")
        spark.catalog.createTable("m", schema=spark.range(1).schema, description="new")
        print([(t.name, t.tableType, t.description) for t in spark.catalog.listTables()])
        print([d.name for d in spark.catalog.listDatabases()], [c.name for c in spark.catalog.listColumns("E")])
        print([bool(spark.catalog.tableExists(name)) for name in ("D", "delta.`Files/theirs`", "delta.i", "t")])
    """
    with serve(delta_lake, "--no-watch") as server:
        assert run_client(code, server.url).splitlines() == [
            "[('d', 'MANAGED', 'mine'), ('e', 'EXTERNAL', None), ('i', 'MANAGED', None), ('m', 'MANAGED', 'new')]",
            "['lake', 's'] ['id']",
            "[True, True, False, False]",
        ]


def test_import_follows_the_default_and_a_model_needs_no_shortcut(delta_lake):
    lake = delta_lake
    (lake.path / "rows.csv").write_text("id,net amount\n1,20\n2,22\n")
    lake.run("import", "rows.csv", "--table", "d")
    lake.run("import", "rows.csv", "--table", "d", "--mode", "overwrite")
    lake.run("import", "rows.csv", "--table", "i", "--table-format", "iceberg")
    assert (lake.table_path("i") / "metadata").is_dir()
    again = ["import", "rows.csv", "--table", "i", "--mode", "append", "--table-format", "delta"]
    assert "keeps its format" in lake.run(*again, status=1).stderr
    assert lake.sql("SELECT sum(`net amount`) FROM delta.`Tables/d`") == [(42,)]
    lake.run("model", "init", "-o", "model.yaml")
    lake.run("report", "model.yaml", "-o", "page.html")
    lake.run("powerbi", "model.yaml", "-o", "project")
    assert any("Tables/d" in file.read_text() for file in (lake.path / "project").rglob("*.tmdl"))


def test_no_table_lies_among_the_lakehouses_records_or_is_named_as_a_log(delta_lake):
    delta_lake.sql(make("s.t"))
    cases = {
        make("t", 1, f"LOCATION 'Files/{folder}'"): "own records"
        for folder in ("_shortcuts", "_clones", "_tables/dbo")
    }
    assert_refused(delta_lake, cases | {make("s._delta_log"): "taken for a table's log"})


def test_a_server_reaches_no_delta_table_outside_its_lakehouse(delta_lake, tmp_path):
    far = tmp_path / "far"
    lake = delta_lake
    lake.sql(make("t"), make("e", 2, f"LOCATION '{far}'"), "CALL system.create_shortcut('e')")
    (lake.path / "Tables/link").symlink_to(far)
    statements = [
        *(f"SELECT * FROM {name}" for name in ("e", "iceberg.e", "link", "delta.`../far`")),
        *(f"DELETE FROM {name}" for name in ("e", "link", f"delta.`{far}`")),
        "SELECT * FROM table_changes_by_path('../far', 0)",
        "VACUUM e",
        "CREATE TABLE x USING delta LOCATION '../far'",
        "CREATE TABLE x LOCATION '../far/new' AS SELECT 1",
        "CREATE TABLE x SHALLOW CLONE e",
        "CREATE TABLE x SHALLOW CLONE t LOCATION '../far/new'",
        "CALL system.create_shortcut('../far', name => 'x')",
    ]
    code = f"""
        for statement in {statements!r}:
            try:
                print(statement, spark.sql(statement).collect())
            except Exception as error:
                if "outside the lakehouse" not in str(error) and "not found" not in str(error):
                    print(statement, error)
        print(spark.table("t").count())
    """
    before = fingerprint(far)
    with serve(lake, "--no-watch") as server:
        assert run_client(code, server.url).splitlines() == ["1"]
    assert fingerprint(far) == before

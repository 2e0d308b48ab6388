"""The same scripts and notebooks on real Spark, judged by the embedded engine and by readers of the files."""

import re
import sys
from contextlib import nullcontext

import pexpect
import pytest
from deltalake import DeltaTable

from judges.cluster import DRIVER, ENVIRONMENT, finished_tasks, standalone
from judges.readers import deltalake_rows, pyiceberg_rows, pyiceberg_table
from judges.servers import minio
from support import ROOT, Lake, assert_same_rows
from support.cells import write_notebook
from support.connect import run_client
from support.lake import DELTA
from support.stores import StoredLake

SCRIPT = """
-- A load; the semicolon in this comment ends nothing, and nor does ${this}.
CREATE TEMPORARY VIEW incoming USING csv OPTIONS (path 'Files/orders', header true);
CREATE TABLE orders USING iceberg PARTITIONED BY (city) AS
SELECT CAST(id AS bigint) AS id, city, CAST(price AS decimal(9,2)) AS price, CAST(sold AS timestamp) AS sold
FROM incoming;
CALL system.create_shortcut('orders');

MERGE INTO spark_catalog.sales.orders o USING json.`Files/${changes}.json` delta ON o.id = delta.id
WHEN MATCHED AND delta.price IS NULL THEN DELETE
WHEN MATCHED THEN UPDATE SET price = delta.price
WHEN NOT MATCHED THEN INSERT (id, city, price, sold) VALUES (delta.id, 'Vík', delta.price, TIMESTAMP'2025-01-01');

CREATE TABLE scratch.copy USING iceberg AS SELECT max(id) AS spark_catalog FROM orders;
SELECT * FROM scratch.copy;
DROP TABLE scratch.copy PURGE;

CREATE NAMESPACE archive.marts;
USE archive.marts;
CREATE TABLE daily USING iceberg AS
SELECT city, to_date(sold) AS day, count(*) AS orders, sum(price) AS total FROM spark_catalog.sales.orders GROUP BY 1, 2;
CALL system.create_shortcut(table => 'daily', name => 'by_day');

SELECT 'delta.`Tables/orders`' AS source, count(*), sum(price) FROM delta.`Tables/orders` VERSION AS OF 0;
SELECT * FROM iceberg.`Files/iceberg/sales/orders` ORDER BY id;
SELECT array(1, NULL) AS a, named_struct('x', 1.5D, 'y', NULL) AS a, x'00ff' AS b, NULL AS n, 9007199254740993 AS big;
"""


def sales(folder):
    conf = {
        "spark.sql.session.timeZone": "Asia/Tokyo",
        "spark.sql.catalog.archive.warehouse": "Files/archive",
        "changes": "changes",
    }
    lake = Lake(folder / "sales", conf=conf)
    lake.env.update(ENVIRONMENT)
    (lake.path / "Files/orders").mkdir(parents=True)
    for part in range(4):
        rows = (
            f"{n},{['Oslo', '東京', 'a b'][n % 3]},{n % 97}.25,2024-03-0{n % 4 + 1} {n % 24:02}:30:00\n"
            for n in range(part, 5000, 4)
        )
        (lake.path / f"Files/orders/{part}.csv").write_text("id,city,price,sold\n" + "".join(rows))
    changes = '{"id": 1}\n{"id": 2, "price": 0.5}\n{"id": 3}\n{"id": 9000, "price": 7.75}\n'
    (lake.path / "Files/changes.json").write_text(changes)
    return lake


def lines(output):
    """Without what is random."""
    return re.sub(r'"snapshot_id":\d+(,"committed_at":"[^"]+")?', "", output).splitlines()


def test_one_script_embedded_and_on_a_cluster(tmp_path, long):
    workers = 2 if long else 0
    embedded, clustered = sales(tmp_path / "embedded"), sales(tmp_path / "clustered")
    expected = embedded.run("sql", "--format=jsonl", stdin=SCRIPT).stdout

    events = tmp_path / "events"
    events.mkdir()
    conf = {
        **DRIVER,
        "spark.sql.ansi.enabled": "true",
        "spark.eventLog.enabled": "true",
        "spark.eventLog.dir": str(events),
        "spark.cores.max": "2",
        "spark.scheduler.minRegisteredResourcesRatio": "1",
        "spark.scheduler.maxRegisteredResourcesWaitingTime": "300s",
    }
    failing = "  SELECT raise_error('out of ' || city) FROM daily; DROP TABLE daily"
    with standalone(tmp_path / "cluster", workers) if workers else nullcontext("local[1]") as master:
        done = clustered.run(
            "sql", "--format=jsonl", f"--master={master}", stdin=SCRIPT + failing, conf=conf, status=1
        )
    line = SCRIPT.count("\n") + 1
    assert re.search(rf"\nError: .*out of .* \(line {line}, column 3\)\n", "\n" + done.stderr), done.stderr
    assert lines(done.stdout) == lines(expected)

    assert list(clustered.warehouse.glob(".dropped/**/*.parquet")) == []

    # A worker has a folder for each of its executors.
    for worker in (f"worker{number}" for number in range(workers)):
        tasks = finished_tasks(events)
        assert sum(tasks[executor.name] for executor in (tmp_path / "cluster" / worker).glob("app-*/*")) > 0

    for table, shortcut, count in [
        ("iceberg/sales/orders", "orders", 4999),
        ("archive/marts/daily", "by_day", 13),
    ]:
        ours, theirs = (lake.path / "Files" / table for lake in (embedded, clustered))
        rows = pyiceberg_rows(ours)
        assert len(rows) == count
        assert "spark.app.id" in pyiceberg_table(theirs).current_snapshot().summary.additional_properties
        assert pyiceberg_table(theirs).schema() == pyiceberg_table(ours).schema()
        assert_same_rows(pyiceberg_rows(theirs), rows)
        assert_same_rows(deltalake_rows(embedded.shortcut_path(shortcut)), rows)
        assert_same_rows(deltalake_rows(clustered.shortcut_path(shortcut)), rows)


def test_the_demo_on_spark_and_an_object_store(lake, tmp_path):
    stored = StoredLake("s3", tmp_path / "stored")
    stored.env.update(ENVIRONMENT)
    stored.conf.update({f"spark.hadoop.{key}": value for key, value in minio().hadoop_settings().items()})
    connector = ":".join(map(str, (ROOT / ".deps/jars").glob("*aws*.jar")))
    for each in (stored, lake):
        each.conf.update(DELTA)
        each.env["TMPDIR"] = str(tmp_path)
    conf = {**DRIVER, "spark.driver.extraClassPath": connector}
    done = stored.run("demo", "--lakehouse", stored.env["SANDUR_LAKEHOUSE"], "--master=local[1]", conf=conf)
    embedded = lake.run("demo", "--lakehouse", lake.path)
    named = r"\| +\d+ \| [A-Z][a-z]+ .*"
    assert re.findall(named, done.stdout) == re.findall(named, embedded.stdout)
    assert done.stdout.count("Tana") == 2
    for table in ("survey.glaciers", "survey.rivers", "iceberg.survey.rivers"):
        assert_same_rows(stored.sql(f"SELECT * FROM {table}"), lake.sql(f"SELECT * FROM {table}"))
    assert "Apache-Spark" in stored.sql("DESCRIBE HISTORY survey.rivers").column("engineInfo")[0]


FABRIC_CELL = """
from IPython.utils.capture import capture_output
from pyspark import SparkContext

assert SparkContext.getOrCreate() is sc and spark.conf.get("trident.lakehouse.name") == "lake.v2"
assert open("/lakehouse/default/Files/ice.csv").read() == notebookutils.fs.head("Files/ice.csv")
with capture_output() as output:
    ice.display()
    assert notebookutils.notebook.run("Count") == "3"
assert ["Baltoro" in page.data["text/html"] for page in output.outputs] == [True, True]
"""


def test_a_notebook_on_spark(tmp_path):
    lake = Lake(tmp_path / "lake.v2")
    write_notebook(
        tmp_path / "Count.ipynb",
        "%%sql\nSELECT * FROM ice",
        "mssparkutils.notebook.exit(spark.table('ice').count())",
    )
    (lake.path / "Files").mkdir()
    (lake.path / "Files/ice.csv").write_text("id,name\n1,Aletsch\n2,Baltoro\n")
    code = f"""
        import pathlib, pytest, sandur
        from pyspark.sql import SparkSession, functions as F

        lake, conf = {str(lake.path)!r}, {DRIVER!r}
        with pytest.raises(sandur.Error, match="no Iceberg runtime.*spark.jars.packages=org.apache.iceberg:"):
            sandur.spark(lake, {{**conf, "spark.sandur.jars": ""}}, master="local[1]")

        spark = sandur.spark(lake, conf, master="local[1]")
        assert SparkSession.builder.getOrCreate() is spark
        ice = spark.read.csv("Files/ice.csv", header=True, inferSchema=True)
        ice.withColumn("name", F.upper("name")).write.format("iceberg").saveAsTable("ice")
        print(spark.sql("CALL system.create_shortcut(:t)", {{"t": "ice"}}).first()[0])
        ice.where("id = 2").writeTo("ice").append()
        print(spark.newSession().sql("SELECT count(*) FROM iceberg.`Files/iceberg/lake.v2/ice`.snapshots").first()[0])

        good = spark.sql("SELECT snapshot_id FROM `lake.v2`.ice.refs").first()[0]
        spark.range(1).write.format("iceberg").mode("overwrite").saveAsTable("ice")
        spark.sql(f"RESTORE TABLE ice TO VERSION AS OF {{good}}")
        assert spark.sql("CALL system.maintain('ice', current_timestamp())").first().expired_snapshots_count > 0

        # Fabric's names are there too.
        from IPython.core.interactiveshell import InteractiveShell
        shell = InteractiveShell.instance(user_ns={{"spark": spark, "ice": ice}}, ipython_dir={str(tmp_path / "ipython")!r})
        shell.run_line_magic("load_ext", "sandur")
        shell.run_cell({FABRIC_CELL!r}).raise_error()

        ice.createTempView("ice")
        spark.sql("DROP TABLE ice PURGE")  # only the view

        for wrong, message in [
            ("SELECT * FROM csv.`Files/ice.csv`", "USING csv"),
            ("DELETE FROM ice WHERE name LIKE '${{prefix}}%'", "prefix}} is not set"),
            ("CALL system.sync_shortcut('none')", "none"),
        ]:
            with pytest.raises(sandur.Error, match=message):
                spark.sql(wrong)
        with pytest.raises(sandur.Error, match="only one"):
            sandur.spark(lake, conf, master="local[1]")

        jvm = spark.sparkContext._gateway.proc
        token = spark.conf.get("spark.sql.catalog.sandur_catalog.token")
        assert token not in pathlib.Path(f"/proc/{{jvm.pid}}/cmdline").read_text()
        spark.stop()
        assert jvm.returncode is not None
    """
    environment = {**ENVIRONMENT, "PATH": lake.env["PATH"], "SANDUR_WORKSPACE": str(tmp_path)}
    assert run_client(code, env=environment).split() == ["ice", "2"]
    rows = [(1, "ALETSCH"), (2, "BALTORO"), (2, "Baltoro")]
    assert_same_rows(pyiceberg_rows(lake.warehouse / "lake.v2/ice"), rows)
    assert_same_rows(deltalake_rows(lake.shortcut_path("ice")), rows)
    assert sorted(path.name for path in lake.path.iterdir()) == ["Files", "Tables"]


# Each line is SQL or Python, and what it gives or raises is printed.
DELTA_STEPS = """
CREATE TABLE orders (id int, city string) PARTITIONED BY (city)
CREATE TABLE ice USING iceberg AS SELECT 2 AS id UNION ALL SELECT 3
INSERT INTO Orders VALUES (1, 'Oslo'), (2, 'Vik')
CALL system.create_shortcut('orders')
UPDATE orders SET id = orders.id * 10 WHERE city = 'Oslo'
CREATE TABLE staff.outside LOCATION 'Files/outside' AS SELECT ice.id FROM ice, orders WHERE ice.id = orders.id
WITH orders AS (SELECT id + 1 AS id FROM orders) SELECT * FROM orders, staff.outside ORDER BY 1
SELECT * FROM iceberg.orders ORDER BY id
SHOW TABLES
DROP TABLE staff.outside
SHOW TABLES IN staff
MERGE INTO ice USING delta.orders o ON ice.id = o.id WHEN MATCHED THEN DELETE
spark.sql("DESCRIBE HISTORY ice").selectExpr("size(operationMetrics) > 0", "timestamp IS NULL").collect()
given("1").write.saveAsTable("t")
CALL system.create_shortcut('t')
given("2, 3").write.mode("overwrite").saveAsTable("t")
given("4").write.mode("append").save("Tables/t")
OPTIMIZE t
merge(DeltaTable.forName(spark, "t"), given("4, 5")).whenMatchedDelete().whenNotMatchedInsertAll().execute() and None
DeltaTable.forName(spark, "t").update("t.id = 2", {"id": F.lit(20)})
DeltaTable.forPath(spark, "Tables/t").history().select("operation").collect()
DeltaTable.create().tableName("u").addColumn("id", "int").addColumn("n", "long", True, IdentityGenerator(7)).execute() and None
given("8").writeTo("u").append()
spark.table("u").writeTo("v").create()
spark.read.load("Tables/v").collect()
DROP TABLE v
CREATE OR REPLACE TABLE v AS SELECT 'again' AS word
spark.table("v").collect(), [column.name for column in spark.catalog.listColumns("v")]
bool(spark.catalog.tableExists("u")), sorted(table.name for table in spark.catalog.listTables())
CREATE TABLE v (id int)
CREATE TABLE ice USING delta AS SELECT 1
SET spark.sql.sources.default=iceberg
CREATE TABLE w AS SELECT 1 AS id
"""
STEPPING = """
    from delta.tables import DeltaTable, IdentityGenerator
    from pyspark.sql import functions as F

    def given(ids): return spark.sql(f"SELECT explode(array({ids})) AS id")
    def merge(table, source): return table.merge(source, table.toDF().id == source.id)
    for step in steps:
        try:
            if not step.split()[0].isupper():
                print(eval(step))
            else:
                rows = spark.sql(step).collect()
                print(rows if step.split()[0] in ("SELECT", "WITH", "SHOW") else None)
        except Exception as error:
            print("exists" if "exists" in str(error) else repr(f"failed: {step}: {error}"[:600]))
    spark.stop()
"""


def test_delta_tables_have_the_same_names_and_places_on_spark(tmp_path, long):
    outputs = []
    for master in (None, "local[1]") if long else (None,):
        lake = Lake(tmp_path / ("spark" if master else "embedded") / "lake", conf=DELTA)
        start = f"""
    import sandur
    spark = sandur.spark({str(lake.path)!r}, {DRIVER if master else {}!r}, master={master!r})
    steps = {DELTA_STEPS.strip().splitlines()!r}"""
        outputs.append(run_client(start + STEPPING, env={**ENVIRONMENT, "PATH": lake.env["PATH"]}))
        assert "failed" not in outputs[-1], outputs[-1]
        assert outputs[-1].splitlines() == outputs[0].splitlines()
        assert "[Row(id=8, n=7)]" in outputs[-1]
        for name, rows in [("orders", [(10, "Oslo"), (2, "Vik")]), ("t", [(3,), (5,), (20,)])]:
            assert_same_rows(deltalake_rows(lake.path / "Tables" / name), rows)
            assert_same_rows(pyiceberg_rows(lake.table_path(name)), rows)
            writers = {commit["engineInfo"] for commit in DeltaTable(lake.path / "Tables" / name).history()}
            assert {"Apache-Spark" in writer for writer in writers} == {bool(master)}
        assert deltalake_rows(lake.path / "Files/outside") == [(2,)]
        assert pyiceberg_rows(lake.table_path("w")) == [(1,)]


def test_the_shell_on_spark_outlives_errors_and_ctrl_c(lake):
    query = "SELECT 1.50 AS n, '氷' AS s, x'00ff' AS b, array(1, NULL) AS a, NULL AS z, TIMESTAMP'2024-01-02' AS t;"
    table = lake.run("sql", "-e", query).stdout
    program, *arguments = lake.command("sql", "--master=local[1]", conf=DRIVER)
    environment = {**lake.env, **ENVIRONMENT, "HOME": str(lake.path)}
    with pexpect.spawn(program, arguments, env=environment, encoding="utf-8", timeout=300) as shell:
        shell.expect("sandur> ")
        shell.sendline("SELECT * FROM nowhere;")
        shell.expect("Error: .TABLE_OR_VIEW_NOT_FOUND.*sandur> ")
        shell.sendline("SELECT 6 * 7 AS begun; SELECT max(hash(id)) FROM range(100000000000000);")
        shell.expect(r" 42 (?s:.*)\+\r\n")
        shell.sendintr()
        shell.expect("(?s)Error: .*[Cc]ancelled.*sandur> ")
        shell.sendline(query)
        shell.expect_exact(table.replace("\n", "\r\n"))
        shell.expect("sandur> ")
        shell.sendeof()
        shell.expect(pexpect.EOF)
    assert shell.exitstatus == 0


@pytest.mark.parametrize(
    ("environment", "conf", "message"),
    [
        ({"PYSPARK_DRIVER_PYTHON": "/nonexistent"}, {}, "needs Python with PySpark"),
        ({"PYSPARK_DRIVER_PYTHON": "./bare-python"}, {}, "pip install 'pyspark==3.5.*'"),
        ({"JAVA_HOME": "/nonexistent"}, {}, "Install Java 17"),
        ({}, {"spark.sandur.jars": "."}, "must hold one iceberg-spark-runtime-3.5_2.12-1.*.jar"),
    ],
)
def test_says_what_to_install(lake, environment, conf, message):
    bare = lake.path / "bare-python"
    bare.write_text(f'#!/bin/sh\nexec "{sys.executable}" -S "$@"\n')
    bare.chmod(0o755)
    lake.env.update({**ENVIRONMENT, **environment})
    done = lake.run("sql", "--master=local[1]", "-e", "SELECT 1", conf={**DRIVER, **conf}, status=1)
    assert message in done.stderr
    assert "Traceback" not in done.stderr

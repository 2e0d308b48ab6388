"""`sandur spark-conf`, read by Spark's own reader of spark-defaults.conf."""

from judges.readers import deltalake_rows
from support import assert_same_rows
from support.connect import serve


def load(spark, text, folder):
    """Sets in the session those properties that can be set so late, and returns them all."""
    (folder / "spark-defaults.conf").write_text(text)
    code = """
        read = jvm.org.apache.spark.util.Utils.getPropertiesFromFile(file)
        result = dict(jvm.scala.collection.JavaConverters.mapAsJavaMap(read))
    """
    properties = spark.python(code, file=str(folder / "spark-defaults.conf"))
    spark.configure({key: value for key, value in properties.items() if key != "spark.sql.extensions"})
    return properties


def test_spark_finds_the_same_tables_in_the_folders(lake, spark, tmp_path):
    lake.conf.update(
        {
            "spark.sql.session.timeZone": "Asia/Tokyo",
            "spark.sql.catalog.prod.warehouse": "Files/氷 prod",
            "spark.sql.catalog.spark_catalog.table-default.odd key": "=C:\\new\nline",
            "spark.sql.catalog.legacy.type": "hive",
            "fs.s3a.path.style.access": "true",
        }
    )
    lake.sql(
        "CREATE TABLE t USING iceberg AS SELECT TIMESTAMP'2024-01-01 03:00:00' AS at",
        "CREATE TABLE prod.lake.u USING iceberg AS SELECT 7 AS n",
    )
    done = lake.run("spark-conf")
    assert "--rest-url" in done.stderr
    properties = load(spark, done.stdout, tmp_path)
    assert properties == dict(lake.listing("spark-conf"))
    assert properties["spark.sql.catalog.sandur_catalog.table-default.odd key"] == "=C:\\new\nline"
    assert properties["spark.sql.catalog.legacy.type"] == "hive"
    assert properties["spark.hadoop.fs.s3a.path.style.access"] == "true"
    assert spark.sql("SELECT hour(at), n FROM t, prod.lake.u") == [(3, 7)]


def test_spark_commits_through_a_server(lake, spark, tmp_path):
    lake.sql("CREATE TABLE t USING iceberg AS SELECT 1 AS n", "CALL system.create_shortcut('t')")
    lake.env["SANDUR_TOKEN"] = "made-for-this-test"
    with serve(lake, "--no-watch") as server:
        load(spark, lake.run("spark-conf", f"--rest-url={server.rest}").stdout, tmp_path)
        spark.sql("INSERT INTO t VALUES (2)")
    assert_same_rows(deltalake_rows(lake.shortcut_path("t")), [(1,), (2,)])


def test_wrong_calls(lake):
    assert "http://" in lake.run("spark-conf", "--rest-url=sc://127.0.0.1:15002", status=2).stderr
    taken = {"spark.sql.catalog.sandur_catalog.warehouse": "Files/x"}
    assert "another" in lake.run("spark-conf", conf=taken, status=2).stderr

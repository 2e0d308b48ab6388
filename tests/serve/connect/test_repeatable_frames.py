"""A DataFrame gives the same rows each time: one with random values, and one that is cached."""

import json

import pytest

from support import assert_same_rows
from support.connect import CLIENTS, run_client, serve


@pytest.mark.parametrize("client", CLIENTS)
def test_random_values_stay_with_their_rows(lake, client, long):
    size = 300_000 if long else 70_000
    lake.sql(f"CREATE TABLE t USING iceberg PARTITIONED BY (k) AS SELECT id, id % 7 AS k FROM range({size})")
    with serve(lake, "--conf=spark.sandur.threads=4") as server:
        run_client(
            """
            from pyspark.sql import Window
            few = spark.range(1000)
            def check(frame, rows):
                halves = [frame.filter(f"hash(r) {sign} 0") for sign in ("<", ">=")]
                both = halves[0].union(halves[1])
                digest = [F.count("*"), F.count_distinct("r"), F.sum(F.hash("id", "r"))]
                seen = {tuple(each.agg(*digest).first()) for each in (frame, both, frame.join(frame.select("r"), "r"))}
                assert [each[:2] for each in seen] == [(rows, rows)], seen

            wide = F.sequence(F.lit(1), F.lit(20))
            for value in (F.rand(), F.randn(), F.rand(2**50), F.expr("uuid()"), F.shuffle(wide),
                          F.transform(wide, lambda _: F.rand()), F.explode(F.array(F.rand())),
                          F.expr("(SELECT max(r) FROM (SELECT rand() AS r FROM range(9))) + id"),
                          F.expr("(SELECT max(r) FROM (SELECT rand() AS r FROM range(9) b WHERE b.id < a.id + 1))"),
                          F.row_number().over(Window.orderBy(F.rand()))):
                check(few.alias("a").withColumn("r", value), 1000)
            check(few.selectExpr("id", "uuid() AS r"), 1000)
            check(spark.sql("SELECT id, rand() AS r FROM range(1000)"), 1000)
            check(few.orderBy(F.rand()).limit(10).withColumn("r", F.col("id")), 10)
            few.withColumn("r", F.rand()).createTempView("v")
            assert spark.sql("SELECT * FROM v JOIN v w USING (id, r)").count() == 1000
            assert spark.table("v").collect() == spark.sql("SELECT * FROM v").collect()
            sample = few.filter(F.rand() < 0.5)
            assert 400 < sample.count() < 600 and sample.collect() == sample.collect()

            # Threads decide the order in which these give their rows.
            t = spark.table("t")
            size = t.count()
            for source in (t, t.groupBy("id").count(), t.join(t.select("id"), "id").dropDuplicates(["id"]), t.orderBy("k")):
                check(source.withColumn("r", F.expr("uuid()")), size)
            for some in (t.distinct().limit(10), t.groupBy("id").count().limit(10)):
                check(some.withColumn("r", F.rand()).join(some.select("id"), "id"), 10)
            check(t.groupBy("id").count().withColumn("r", F.monotonically_increasing_id()), size)

            rows = few.orderBy(F.desc("id")).select("id", F.rand(), F.rand(), F.transform(wide, lambda _: F.randn())).collect()
            assert [row.id for row in rows] == list(range(999, -1, -1))
            assert len({value for row in rows for value in (row[1], row[2], *row[3])}) == 22000
            assert few.select(F.rand()).first() != few.select(F.rand()).first()
            kept = few.withColumn("r", F.expr("uuid()"))
            kept.write.saveAsTable("kept")
            assert sorted(spark.table("kept").collect()) == kept.collect()
            """,
            server.url,
            client,
        )


def test_a_seed_gives_the_values_of_spark_on_one_partition(lake, spark):
    rows = "FROM range(0, 5000, 1, 1)"
    queries = [
        f"SELECT id, rand(42), rand(-7), rand(4611686018427387904), rand(NULL), round(randn(1), 12) {rows}",
        f"SELECT id {rows} WHERE rand(3) < 0.1",
        f"SELECT id, random(5) AS r {rows} WHERE id % 3 = 0",
        f"SELECT id {rows} ORDER BY rand(9) LIMIT 5",
    ]
    for ours, theirs in zip(lake.queries(queries), spark.queries(queries), strict=True):
        assert_same_rows(ours, theirs)


# Runs on Spark and on Sandur. `other` writes to the table as another session does.
CACHING = """
    import pathlib
    from pyspark.sql import functions as F
    spark.catalog.clearCache()
    result = {}
    def note(step, *frames): result[step] = [sorted(row[0] for row in frame.collect()) for frame in frames]

    folder = pathlib.Path(files)
    folder.mkdir(parents=True)
    (folder / "a.csv").write_text("1\\n2\\n")
    text = spark.read.csv(files, "id int").cache()
    note("files", text)
    (folder / "a.csv").write_text("7\\n8\\n")
    note("files changed", text, text.filter("id > 1"), text.join(text.select("id"), "id"))
    (folder / "a.csv").unlink()
    note("files gone", text)
    (folder / "b.csv").write_text("3\\n40\\n")
    spark.catalog.refreshByPath(files)
    note("files refreshed", text.select("id"))
    result["levels"] = [text.storageLevel.useMemory, text.unpersist().storageLevel.useMemory]

    now = spark.range(1).select(F.unix_micros(F.current_timestamp())).persist()
    result["now"] = now.first() == now.first() == now.union(now).distinct().first()

    spark.sql(f"CREATE TABLE {t} USING iceberg AS SELECT 1 AS id, 'a' AS name")
    table = spark.table(t)
    ids = table.select("id").cache()
    more = ids.select(table.id + 10).cache()
    note("table", ids, more, ids.filter(table.name == "a"))
    other.sql(f"INSERT INTO {t} VALUES (2, 'b')")
    note("written by another", ids, more)
    spark.catalog.clearCache()

    spark.sql(f"CACHE TABLE {t}")
    spark.sql(f"CACHE TABLE few AS SELECT id FROM {t} WHERE id > 1")
    result["cached"] = [spark.catalog.isCached(t), spark.catalog.isCached("few")]
    spark.sql(f"INSERT INTO {t} VALUES (3, 'c')")
    note("written here", spark.table(t))
    spark.sql(f"UNCACHE TABLE {t}")
    spark.sql("UNCACHE TABLE IF EXISTS nothing")
    result["uncached"] = spark.catalog.isCached(t)

    spark.sql("CREATE TEMP VIEW clock AS SELECT now()")
    spark.catalog.cacheTable("clock")
    result["view"] = spark.table("clock").first() == spark.sql("SELECT * FROM clock").first()
    spark.sql("CLEAR CACHE")
    result["view cleared"] = spark.table("clock").first() == spark.table("clock").first()
"""


@pytest.mark.parametrize("client", CLIENTS)
def test_a_cache_keeps_its_rows_as_on_spark(lake, spark, client):
    start = """
    other = spark.newSession()
    for key, value in spark.sql("SET").collect():
        if "hadoop_catalog" in key + value: other.conf.set(key, value)
    """
    theirs = spark.python(start + CACHING, t="theirs", files=str(lake.path / "Files/theirs"))
    with serve(lake) as server:
        start = f"    t, files = 'ours', {str(lake.path / 'Files/ours')!r}\n"
        start += f"    other = SparkSession.builder.remote({server.url!r}).create()\n"
        end = "    import json; print(json.dumps(result, default=bool))"
        ours = json.loads(run_client(start + CACHING + end, server.url, client))
    assert ours == theirs
    assert ours["files changed"][0] == [1, 2]
    assert ours["now"]


def test_a_cache_follows_its_own_sessions_writes_and_spills(lake):
    with serve(lake, "--conf=spark.sandur.memoryLimit=50MB", "--conf=spark.sandur.threads=1") as server:
        run_client(
            f"""
            other = SparkSession.builder.remote({server.url!r}).create()
            spark.sql("CREATE TABLE t USING iceberg AS SELECT 1 AS id")
            spark.sql("CACHE TABLE T")
            rows = spark.table("t").withColumn("void", F.lit(None)).cache()
            twice = rows.union(rows).cache()
            def counts(): return [frame.count() for frame in (spark.table("t"), rows, twice)]
            other.sql("INSERT INTO t VALUES (2)")
            assert counts() == [1, 1, 2]
            spark.sql("INSERT INTO t VALUES (3)")
            assert counts() == [3, 3, 6]
            other.sql("DELETE FROM t WHERE id = 1")
            assert counts() == [3, 3, 6] and twice.first().void is None
            spark.sql("REFRESH TABLE t")
            assert counts() == [2, 2, 4]
            spark.sql("DROP TABLE t")
            spark.sql("CREATE TABLE t (id int) USING iceberg")
            assert counts() == [0, 0, 0]

            assert spark.range(10**15).cache().columns == ["id"]
            large = spark.range(10**7).select("id", F.xxhash64("id").alias("h"), F.now().alias("at")).cache()
            digest = large.agg(F.count("*"), F.max("h"), F.max("at"))
            assert digest.first() == digest.first() and digest.first()[0] == 10**7
            """,
            server.url,
        )

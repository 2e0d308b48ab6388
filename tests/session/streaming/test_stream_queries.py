"""Running streams: their commands, foreachBatch, and what is refused."""

import re

import pytest

from support import ROOT
from support.connect import run_client, serve

START = """
    import threading
    from pathlib import Path
    from pyspark.errors import StreamingQueryException
    from pyspark.sql import functions as F
    from pytest import raises

    def ids(name):
        return sorted(row[0] for row in spark.table(name).collect())

    def refused(message, start):
        with raises(Exception, match=message): start()
"""


def run_in(lake, code, client="3.5"):
    __tracebackhide__ = True
    return run_client(
        f"    import sandur; spark = sandur.spark({str(lake.path)!r})\n{START}\n    if True:{code}",
        client=client,
    )


def test_the_examples_run(tmp_path):
    text = (ROOT / "docs/streaming.md").read_text(encoding="utf-8")
    code = "\n".join(re.findall(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL))
    output = run_client(
        f"import os; os.chdir({str(tmp_path)!r})\n{code}\nprint(spark.table('readings').count())"
    )
    assert re.search(r"Eismitte\| +-52\|.*\|2024-01-05 10:00:00\| +1\|\n\+-.*\n2\n$", output, re.DOTALL)


@pytest.mark.parametrize("client", [pytest.param("3.5", marks=pytest.mark.long), "4"])
def test_a_running_stream(delta_lake, client):
    run_in(
        delta_lake,
        f"""
        landing = Path({str(delta_lake.path)!r}, "Files/in")
        landing.mkdir(parents=True)
        def arrive(id):
            (landing / ".new").write_text('{{"id": %d}}' % id)
            (landing / ".new").rename(landing / f"{{id}}.txt")

        # The table is there when start() returns, and its checkpoint may lie in it.
        rows = spark.readStream.schema("id long NOT NULL").json("Files/in/")
        writer = rows.withColumns({{"r": F.rand(), "u": F.expr("uuid()"), "at": F.current_timestamp()}}).writeStream
        query = writer.queryName("q").start("Tables/dbo/events", checkpointLocation="Tables/dbo/events/_checkpoint")
        assert ids("dbo.Events") == [] and query.isActive and query.awaitTermination(0.01) is False
        for id in (1, 2):
            arrive(id)
            query.processAllAvailable()
        assert spark.sql("SELECT count(DISTINCT r), count(DISTINCT u), count(DISTINCT at) FROM events").first() == (2, 2, 2)
        progress = query.lastProgress
        assert (progress["name"], progress["batchId"], progress["numInputRows"]) == ("q", 1, 1)
        assert str(progress["runId"]) == query.runId == spark.streams.get(query.id).runId
        assert [each.name for each in spark.streams.active] == ["q"]
        refused("already active", rows.writeStream.format("noop").queryName("q").start)

        # It keeps its views, and reads static tables as they are.
        spark.sql("CREATE TABLE names AS SELECT 3 AS id, 'three' AS name")
        spark.readStream.table("events").createOrReplaceTempView("live")
        joined = spark.sql("SELECT name FROM live JOIN names USING (id)").writeStream.format("memory").queryName("found").start()
        spark.range(0).createOrReplaceTempView("live")
        spark.sql("INSERT INTO names VALUES (4, 'four')")
        for id in (3, 4): arrive(id)
        query.processAllAvailable(), joined.processAllAvailable()
        assert ids("found") == ["four", "three"]

        query.stop()
        assert query.status == {{"message": "Stopped", "isDataAvailable": False, "isTriggerActive": False}}
        assert query.awaitTermination(1) and spark.streams.awaitAnyTermination(1)
        spark.streams.resetTerminated()
        assert spark.streams.awaitAnyTermination(0.01) is False
        spark.sql("ALTER TABLE events ADD COLUMN more int")
        with raises(StreamingQueryException, match="DELTA_SCHEMA_CHANGED"): spark.streams.awaitAnyTermination()
        assert "STREAM_FAILED" in str(joined.exception()) and spark.streams.active == [] and len(ids("found")) == 2

        # Two functions at once have views of their own, and the session goes on meanwhile.
        both, go, seen = threading.Barrier(3), threading.Event(), {{}}
        def function_for(factor):
            def function(batch, number):
                batch.createOrReplaceTempView("updates")
                both.wait(), go.wait()
                seen[factor] = batch.sparkSession.sql("SELECT sum(id) FROM updates").first()[0], batch.join(batch, "id").count()
            return rows.select((rows.id * factor).alias("id")).writeStream.foreachBatch(function).trigger(once=True).start()
        queries = [function_for(1), function_for(10)]
        both.wait()
        assert not spark.catalog.tableExists("updates") and queries[0].status["message"] == "Processing new data"
        go.set()
        for each in queries: each.awaitTermination()
        assert seen == {{1: (10, 4), 10: (100, 4)}}

        # A batch that failed comes again, with the same rows.
        def divide(batch, number):
            seen[number] = batch.count()
            return 1 / divisor
        writer = rows.writeStream.foreachBatch(divide).option("checkpointLocation", "Files/c").trigger(availableNow=True)
        divisor, seen = 0, {{}}
        with raises(StreamingQueryException, match="(?s)in divide.*ZeroDivisionError"): writer.start().awaitTermination()
        arrive(5)
        divisor, seen = 1, {{}}
        writer.start().awaitTermination()
        assert seen == {{0: 4, 1: 1}}

        # A table that is made anew is another table.
        writer = spark.readStream.table("names").writeStream.format("noop").option("checkpointLocation", "Files/names")
        writer.trigger(once=True).start().awaitTermination()
        spark.sql("DROP TABLE names"), spark.sql("CREATE TABLE names AS SELECT 3 AS id, 'three' AS name")
        refused("DIFFERENT_DELTA_TABLE", lambda: writer.start().awaitTermination())

        long = rows.select(F.udf(lambda id: id * 2, "long")("id").alias("id"))
        for _ in range(100): long = long.withColumn("id", F.col("id") + 1).filter("id > 0")
        long.writeStream.format("memory").queryName("long").trigger(once=True).start().awaitTermination()
        assert long.isStreaming and ids("long") == [102, 104, 106, 108, 110]

        marked = spark.readStream.format("rate").load().withWatermark("timestamp", "1 second")
        for message, frame in [
            ("join of two streams is not supported", rows.join(rows, "id")),
            ("limit on a stream is not supported", rows.limit(1)),
            ("second aggregation", rows.groupBy("id").count().groupBy("count").count()),
            ("between withWatermark and", marked.join(spark.range(3), F.expr("id = value")).groupBy("timestamp").count()),
        ]:
            refused(message, frame.writeStream.format("noop").outputMode("update").start)
        refused("orc is not supported", lambda: rows.writeStream.start("o", "orc", checkpointLocation="Files/p"))
        refused("realTime are not supported", marked.writeStream.format("noop").trigger(continuous="1 second").start)
        assert not landing.with_name("p").exists()

        # The end of the session ends its streams.
        marked.writeStream.foreachBatch(lambda *_: threading.Event().wait()).trigger(processingTime="1 hour").start()
        spark.stop()
        """,
        client,
    )


def test_a_shared_server_runs_a_function_only_if_told_to(delta_lake, tmp_path):
    start = """
        from pytest import raises
        spark.sql("CREATE TABLE IF NOT EXISTS source AS SELECT 7 AS id")
        def copy(batch, number):
            batch.createOrReplaceTempView("batch")
            batch.sparkSession.sql("CREATE TABLE copied AS SELECT * FROM batch")
        stream = lambda: spark.readStream.table("source").writeStream.trigger(availableNow=True)
    """
    with (tmp_path / "log").open("w") as log, serve(delta_lake, log=log) as server:
        code = """
        with raises(Exception, match="--allow-python"): stream().foreachBatch(copy).start()
        stream().format("console").start().awaitTermination()
        """
        run_client(start + code, server.url)
    assert f"Batch: 0\n{'-' * 43}\n+---+\n| id|\n+---+\n|  7|\n" in (tmp_path / "log").read_text()
    with serve(delta_lake, "--allow-python") as server:
        code = """
        stream().foreachBatch(copy).start().awaitTermination()
        assert spark.table("copied").first() == (7,)
        import os
        with raises(Exception, match="has ended with status 3"):
            stream().foreachBatch(lambda *_: os._exit(3)).start().awaitTermination()
        """
        run_client(start + code, server.url)

"""What PySpark's own tests leave out of Python code in streams and table functions: restarts, timers, bad input."""

import sys

import pytest

from support.connect import client_environment, run_client, serve

# With the latest PySpark, since the parity tests have 4.1.
CODE = """
    import os, time
    import pandas as pd
    from pathlib import Path
    from pyspark.sql import Row, datasource as ds
    from pyspark.sql.streaming import StatefulProcessor
    from pyspark.sql.udtf import AnalyzeResult, OrderingColumn, PartitioningColumn, SelectedColumn
    from pyspark.sql.types import StructType
    from pytest import raises

    values = lambda frame: sorted(tuple(row) for row in frame.collect())
    limit = folder / "limit"

    class Numbers(ds.SimpleDataSourceStreamReader):
        def initialOffset(self): return {"n": 0}
        def read(self, start):
            end = {"n": int(limit.read_text())}
            return self.readBetweenOffsets(start, end), end
        def readBetweenOffsets(self, start, end): return iter([(n % 2, n) for n in range(start["n"], end["n"])])
    class Source(ds.DataSource):
        def schema(self): return "k int, n int"
        def simpleStreamReader(self, schema): return Numbers()
    spark.dataSource.register(Source)
    numbers = spark.readStream.format("source").load().groupBy("k")

    def run(frame, name, until):
        limit.write_text(str(until))
        writer = frame.writeStream.format("json").option("checkpointLocation", f"Files/{name}.checkpoint")
        writer.trigger(availableNow=True).start(f"Files/{name}").awaitTermination()
        return values(spark.read.schema(frame.schema).json(f"Files/{name}"))

    # Offsets and state outlive a run, and a batch that is run again is written once.
    def total(key, batches, state):
        state.update(((state.getOption or [0])[0] + sum(batch.n.sum() for batch in batches),))
        yield pd.DataFrame({"k": key, "total": state.get})
    totals = lambda state: numbers.applyInPandasWithState(total, "k int, total long", state, "append", "NoTimeout")
    assert run(totals("n long"), "totals", 3) == [(0, 2), (1, 1)]
    assert run(totals("n long"), "totals", 5) == [(0, 2), (0, 6), (1, 1), (1, 4)]
    max((folder / "Files/totals.checkpoint/commits").glob("[0-9]*")).unlink()
    assert run(totals("n long"), "totals", 5) == [(0, 2), (0, 6), (1, 1), (1, 4)]
    with raises(Exception, match="STATE_STORE_VALUE_SCHEMA_NOT_COMPATIBLE"): run(totals("n int"), "totals", 6)

    # A timer that one run has set fires in the next, without rows. By then one of the values has ended.
    class Reminder(StatefulProcessor):
        def init(self, handle):
            self.handle, self.seen = handle, handle.getListState("seen", "n int")
            self.brief = handle.getValueState("brief", "n int", ttlDurationMs=1)
        def handleInputRows(self, key, rows, times):
            self.seen.appendList([(row.n,) for row in rows])
            self.brief.update((1,))
            self.handle.registerTimer(times.getCurrentProcessingTimeInMs() + 2)
            return iter([])
        def handleExpiredTimer(self, key, timerValues, expiredTimerInfo):
            yield Row(k=key[0], seen=str([n for n, in self.seen.get()]), brief=self.brief.exists())
    reminded = numbers.transformWithState(Reminder(), "k int, seen string, brief boolean", "append", "ProcessingTime")
    spark.conf.set("spark.sql.streaming.noDataMicroBatches.enabled", False)
    assert run(reminded, "timers", 3) == []
    spark.conf.unset("spark.sql.streaming.noDataMicroBatches.enabled")
    assert run(reminded, "timers", 3) == [(0, "[0, 2]", False), (1, "[1]", False)]

    @F.udtf
    class Latest:
        @staticmethod
        def analyze(table, scale):
            return AnalyzeResult(StructType().add("n", scale.dataType), partitionBy=[PartitioningColumn("id % 2")],
                                 orderBy=[OrderingColumn("id", False)], select=[SelectedColumn(f"id * {scale.value}", "n")])
        def eval(self, row, scale): self.first = getattr(self, "first", row)
        def terminate(self): yield self.first
    spark.udtf.register("latest", Latest)
    assert [str(n) for n, in values(spark.sql("SELECT * FROM latest(TABLE(SELECT * FROM range(4)), 1.5)"))] == ["3.0", "4.5"]
    with raises(Exception, match="REQUIRED_METADATA_INCOMPATIBLE_WITH_CALL"):
        spark.sql("SELECT * FROM latest(scale => 1, table => TABLE(SELECT * FROM range(4)) PARTITION BY id)")
    with raises(Exception, match="parentheses around the keys"):
        spark.sql("SELECT * FROM latest(TABLE(SELECT * FROM range(4)) PARTITION BY id, 1)")

    # An artifact stays in its folder, and keeps its bytes.
    (folder / "a.zip").write_bytes(b"")
    with raises(Exception, match="not supported"): spark.addArtifact(f"{folder}/a.zip#..", archive=True)
    spark.addArtifact(str(limit), file=True)
    assert spark.range(1).select(F.udf(lambda: open("limit").read())()).first()[0] == "3"
    limit.write_text("4")
    with raises(Exception, match="ARTIFACT_ALREADY_EXISTS"): spark.addArtifact(str(limit), file=True)
"""


@pytest.mark.sanitized
def test_restarts_timers_and_bad_input(lake):
    lake.env.update(client_environment("4"), PYSPARK_PYTHON=sys.executable)
    with serve(lake, "--allow-python") as server:
        run_client(f"    import pathlib; folder = pathlib.Path({str(lake.path)!r})" + CODE, server.url, "4")

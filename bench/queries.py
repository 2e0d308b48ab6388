"""The same query in each engine, on either side of a lakehouse's `tpch` tables. For use in a Worker."""

import functools
import statistics
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from . import WORK, engines, tpch
from .case import Run, close
from .measure import Sample, Worker
from .targets import Faster, Within

Rows = list[tuple[Any, ...]]
Query = Callable[[str], Rows]

ICEBERG, DELTA = "Iceberg", "Delta"
BARE = "duckdb-parquet"  # DuckDB on the data files alone; "duckdb" goes through its extensions
LIMITED, MEMORY_LIMIT = "sandur-limited", "2GB"


def ask(engine: str, side: str, lakehouse: Path, query: str) -> Rows:
    return _session(engine, side, lakehouse)(query)


@functools.cache
def _session(engine: str, side: str, lakehouse: Path) -> Query:
    folders = {
        table: tpch.iceberg_folder(lakehouse, table) if side == ICEBERG else lakehouse / "Tables" / table
        for table in tpch.TABLES
        if tpch.iceberg_folder(lakehouse, table).exists()
    }
    if engine in ("sandur", LIMITED):
        return _sandur(engine, side, lakehouse, folders)
    if engine in ("duckdb", BARE):
        return _duckdb(engine, side, folders)
    spark = _sail() if engine == "sail" else engines.spark(WORK).newSession()
    for table, folder in folders.items():
        spark.read.format(side.lower()).load(str(folder)).createOrReplaceTempView(table)
    return lambda query: [tuple(row) for row in spark.sql(query).collect()]


def _sandur(engine: str, side: str, lakehouse: Path, folders: dict[str, Path]) -> Query:
    import sandur

    connection = sandur.connect(
        lakehouse, {"spark.sandur.memoryLimit": MEMORY_LIMIT} if engine == LIMITED else None
    )
    for table, folder in folders.items():
        connection.sql(f"CREATE TEMPORARY VIEW {table} AS SELECT * FROM {side}.`{folder}`")
    return lambda query: connection.sql(query).rows()


def _duckdb(engine: str, side: str, folders: dict[str, Path]) -> Query:
    connection = engines.duckdb("avro", "iceberg", "delta").cursor()
    for table, folder in folders.items():
        files = [str(file) for file in sorted(folder.glob("data/*.parquet"))]
        rows = f"read_parquet({files})" if engine == BARE else f"{side}_scan('{folder}')"
        connection.execute(f"CREATE TEMPORARY VIEW {table} AS FROM {rows}")
    return lambda query: connection.execute(query).fetchall()


def _sail() -> Any:
    from pyspark.sql.connect.session import SparkSession

    return SparkSession(f"sc://127.0.0.1:{_sail_server().listening_address[1]}")


@functools.cache
def _sail_server() -> Any:
    from pysail.spark import SparkConnectServer

    server = SparkConnectServer("127.0.0.1")
    server.start(background=True)
    return server


def tpch_pass(bench: Run, workers: Mapping[tuple[str, str], Worker], scale: float) -> list[Sample]:
    """For each engine and side, the geometric mean of the 22 queries. The answer is their times.

    They take turns at each query, so that a drift in the machine's speed falls on all alike. Each query has
    another one first, since the first finds the caches coldest.
    """
    lakehouse = tpch.lakehouse(scale)
    samples: dict[tuple[str, str], list[Sample]] = {key: [] for key in workers}
    for (engine, side), worker in workers.items():
        worker.call(ask, engine, side, lakehouse, "SELECT 1")
    turns = deque(workers)
    for number, query in tpch.queries(scale).items():
        question = f"Query {number} at scale {scale:g}"
        # The queries leave the order of some ties open.
        bench.agree(question, "DuckDB on the source", sorted(tpch.answers(scale)[number]), close)
        turns.rotate()
        for engine, side in turns:
            sample = workers[engine, side].call(ask, engine, side, lakehouse, query)
            bench.agree(question, f"{engine} on {side}", sorted(sample.answer), close)
            samples[engine, side].append(sample)
    return [_mean(taken) for taken in samples.values()]


def _mean(samples: list[Sample]) -> Sample:
    times = [sample.seconds for sample in samples]
    return Sample(statistics.geometric_mean(times), samples[-1].peak_mb, times)


def compare_on_tpch(bench: Run, scale: float, warm_up_scale: float, passes: int) -> None:
    """Each engine and side in a process of its own. Sail and Spark, which are far behind, run alone and once."""
    sides = ICEBERG, DELTA
    rivals = [("sandur", ICEBERG), (BARE, ICEBERG), ("duckdb", ICEBERG), ("sandur", DELTA), ("duckdb", DELTA)]
    alone = [([(engine, side)], 1) for engine in ("sail", "spark") for side in sides]
    for group, count in (rivals, passes), *alone:
        with ExitStack() as stack:
            workers = {key: stack.enter_context(Worker()) for key in group if bench.wants(key[0])}
            tpch_pass(bench, workers, warm_up_scale)
            tpch.into_page_cache(tpch.lakehouse(scale))
            taken = [tpch_pass(bench, workers, scale) for _ in range(count)]
        for (engine, side), *samples in zip(workers, *taken, strict=True):
            for step in sides if engine == BARE else [side]:  # the two sides share their files
                bench.record(step, engine, samples)
            by_query = zip(*(sample.answer for sample in samples), strict=True)
            print("    ms by query:", *(round(statistics.median(times) * 1000) for times in by_query))


TPCH_TARGETS = [
    target
    for side in (ICEBERG, DELTA)
    for target in (
        Within(side, 1.05, BARE),
        Faster(side, "duckdb"),
        Faster(side, "sail"),
        Faster(side, "spark", 5),
    )
]

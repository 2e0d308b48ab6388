"""TPC-H's lineitem at scale 1, from a Parquet file into a new table, with zstd at level 3."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

from .. import WORK, engines, tpch
from ..case import Case, Run
from ..folders import scratch
from ..measure import Sample, Worker
from ..queries import BARE
from ..targets import Faster, Within

STEP = "load"
LEVEL = 3
PROPERTIES = {"write.parquet.compression-codec": "zstd", "write.parquet.compression-level": str(LEVEL)}
SQL_PROPERTIES = ", ".join(f"'{key}' = '{value}'" for key, value in PROPERTIES.items())
LAKEHOUSE = WORK / "scratch/load"
TABLE = tpch.iceberg_folder(LAKEHOUSE)


def with_sandur(source: Path) -> None:
    _create(engines.sandur(LAKEHOUSE), "tpch", source)


def with_spark(source: Path) -> None:
    _create(engines.spark(LAKEHOUSE), "lake.tpch", source)


def _create(session: Any, namespace: str, source: Path) -> None:
    session.sql(f"CREATE NAMESPACE {namespace}")
    rows = f"SELECT * FROM parquet.`{source}`"
    session.sql(f"CREATE TABLE {namespace}.lineitem USING iceberg TBLPROPERTIES ({SQL_PROPERTIES}) AS {rows}")


def with_duckdb(source: Path) -> None:
    TABLE.mkdir(parents=True)
    options = f"COMPRESSION zstd, COMPRESSION_LEVEL {LEVEL}"
    engines.duckdb().execute(f"COPY (FROM '{source}') TO '{TABLE}/rows.parquet' ({options})")


def with_pyiceberg(source: Path) -> None:
    from pyarrow.parquet import read_table
    from pyiceberg.catalog.sql import SqlCatalog

    catalog = SqlCatalog("bench", uri=f"sqlite:///{LAKEHOUSE}/catalog.db")
    catalog.create_namespace("tpch")
    rows = read_table(source)
    catalog.create_table("tpch.lineitem", rows.schema, str(TABLE), properties=PROPERTIES).append(rows)


def with_deltalake(source: Path) -> None:
    from deltalake import WriterProperties, write_deltalake
    from pyarrow.dataset import dataset

    zstd = WriterProperties(compression="ZSTD", compression_level=LEVEL)
    write_deltalake(TABLE, dataset(source).scanner().to_reader(), writer_properties=zstd)


LOADERS = {
    "sandur": with_sandur,
    BARE: with_duckdb,
    "pyiceberg": with_pyiceberg,
    "deltalake": with_deltalake,
    "spark": with_spark,
}


def load(bench: Run, worker: Worker, engine: str, source: Path) -> Sample:
    scratch(LAKEHOUSE.name)
    sample = worker.call(LOADERS[engine], source)
    bench.agree(STEP, engine, tpch.checksum(f"'{TABLE}/**/*.parquet'"))
    return sample


def run(bench: Run) -> None:
    source = tpch.source(tpch.QUICK_SCALE if bench.quick else 1) / "lineitem.parquet"
    bench.agree(STEP, "the source", tpch.checksum(f"'{source}'"))
    # The close rivals take turns, so that a drift in the machine's speed falls on all alike.
    for group, runs in ([engine for engine in LOADERS if engine != "spark"], 7), (["spark"], 2):
        with ExitStack() as stack:
            workers = {engine: stack.enter_context(Worker()) for engine in filter(bench.wants, group)}
            rounds = [
                [load(bench, worker, engine, source) for engine, worker in workers.items()]
                for _ in range(1 + runs)
            ]
        for engine, _warm_up, *samples in zip(workers, *rounds, strict=True):
            bench.record(STEP, engine, samples)


CASE = Case(
    "Loading lineitem",
    run,
    [Within(STEP, 1.10, BARE), *(Faster(STEP, peer) for peer in ("pyiceberg", "deltalake", "spark"))],
)

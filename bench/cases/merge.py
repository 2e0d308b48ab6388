"""A MERGE of 1% into lineitem at scale 1. Every run starts from the same files."""

import os
import shutil
from functools import partial
from pathlib import Path

from .. import WORK, engines, tpch
from ..case import Case, Run
from ..folders import scratch
from ..measure import Sample, Worker, sandur
from ..targets import Faster

ON_WRITE, ON_READ = "copy-on-write", "merge-on-read"
LAKEHOUSE = WORK / "scratch/merge"
TABLE = tpch.iceberg_folder(LAKEHOUSE)


def with_sandur(scale: float) -> None:
    engines.sandur(LAKEHOUSE).sql(tpch.merge_statement("tpch.lineitem", scale))


def with_spark(scale: float) -> None:
    engines.spark(LAKEHOUSE).sql(tpch.merge_statement("lake.tpch.lineitem", scale))


def with_deltalake(scale: float) -> None:
    from deltalake import DeltaTable, WriterProperties
    from pyarrow.parquet import read_table

    zstd = WriterProperties(compression="ZSTD", compression_level=3)
    changes = read_table(tpch.changes(scale))
    merge = DeltaTable(TABLE).merge(changes, tpch.SAME_LINE, "s", "t", writer_properties=zstd)
    merge.when_matched_update_all().when_not_matched_insert_all().execute()


MERGERS = {"sandur": with_sandur, "deltalake": with_deltalake, "spark": with_spark}


def merge(worker: Worker, engine: str, original: Path, mode: str, scale: float) -> Sample:
    shutil.copytree(original, scratch(LAKEHOUSE.name), copy_function=os.link, dirs_exist_ok=True)
    sandur(
        LAKEHOUSE, "sql", "-e", f"ALTER TABLE tpch.lineitem SET TBLPROPERTIES ('write.merge.mode' = '{mode}')"
    )
    if engine == "deltalake":
        sandur(LAKEHOUSE, "shortcut", "create", "tpch.lineitem", "--layout=in-place", "--no-write-guard")
    return worker.call(MERGERS[engine], scale)


def run(bench: Run) -> None:
    scale = tpch.QUICK_SCALE if bench.quick else 1
    bench.agree("rows", "a join", tpch.merged_checksum(scale))
    tpch.load(scratch(LAKEHOUSE.name), scale, ["lineitem"])
    original = LAKEHOUSE.replace(scratch("merge-original"))
    for engine in filter(bench.wants, MERGERS):
        with Worker() as worker:
            for mode in [ON_WRITE] if engine == "deltalake" else [ON_WRITE, ON_READ]:
                take = partial(merge, worker, engine, original, mode, scale)
                bench.time(mode, engine, take, runs=3, warm_up=1 if mode == ON_WRITE else 0)
                table = f"{'delta' if engine == 'deltalake' else 'iceberg'}_scan('{TABLE}')"
                bench.agree("rows", f"{engine} by {mode}", tpch.checksum(table))


CASE = Case(
    "MERGE of 1% into lineitem",
    run,
    [Faster(ON_WRITE, "spark", 5), Faster(ON_READ, "spark", 5), Faster(ON_WRITE, "deltalake")],
)

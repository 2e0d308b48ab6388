"""Planning a scan of many files. The filter is on a column that only the files' bounds can skip by."""

import json
import re
from functools import partial

from .. import engines
from ..case import Case, Run
from ..many_files import ManyFiles, many_files
from ..measure import Sample, Worker, sandur
from ..targets import Faster, Memory, Target

ALL, FILTERED = "no filter", "column filter"


def in_sandur(table: ManyFiles, below: int | None) -> Sample:
    """A whole process, where the peers are warm."""
    where = "" if below is None else f"WHERE id < {below}"
    sample = sandur(
        table.lakehouse, "sql", "--format=jsonl", "-e", f"EXPLAIN SELECT * FROM bench.events {where}"
    )
    (kept,) = re.findall(r"Files kept: (\d+)", sample.answer)
    return Sample(sample.seconds, sample.peak_mb, int(kept))


def in_pyiceberg(table: ManyFiles, below: int | None) -> int:
    from pyiceberg.table import StaticTable

    scan = StaticTable.from_metadata(str(table.metadata_file)).scan(
        "true" if below is None else f"id < {below}"
    )
    return len(list(scan.plan_files()))


def in_java(table: ManyFiles, below: int | None) -> int:
    session = engines.spark(table.lakehouse)
    iceberg = session._jvm.org.apache.iceberg
    scan = iceberg.hadoop.HadoopTables(session._jsc.hadoopConfiguration()).load(str(table.folder)).newScan()
    if below is not None:
        scan = scan.filter(iceberg.expressions.Expressions.lessThan("id", below))
    return int(iceberg.relocated.com.google.common.collect.Iterables.size(scan.planFiles()))


def in_duckdb(table: ManyFiles, below: int | None) -> int:
    """It tells rows, of which a file has two. With a filter its plan only guesses, so the query is run."""
    connection, rows = engines.duckdb("avro", "iceberg"), f"iceberg_scan('{table.metadata_file}')"
    if below is not None:
        return int(connection.execute(f"SELECT count(*) FROM {rows} WHERE id < {below}").fetchone()[0]) // 2
    (scan,) = json.loads(connection.execute(f"EXPLAIN (FORMAT json) FROM {rows}").fetchone()[1])
    return int(scan["extra_info"]["Estimated Cardinality"]) // 2


def run(bench: Run) -> None:
    table = many_files(100_000, bench.quick)
    steps = {ALL: None, FILTERED: 100}
    for step, below in steps.items():
        bench.agree(step, "the generator", table.files if below is None else below // 2)
        bench.agree(
            step, "sandur", bench.time(step, "sandur", partial(in_sandur, table, below), 9, warm_up=1)
        )
    for peer, plan, warm_up in [
        ("iceberg-java", in_java, 10),
        ("duckdb", in_duckdb, 1),
        ("pyiceberg", in_pyiceberg, 0),
    ]:
        if not bench.wants(peer):
            continue
        with Worker() as worker:
            if peer == "pyiceberg":
                worker.call(exec, "import pyiceberg.table, pyiceberg.io.pyarrow")
            for step, below in steps.items():
                kept = bench.time(step, peer, partial(worker.call, plan, table, below), 9, warm_up)
                bench.agree(step, peer, kept)


def targets(step: str) -> list[Target]:
    return [
        Faster(step, "pyiceberg", 30),
        Faster(step, "iceberg-java", 2),
        Faster(step, "duckdb", 2),
        Memory(step, 200),
    ]


CASE = Case("Planning a scan of 100,000 files in 1,000 manifests", run, targets(ALL) + targets(FILTERED))

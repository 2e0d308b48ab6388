"""Loading, querying and merging at scales 1 and 10, with Sandur's memory limit at 2 GB."""

from pathlib import Path

from .. import tpch
from ..case import Case, Run
from ..folders import scratch
from ..measure import Sample, Worker, sandur
from ..queries import ICEBERG, LIMITED, MEMORY_LIMIT, tpch_pass
from ..targets import Within


def limited(lakehouse: Path, *statements: str) -> Sample:
    return sandur(
        lakehouse, "sql", f"--conf=spark.sandur.memoryLimit={MEMORY_LIMIT}", "-e", ";".join(statements)
    )


def run(bench: Run) -> None:
    for nominal in 1, 10:
        scale = nominal * tpch.QUICK_SCALE if bench.quick else nominal
        lakehouse = scratch("memory_limit")
        tpch.into_page_cache(tpch.source(scale))
        loaded = limited(lakehouse, "CREATE NAMESPACE tpch", tpch.load_statement("lineitem", scale))
        bench.record(f"load, scale {nominal}", "sandur", [loaded])

        merged = limited(lakehouse, tpch.merge_statement("tpch.lineitem", scale))
        bench.record(f"merge, scale {nominal}", "sandur", [merged])
        bench.agree(f"rows at {scale}", "a join", tpch.merged_checksum(scale))
        bench.agree(
            f"rows at {scale}", "sandur", tpch.checksum(f"iceberg_scan('{tpch.iceberg_folder(lakehouse)}')")
        )

        tpch.into_page_cache(tpch.lakehouse(scale))
        with Worker() as worker:
            (queried,) = tpch_pass(bench, {(LIMITED, ICEBERG): worker}, scale)
        bench.record(
            f"all 22 queries, scale {nominal}", "sandur", [Sample(sum(queried.answer), queried.peak_mb)]
        )


CASE = Case(
    "TPC-H under a memory limit of 2 GB",
    run,
    [
        Within(f"{step}, scale 10", 10, peer_step=f"{step}, scale 1")
        for step in ("load", "merge", "all 22 queries")
    ],
)

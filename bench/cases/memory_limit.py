"""Loading, querying and merging at scales 1 and 10, with Sandur's memory limit at 2 GB."""

from pathlib import Path

from .. import tpch
from ..case import Case, Run
from ..folders import scratch
from ..measure import Sample, Worker, sandur
from ..queries import ICEBERG, LIMITED, MEMORY_LIMIT, tpch_pass
from ..targets import Within

RUNS = 3
STEPS = ["load", "merge", "all 22 queries"]


def limited(lakehouse: Path, *statements: str) -> Sample:
    return sandur(
        lakehouse, "sql", f"--conf=spark.sandur.memoryLimit={MEMORY_LIMIT}", "-e", ";".join(statements)
    )


def one_round(bench: Run, scale: float) -> list[Sample]:
    lakehouse = scratch("memory_limit")
    tpch.into_page_cache(tpch.source(scale))
    loaded = limited(lakehouse, "CREATE NAMESPACE tpch", tpch.load_statement("lineitem", scale))
    merged = limited(lakehouse, tpch.merge_statement("tpch.lineitem", scale))
    bench.agree(f"rows at {scale}", "a join", tpch.merged_checksum(scale))
    bench.agree(
        f"rows at {scale}", "sandur", tpch.checksum(f"iceberg_scan('{tpch.iceberg_folder(lakehouse)}')")
    )

    tpch.into_page_cache(tpch.lakehouse(scale))
    with Worker() as worker:
        (queried,) = tpch_pass(bench, {(LIMITED, ICEBERG): worker}, scale)
    return [loaded, merged, Sample(sum(queried.answer), queried.peak_mb)]


def run(bench: Run) -> None:
    rounds: dict[int, list[list[Sample]]] = {1: [], 10: []}
    # The scales take turns, so that a drift in the machine's speed falls on both alike.
    for nominal in [*rounds] * RUNS:
        rounds[nominal].append(one_round(bench, nominal * tpch.QUICK_SCALE if bench.quick else nominal))
    for nominal, taken in rounds.items():
        for step, *samples in zip(STEPS, *taken, strict=True):
            bench.record(f"{step}, scale {nominal}", "sandur", samples)


CASE = Case(
    "TPC-H under a memory limit of 2 GB",
    run,
    [Within(f"{step}, scale 10", 10, peer_step=f"{step}, scale 1") for step in STEPS],
)

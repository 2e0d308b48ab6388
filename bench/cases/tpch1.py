"""The 22 queries of TPC-H at scale 1, on Iceberg tables and on their shortcuts."""

from ..case import Case, Run
from ..queries import TPCH_TARGETS, compare_on_tpch
from ..tpch import QUICK_SCALE


def run(bench: Run) -> None:
    scale = QUICK_SCALE if bench.quick else 1
    compare_on_tpch(bench, scale, warm_up_scale=scale, passes=3)


CASE = Case("TPC-H at scale 1, geometric mean of the queries", run, TPCH_TARGETS)

"""The 22 queries of TPC-H at scale 10, on Iceberg tables and on their shortcuts."""

from ..case import Case, Run
from ..queries import TPCH_TARGETS, compare_on_tpch
from ..tpch import QUICK_SCALE


def run(bench: Run) -> None:
    compare_on_tpch(bench, QUICK_SCALE if bench.quick else 10, warm_up_scale=QUICK_SCALE, passes=3)


CASE = Case("TPC-H at scale 10, geometric mean of the queries", run, TPCH_TARGETS)

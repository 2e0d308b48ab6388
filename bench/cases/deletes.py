"""Scans of lineitem at scale 1, with a random tenth of its rows deleted."""

from functools import partial
from pathlib import Path

from .. import tpch
from ..case import Case, Run, close
from ..folders import cached
from ..measure import Worker, sandur
from ..queries import DELTA, ICEBERG, ask
from ..targets import Within

DELETED = "pmod(xxhash64(l_orderkey, l_linenumber), 10) = 0"
NUMBERS = ["orderkey", "partkey", "suppkey", "linenumber", "quantity", "extendedprice", "discount", "tax"]
OTHERS = [
    "returnflag",
    "linestatus",
    "shipdate",
    "commitdate",
    "receiptdate",
    "shipinstruct",
    "shipmode",
    "comment",
]
SCANS = {
    "16 columns": ", ".join(
        [*(f"sum(l_{name})" for name in NUMBERS), *(f"max(l_{name})" for name in OTHERS)]
    ),
    "2 columns": "sum(l_extendedprice), max(l_shipdate)",
}
# The format version, if rows are deleted, and the side that is read.
TABLES = {
    "clean": (None, ICEBERG),
    "positions": (2, ICEBERG),
    "vector": (3, ICEBERG),
    "Delta vector": (3, DELTA),
}


def with_deletes(scale: float, version: int, folder: Path) -> None:
    tpch.load(
        folder, scale, ["lineitem"], f"'format-version' = '{version}', 'write.delete.mode' = 'merge-on-read'"
    )
    sandur(folder, "sql", "-e", f"DELETE FROM tpch.lineitem WHERE {DELETED}")
    sandur(folder, "shortcut", "create", "tpch")


def run(bench: Run) -> None:
    scale = tpch.QUICK_SCALE if bench.quick else 1
    clean = tpch.lakehouse(scale)
    for scan, columns in SCANS.items():
        query = f"SELECT {columns} FROM lineitem"
        bench.agree(scan, "a filter", ask("sandur", ICEBERG, clean, f"{query} WHERE NOT {DELETED}"))
        for name, (version, side) in TABLES.items():
            lakehouse = (
                cached(f"deletes-{scale:g}-v{version}", partial(with_deletes, scale, version))
                if version
                else clean
            )
            for engine in filter(bench.wants, ["sandur", "duckdb"]):
                with Worker() as worker:
                    take = partial(worker.call, ask, engine, side, lakehouse, query)
                    rows = bench.time(f"{scan}, {name}", engine, take, warm_up=1)
                bench.agree(scan if version else f"{scan}, clean", engine, rows, close)


CASE = Case(
    "A scan with 10% of the rows deleted",
    run,
    [
        Within(f"{scan}, {name}", 1.3, peer_step=f"{scan}, clean")
        for scan in SCANS
        for name in TABLES
        if name != "clean"
    ],
)

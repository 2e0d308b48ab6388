"""Scans of lineitem at scale 1, with a random tenth of its rows deleted."""

from functools import partial
from pathlib import Path

from .. import tpch
from ..case import Case, Run, close
from ..folders import cached
from ..measure import Worker, sandur
from ..queries import DELTA, ICEBERG, ask
from ..targets import Within

RUNS = 15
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


def table(scale: float, version: int | None) -> Path:
    if version is None:
        return tpch.lakehouse(scale)
    return cached(f"deletes-{scale:g}-v{version}", partial(with_deletes, scale, version))


def run(bench: Run) -> None:
    scale = tpch.QUICK_SCALE if bench.quick else 1
    for scan, columns in SCANS.items():
        query = f"SELECT {columns} FROM lineitem"
        bench.agree(
            scan, "a filter", ask("sandur", ICEBERG, table(scale, None), f"{query} WHERE NOT {DELETED}")
        )
        for engine in filter(bench.wants, ["sandur", "duckdb"]):
            # The threads of DuckDB's iceberg extension 1.5.1 race on a vector, and can give a wrong sum.
            tables = {name: how for name, how in TABLES.items() if (engine, name) != ("duckdb", "vector")}
            # The tables take turns, so that a drift in the machine's speed falls on all alike.
            with Worker() as worker:
                rounds = [
                    [
                        worker.call(ask, engine, side, table(scale, version), query)
                        for version, side in tables.values()
                    ]
                    for _ in range(1 + RUNS)
                ]
            for name, _warm_up, *samples in zip(tables, *rounds, strict=True):
                bench.record(f"{scan}, {name}", engine, samples)
                for sample in samples:
                    bench.agree(f"{scan}, clean" if name == "clean" else scan, engine, sample.answer, close)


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

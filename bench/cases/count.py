"""count(*) of lineitem at scale 1, and the data files that it opens."""

import ctypes
import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from .. import tpch
from ..case import Case, Run
from ..measure import Worker
from ..queries import DELTA, ICEBERG, ask
from ..targets import AtMost

IN_OPEN = 0x20


def files_opened(folder: Path, work: Callable[[], object]) -> int:
    """How many of the folder's Parquet files any process opens meanwhile, as inotify reports."""
    libc = ctypes.CDLL(None)
    with open(libc.inotify_init1(os.O_NONBLOCK), "rb", buffering=0) as events:
        if libc.inotify_add_watch(events.fileno(), bytes(folder), IN_OPEN) < 0:
            raise OSError(f"cannot watch {folder}")
        work()
        return len(set(re.findall(rb"[\w-]+\.parquet", events.readall() or b"")))


def run(bench: Run) -> None:
    lakehouse = tpch.lakehouse(tpch.QUICK_SCALE if bench.quick else 1)
    for side in ICEBERG, DELTA:
        for engine in filter(bench.wants, ["sandur", "duckdb"]):
            with Worker() as worker:
                take = partial(worker.call, ask, engine, side, lakehouse, "SELECT count(*) FROM lineitem")
                opened = files_opened(tpch.iceberg_folder(lakehouse) / "data", take)
                bench.agree("count", engine, bench.time(side, engine, take, runs=21))
            bench.count(f"{side}, data files opened", engine, opened, "files")


CASE = Case(
    "count(*) with no deletes", run, [AtMost(f"{side}, data files opened", 0) for side in (ICEBERG, DELTA)]
)

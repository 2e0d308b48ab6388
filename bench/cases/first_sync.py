"""A new shortcut to a table of many files, with its whole history."""

from functools import partial
from pathlib import Path

from .. import engines
from ..case import Case, Run
from ..folders import scratch
from ..many_files import LATER_FILES, ManyFiles, many_files
from ..measure import Sample, Worker, sandur
from ..targets import Faster, Memory
from . import planning

SYNC, LISTING = "first sync", "listing the files"


def create_shortcut(table: ManyFiles) -> Sample:
    """The answer is the new lakehouse."""
    lakehouse = scratch("sync")
    sample = sandur(lakehouse, "shortcut", "create", table.folder)
    return Sample(sample.seconds, sample.peak_mb, lakehouse)


def read_shortcut(folder: Path, version: int, some_id: int) -> tuple[int, int, int, list[tuple[int]]]:
    """By deltalake, the numbers of files and rows and the sum of the ids' bounds. By DuckDB, one row."""
    import pyarrow as pa
    import pyarrow.compute as pc
    from deltalake import DeltaTable

    adds = pa.table(DeltaTable(folder, version=version).get_add_actions(flatten=True))
    rows, lowest, highest = (pc.sum(adds[name]).as_py() for name in ["num_records", "min.id", "max.id"])
    found = engines.duckdb("delta").execute(f"SELECT id FROM delta_scan('{folder}') WHERE id = {some_id}")
    return len(adds), rows, lowest + highest, found.fetchall()


def check_shortcut(bench: Run, lakehouse: Path, table: ManyFiles, commits: int) -> None:
    """Has outside readers look at the version after so many commits."""
    later = max(0, commits - table.commits)
    files = table.files // table.commits * (commits - later) + LATER_FILES * later
    question = f"Version {commits - 1} of the shortcut to {table.files} files"
    bench.agree(question, "the generator", (files, 2 * files, sum(range(2 * files)), [(files,)]))
    with Worker() as worker:
        found = worker.call(read_shortcut, lakehouse / "Tables/events", commits - 1, files).answer
    bench.agree(question, "the Delta side", found)


def run(bench: Run) -> None:
    table = many_files(100_000, bench.quick)
    lakehouse = bench.time(SYNC, "sandur", partial(create_shortcut, table))
    for commits in [table.commits // 3, table.commits]:
        check_shortcut(bench, lakehouse, table, commits)
    if bench.wants("pyiceberg"):
        with Worker() as worker:
            worker.call(exec, "import pyiceberg.table, pyiceberg.io.pyarrow")
            bench.agree(LISTING, "the generator", table.files)
            listing = partial(worker.call, planning.in_pyiceberg, table, None)
            bench.agree(LISTING, "pyiceberg", bench.time(LISTING, "pyiceberg", listing, runs=3))


CASE = Case(
    "The first sync of 100,000 files in 1,000 snapshots",
    run,
    [Faster(SYNC, "pyiceberg", peer_step=LISTING), Faster(SYNC, "xtable", 20), Memory(SYNC, 300)],
)

"""`sandur shortcut sync` after each of 100 more commits of 10 files. The mean has a checkpoint in it."""

import statistics

from ..case import Case, Run
from ..many_files import LATER_COMMITS, ManyFiles, many_files
from ..measure import Sample, sandur
from ..targets import Within
from .first_sync import check_shortcut, create_shortcut


def follow(bench: Run, table: ManyFiles) -> Sample:
    table.show(0)
    lakehouse = create_shortcut(table).answer
    samples = []
    for later in range(1, LATER_COMMITS + 1):
        table.show(later)
        samples.append(sandur(lakehouse, "shortcut", "sync"))
    check_shortcut(bench, lakehouse, table, table.commits + LATER_COMMITS)
    return Sample(statistics.mean(s.seconds for s in samples), max(s.peak_mb or 0 for s in samples))


def run(bench: Run) -> None:
    tables = {f"{files:,} files": many_files(files, bench.quick) for files in [10_000, 100_000]}
    rounds = [[follow(bench, table) for table in tables.values()] for _ in range(1 if bench.quick else 3)]
    for step, samples in zip(tables, zip(*rounds, strict=True), strict=True):
        bench.record(step, "sandur", samples)


CASE = Case("The sync of one more commit", run, [Within("100,000 files", 1.5, peer_step="10,000 files")])

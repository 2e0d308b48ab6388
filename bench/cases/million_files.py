"""Planning and the first sync again, with ten times the files."""

from functools import partial

from ..case import Case, Run
from ..many_files import many_files
from ..targets import Within
from .first_sync import check_shortcut, create_shortcut
from .planning import in_sandur

STEPS = ["planning", "planning with a filter", "first sync"]


def run(bench: Run) -> None:
    for files in [100_000, 1_000_000]:
        table = many_files(files, bench.quick)
        plain, filtered, sync = (f"{step}, {files:,}" for step in STEPS)
        for step, below, kept in [(plain, None, table.files), (filtered, 100, 50)]:
            bench.agree(step, "the generator", kept)
            bench.agree(
                step, "sandur", bench.time(step, "sandur", partial(in_sandur, table, below), warm_up=1)
            )
        lakehouse = bench.time(sync, "sandur", partial(create_shortcut, table), runs=3, warm_up=1)
    check_shortcut(bench, lakehouse, table, table.commits)


CASE = Case(
    "From 100,000 files to 1,000,000",
    run,
    [Within(f"{step}, 1,000,000", 10, peer_step=f"{step}, 100,000") for step in STEPS],
)

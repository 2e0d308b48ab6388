"""The same random statements run in Spark alone, in Sandur alone, and in the two by turns on one table.

Run it longer with, for example, --seeds 0:50 --steps 30. A failure shows the statements that led to it.
"""

from judges.truth import Truth, current_snapshot
from support.workload import Workload

# Other seeds than those of the random histories, for other statements.
FIRST_SEED = 1_000_000


def test_the_engines_agree_after_every_statement(lake, spark, random_seed, steps):
    workload = Workload(FIRST_SEED + random_seed)
    snapshots = {"theirs": [], "ours": [], "turns": []}

    def run(step):
        turn = workload.random.choice([lake, spark])
        print(f"{step.sql('turns', snapshots['turns'])}; -- by {type(turn).__name__}")
        for table, engine in [("theirs", spark), ("ours", lake), ("turns", turn)]:
            engine.sql(step.sql(table, snapshots[table]))
        return turn

    run(workload.create())
    lake.sql("CALL system.create_shortcut('lake.ours')", "CALL system.create_shortcut('lake.turns')")
    for step in workload.steps(steps):
        if run(step) is spark:
            lake.run("shortcut", "sync", "turns")
        truth = Truth(spark, "theirs", workload)
        truth.check_sandur(lake, ["ours", "turns", "delta.ours", "delta.turns"])
        snapshots["theirs"].append(truth.snapshot)
        for table in ("ours", "turns"):
            truth.check_spark(spark, table)
            truth.check_delta_kernel(lake.shortcut_path(table))
            snapshots[table].append(current_snapshot(spark, table))

    truth.check_spark(spark, "delta.`Tables/turns`")
    lake.run("shortcut", "verify", "--all-versions")

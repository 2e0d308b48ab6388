"""Spark makes a random history, which Sandur reads and a shortcut follows at random points.

Run it longer with, for example, --seeds 0:50 --steps 30. A failure shows the statements that led to it.
"""

from support import same_rows
from support.readers import duckdb_delta_rows
from support.shortcuts import snapshot_ids
from support.truth import Truth
from support.workload import Workload


def test_every_version_holds_sparks_rows(lake, spark, random_seed, pytestconfig):
    workload = Workload(random_seed)
    choose = workload.random.choice
    layout = choose(["linked", "in-place"])  # DuckDB cannot follow absolute paths
    shortcut = lake.shortcut_path("t") if layout == "linked" else lake.table_path("t")
    options = ["--layout", layout, "--deletes", choose(["vectors", "vectors", "rewrite"])]
    options += choose([[], [], ["--column-mapping", "none"], ["--column-mapping", "id"]])
    truths = []

    def run(step):
        statement = step.sql("t", [truth.snapshot for truth in truths])
        print(f"{statement};")
        spark.sql(statement)

    def sync():
        arguments = ["sync"] if (shortcut / "_delta_log").exists() else ["create", "lake.t", *options]
        print("-- sandur shortcut", *arguments)
        lake.run("shortcut", *arguments)
        truths[-1].check_delta_kernel(shortcut)
        truths[-1].check_sandur(lake, ["delta.t"])

    run(workload.create())
    for step in workload.steps(pytestconfig.getoption("steps")):
        run(step)
        truths.append(Truth(spark, "t", workload))
        truths[-1].check_sandur(lake, ["t"])
        if workload.random.random() < 0.3:
            sync()
    sync()
    truths[-1].check_spark(spark, f"delta.`{shortcut}`")

    # A snapshot is read with the schema that it was written in, which is the first that it was seen with.
    for snapshot, truth in {truth.snapshot: truth for truth in reversed(truths)}.items():
        truth.check_sandur(lake, [f"t VERSION AS OF {snapshot}"])

    # A Delta version may show its snapshot in any schema that the table had while that one was current.
    published = snapshot_ids(shortcut)
    for version, snapshot in enumerate(published):
        rows = duckdb_delta_rows(shortcut, version=version)
        fitting = [
            truth
            for truth in truths
            if truth.snapshot == snapshot
            and truth.rows.columns == rows.columns
            and same_rows(rows, truth.rows)
        ]
        assert fitting, f"version {version}, of snapshot {snapshot}, has {rows.columns}: {rows}"
        fitting[0].check_delta_kernel(shortcut, version)
    assert set(spark.sql("SELECT snapshot_id FROM lake.t.history WHERE is_current_ancestor").column()) <= set(
        published
    )
    lake.run("shortcut", "verify", "--all-versions")

"""Spark makes a random history, which Sandur reads and a shortcut follows at random points.

Run it longer with, for example, --seeds 0:50 --steps 30. A failure shows the statements that led to it.
"""

from judges.readers import duckdb_delta_rows
from judges.truth import Truth
from support import same_rows
from support.shortcuts import snapshot_ids
from support.workload import Workload

# Seeds take these in turn; their number is odd, so that each meets both format versions.
OPTIONS = [
    [],
    ["--layout=in-place"],
    ["--deletes=rewrite", "--column-mapping=none"],
    ["--layout=absolute", "--column-mapping=id"],
    ["--type-widening"],
    ["--deletes=rewrite"],
    ["--column-mapping=none"],
]


def test_every_version_holds_sparks_rows(lake, spark, random_seed, steps):
    workload = Workload(random_seed)
    options = OPTIONS[random_seed % len(OPTIONS)]
    shortcut = lake.table_path("t") if "--layout=in-place" in options else lake.shortcut_path("t")
    # DuckDB is the faster judge, but follows neither absolute paths nor field ids.
    by_spark = "--column-mapping=id" in options
    truths = []

    def run(step):
        statement = step.sql("t", [truth.snapshot for truth in truths])
        print(f"{statement};")
        spark.sql(statement)

    def sync():
        arguments = ["sync"] if (shortcut / "_delta_log").exists() else ["create", "lake.t", *options]
        print("-- sandur shortcut", *arguments)
        lake.run("shortcut", *arguments)
        check_version(truths[-1], len(snapshot_ids(shortcut)) - 1)
        truths[-1].check_sandur(lake, ["delta.t"])

    def read_version(version):
        if by_spark:
            return spark.sql(f"SELECT * FROM delta.`{shortcut}` VERSION AS OF {version}")
        return duckdb_delta_rows(shortcut, version=version)

    def check_version(truth, version):
        if by_spark:
            truth.check_spark(spark, f"delta.`{shortcut}` VERSION AS OF {version}")
        else:
            truth.check_delta_kernel(shortcut, version)

    run(workload.create())
    for step in workload.steps(steps):
        run(step)
        truths.append(Truth(spark, "t", workload))
        truths[-1].check_sandur(lake, ["t"])
        if workload.random.random() < 0.3:
            sync()
    sync()
    if "--type-widening" not in options:
        truths[-1].check_spark(spark, f"delta.`{shortcut}`")

    # A snapshot is read with the schema that it was written in, which is the first that it was seen with.
    for snapshot, truth in {truth.snapshot: truth for truth in reversed(truths)}.items():
        truth.check_sandur(lake, [f"t VERSION AS OF {snapshot}"])

    # A Delta version may show its snapshot in any schema that the table had while that one was current.
    published = snapshot_ids(shortcut)
    for version, snapshot in enumerate(published):
        rows = read_version(version)
        alike = [t for t in truths if t.snapshot == snapshot and t.rows.columns == rows.columns]
        fitting = [truth for truth in alike if same_rows(rows, truth.rows)]
        assert fitting, f"version {version}, of snapshot {snapshot}, has {rows.columns}: {rows}"
        check_version(fitting[0], version)
    assert set(spark.sql("SELECT snapshot_id FROM lake.t.history").column()) == set(published)
    lake.run("shortcut", "verify", "--all-versions")

"""examples/walkthrough.sql in a new process and an empty folder. PyIceberg does only its Iceberg half."""

import json
import sys
from functools import partial

from .. import ROOT, engines
from ..case import Case, Run
from ..folders import scratch
from ..measure import Sample, process, sandur
from ..targets import Faster

STEP = "walkthrough"


def walk(engine: str) -> Sample:
    lakehouse = scratch("walkthrough")
    if engine == "sandur":
        return sandur(lakehouse, "sql", "--format=jsonl", "-f", ROOT / "examples/walkthrough.sql")
    script = ROOT / f"bench/scripts/walkthrough_{engine}.py"
    settings = json.dumps(engines.spark_settings(lakehouse))
    return process([sys.executable, script, settings], cwd=lakehouse, env=engines.SPARK_ENVIRONMENT)


def run(bench: Run) -> None:
    for engine in filter(bench.wants, ["sandur", "pyiceberg", "spark"]):
        output = bench.time(STEP, engine, partial(walk, engine), runs=15)
        rows = [json.loads(line) for line in output.splitlines()]
        bench.agree("The snapshots", engine, sum("committed_at" in row for row in rows))
        glaciers = [row for row in rows if "id" in row]
        bench.agree("The Iceberg side", engine, glaciers[:7])
        if engine != "pyiceberg":
            bench.agree("The Delta side", engine, glaciers[7:])


CASE = Case("The walkthrough", run, [Faster(STEP, "spark", 100), Faster(STEP, "pyiceberg", 8)])

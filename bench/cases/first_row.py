"""From the start of Python to the first row of a PySpark session."""

import json
import sys
import time
from functools import partial

from .. import ROOT, engines
from ..case import Case, Run
from ..folders import scratch
from ..measure import Sample, process
from ..targets import Faster

STEP = "first row"


def first_row(engine: str) -> Sample:
    lakehouse = scratch("first_row")
    script = ROOT / f"bench/scripts/first_row_{engine}.py"
    start = time.time()
    sample = process(
        [sys.executable, script, json.dumps(engines.spark_settings(lakehouse))],
        cwd=lakehouse,
        env=engines.SPARK_ENVIRONMENT,
    )
    row, then = json.loads(sample.answer)
    return Sample(then - start, sample.peak_mb, row)


def run(bench: Run) -> None:
    for engine in filter(bench.wants, ["sandur", "spark"]):
        bench.agree(STEP, engine, bench.time(STEP, engine, partial(first_row, engine), runs=7))


CASE = Case("A PySpark session, to its first row", run, [Faster(STEP, "spark", 8)])

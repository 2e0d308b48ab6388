"""DataFrame programs give the rows, names and types that they give on Spark, and PySpark's doctests hold."""

import json
import subprocess
import sys

import pytest

from judges.dataframes import programs
from support.connect import CLIENTS, client_environment, run_client, serve

CSV = """code,n,x,day,at,ok,big,text
007,1,1.5,2024-02-29,2024-02-29 10:00:00,true,3000000000,"a,b"
12,x,2,2024-03-01,2024-03-01,FALSE,1,
"""
JSON = '{"b": "x", "a": 1, "s": {"z": [1.5], "y": true}}\n{"a": 2, "day": "2024-01-01"}\n'


@pytest.fixture(scope="module")
def files(module_lake):
    folder = module_lake.path / "Files"
    folder.mkdir(exist_ok=True)
    (folder / "cells.csv").write_text(CSV)
    (folder / "rows.json").write_text(JSON)
    for kind, text in (("csv", "a\n1\n"), ("json", '{"a": 1}\n')):
        for part in ("year=2023/open=true", "year=2024/open=false"):
            (folder / kind / part).mkdir(parents=True)
            (folder / kind / part / f"rows.{kind}").write_text(text)
    return folder


@pytest.fixture(scope="module")
def sparks_outcomes(module_spark, files):
    code = "from judges.dataframes import outcomes; result = outcomes(spark, files)"
    return module_spark.python(code, files=files)


@pytest.mark.parametrize("client", CLIENTS)
def test_programs_give_what_they_give_on_spark(module_lake, files, sparks_outcomes, client):
    code = f"import json, judges.dataframes as d; print(json.dumps(d.outcomes(spark, {str(files)!r})))"
    with serve(module_lake) as server:
        outcomes = json.loads(run_client(code, server.url, client))

    def comparable(outcome):
        if isinstance(outcome, dict):
            return outcome["raised"]
        return json.dumps(outcome).replace("bytearray(b'\\\\x00')", "b'\\\\x00'")  # PySpark 4 gives bytes

    assert len(programs()) >= 60
    assert sum(isinstance(outcome, dict) for outcome in sparks_outcomes) == 6  # those that should fail
    differences = [
        f"{program}\n  Sandur: {ours}\n  Spark:  {theirs}"
        for program, ours, theirs in zip(programs(), outcomes, sparks_outcomes, strict=True)
        if comparable(ours) != comparable(theirs)
    ]
    assert not differences, "\n".join(differences)


def test_pysparks_doctests_pass_or_are_refused(lake):
    with serve(lake) as server:
        command = [sys.executable, "-m", "judges.doctests", server.url]
        output = subprocess.check_output(
            command, text=True, env={**client_environment(), "TMPDIR": str(lake.path)}
        )
    modules = {tally["module"]: tally for tally in map(json.loads, output.splitlines())}
    for name, tally in modules.items():
        print(
            f"{name}: {tally['passed']} of {tally['examples']}, and {len(tally['reordered'])} but for order or last digits"
        )
    # These print a query plan, partition numbers, or which parts of a nested value can be NULL.
    apart = (
        "explain:",
        "hint:",
        "monotonically_increasing_id:",
        "approx_percentile: df.select",
        "percentile_approx: df.select",
        "arrays_zip: df.printSchema",
        "map_entries: df.printSchema",
    )
    wrong = [
        example for tally in modules.values() for example in tally["wrong"] if not example.startswith(apart)
    ]
    assert not wrong, "\n".join(wrong)
    assert modules["column"]["passed"] >= 0.9 * modules["column"]["examples"]
    assert sum(t["passed"] for t in modules.values()) >= 0.65 * sum(t["examples"] for t in modules.values())

"""In sandur.spark(), a program gives what it gives on classic PySpark, and a loop may make thousands of steps."""

import json
import textwrap
from pathlib import Path

import pytest
from deltalake import DeltaTable

from support import Lake
from support.connect import CLIENTS, WITH_DELTA, run_client, serve

# Runs in both, and gives `programs` more names.
OUTCOMES = """
    import functools, pandas, pyspark.sql
    from pyspark import errors
    from judges import dataframes

    def raised(call, text=""):
        try:
            call()
        except Exception as error:
            kinds = (errors.AnalysisException, errors.IllegalArgumentException, TypeError, ValueError, AttributeError)
            return [kind.__name__ for kind in kinds if isinstance(error, kind)] or repr(error), text in str(error)

    spark.conf.set("spark.sql.execution.arrow.pyspark.enabled", "true")  # as in Fabric
    more = dict(sc=getattr(spark, "sparkContext", None), pandas=pandas, sql=pyspark.sql, reduce=functools.reduce, raised=raised)
    names = dataframes._names(spark, files) | more | {"one": spark.range(0, 1000, 1, 1)}
    result = [dataframes._outcome(program, dict(names)) for program in programs]
"""


def start(lake):
    return f"import sandur; spark = sandur.spark({str(lake.path)!r})\n"


def programs_in(name, long):
    text = Path(__file__).with_name(name).read_text(encoding="utf-8")
    lines = (text if long else text.partition("# Long")[0]).splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def assert_same_outcomes(programs, sparks_outcomes, client, prelude="", url=None):
    code = prelude + f"programs, files = {programs!r}, 'Files'\n" + textwrap.dedent(OUTCOMES)
    outcomes = json.loads(run_client(code + "import json; print(json.dumps(result))", url, client))
    differences = [
        f"{program}\n  Sandur: {ours}\n  Spark:  {theirs}"
        for program, ours, theirs in zip(programs, outcomes, sparks_outcomes, strict=True)
        if ours != theirs or isinstance(theirs, dict)
    ]
    assert not differences, "\n".join(differences)


@pytest.fixture(scope="module")
def programs(long):
    return programs_in("classic_programs.txt", long)


@pytest.fixture(scope="module")
def sparks_outcomes(module_recorded_spark, programs):
    return module_recorded_spark.python(OUTCOMES, programs=programs, files="/nonexistent")


@pytest.mark.parametrize("client", CLIENTS)
def test_programs_give_what_they_give_on_classic_spark(delta_lake, programs, sparks_outcomes, client):
    assert_same_outcomes(programs, sparks_outcomes, client, start(delta_lake))


@pytest.mark.parametrize("served", [False, pytest.param(True, marks=pytest.mark.sanitized)])
def test_the_calls_of_pyspark_4_give_what_they_give_on_spark(delta_lake, module_recorded_spark, served):
    programs = programs_in("spark4_programs.txt", True)
    expected = module_recorded_spark.python(OUTCOMES, programs=programs, files="/nonexistent")
    if not served:
        return assert_same_outcomes(programs, expected, WITH_DELTA, start(delta_lake))  # that is PySpark 4.1
    with serve(delta_lake) as server:
        assert_same_outcomes(programs, expected, "4", url=server.url)


LOOPS = """
    from functools import reduce
    from pyspark.sql import functions as F
    from pytest import raises

    def loop(step, frame, count=steps):
        return reduce(step, range(count), frame)

    base = spark.range(3)
    assert loop(lambda f, i: f.withColumn("id", F.col("id") + 1), base).collect() == [(steps + n,) for n in range(3)]
    wide = loop(lambda f, i: f.withColumn(f"c{i}", base.id + i), base)
    assert wide.collect()[2] == (2, *range(2, steps + 2)) and wide.columns[-1] == f"c{steps - 1}"
    rows = loop(lambda f, i: f.union(spark.createDataFrame([(i,)], "id long")), base)
    assert [row.id for row in rows.collect()] == [0, 1, 2, *range(steps)]
    mixed = base.sort(F.desc("id")).withColumn("n", base.id)
    mixed = loop(lambda f, i: f.withColumn("n", f.n + 1).filter(F.col("n") > i), mixed, steps // 4)
    assert mixed.collect() == [(n, n + steps // 4) for n in (2, 1, 0)]
    mixed.write.saveAsTable("mixed")
    mixed.createTempView("v")
    assert spark.sql("SELECT count(*) FROM v JOIN mixed USING (id, n)").first()[0] == 3

    from pyspark.sql import Observation
    seen = Observation()
    spark.range(5).join(spark.table("mixed"), "id", "anti").observe(seen, F.count("*")).createTempView("news")
    spark.sql("INSERT INTO mixed SELECT id, 0 FROM news")
    with raises(Exception, match="not supported after MERGE, or a write in SQL"):
        seen.get

    doubling = loop(lambda f, i: f.withColumn("id", F.when(f.id > 0, f.id + 1).otherwise(f.id)), base, 40)
    assert doubling.filter("id > 41").collect() == [(42,)]

    with raises(Exception, match="no column nothing"):
        loop(lambda f, i: f.withColumn("x", F.col("nothing" if i == 350 else "id")), base, 400).count()
    with raises(Exception, match="20000 steps in a row, and 100000 steps .* localCheckpoint"):
        loop(lambda f, i: f.union(f), base, 40).count()
    assert loop(lambda f, i: f.union(f).limit(5).localCheckpoint(), base, 20).count() == 5
    with raises(AttributeError, match="RDD.reduceByKey is not supported.*--master"):
        base.rdd.reduceByKey(max)
"""


def test_a_loop_may_make_thousands_of_steps(tmp_path, long):
    for client in CLIENTS if long else ["3.5"]:
        code = start(Lake(tmp_path / client)) + f"steps = {5000 if long else 550}\n"
        run_client(code + textwrap.dedent(LOOPS), client=client)


@pytest.mark.sanitized
def test_a_shared_server_observes_samples_and_keeps_metadata(delta_lake):
    with serve(delta_lake) as server:
        run_client(
            """
            from pyspark.sql import Observation
            rows = spark.range(3000).join(spark.range(3000).withColumn("m", F.create_map("id", "id")), "id")
            parts = [[row.id for row in part.collect()] for part in rows.randomSplit([3.0, 1.0])]
            assert sorted(parts[0] + parts[1]) == list(range(3000)) and 600 < len(parts[1]) < 900
            copies = rows.sample(True, 50.0)
            assert copies.count() == copies.count() and 147_000 < copies.count() < 153_000

            noted = rows.select(F.col("id").alias("id", metadata={"comment": "Key", "pii": True, "delta.x": 1}))
            seen = Observation()
            noted.localCheckpoint().observe(seen, F.count("*").alias("n")).write.saveAsTable("noted")
            assert seen.get == {"n": 3000}
            spark.sql("CREATE TABLE copied AS SELECT id AS other FROM noted")
            assert spark.table("copied").schema["other"].metadata == {"comment": "Key", "pii": True}
            assert spark.table("noted").sameSemantics(spark.table("noted"))
            assert not spark.table("noted").sameSemantics(spark.table("copied"))
            """,
            server.url,
            "4",
        )
    [field] = DeltaTable(delta_lake.path / "Tables/copied").schema().fields
    assert field.metadata == {"comment": "Key", "pii": True}

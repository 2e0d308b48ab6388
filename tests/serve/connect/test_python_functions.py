"""Python functions give what they give on Spark, in workers that come and go as they should."""

import json
import sys
import time
from pathlib import Path

import pytest

from support import ROOT
from support.connect import CLIENTS, client_environment, run_client, serve

PROGRAMS = (ROOT / "tests/support/python_programs.py").read_text(encoding="utf-8")


def has_ended(pid, seconds=20):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        try:
            if Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z":
                return True
        except (FileNotFoundError, ProcessLookupError):
            return True
        time.sleep(0.02)
    return False


@pytest.fixture(scope="module")
def sparks_outcomes(module_recorded_spark, long):
    code = "names = {'__name__': 'programs'}; exec(programs, names); result = names['outcomes'](spark, long)"
    return module_recorded_spark.python(code, programs=PROGRAMS, long=long)


@pytest.mark.sanitized
def test_programs_give_what_they_give_on_spark(lake, sparks_outcomes, long):
    # Each program runs, since here that is quick. Spark judges only some unless the tests are long.
    code = f"""
        import json
        names = {{"__name__": "programs"}}
        exec({PROGRAMS!r}, names)
        print(json.dumps(names["outcomes"](spark, True)))
    """
    for client in CLIENTS if long else ["3.5"]:
        lake.env.update(client_environment(client), PYSPARK_PYTHON=sys.executable)
        with serve(lake, "--allow-python") as server:
            outcomes = json.loads(run_client(code, server.url, client))
        assert len(sparks_outcomes) >= 8
        assert {name: outcomes[name] for name in sparks_outcomes} == sparks_outcomes
        assert [name for name, outcome in outcomes.items() if outcome == ["fails"]] == [
            "decimal_too_large",
            "short_result",
            "wrong_columns",
            "mixed_aggregates",
        ]


def test_workers_of_a_private_session(tmp_path):
    (tmp_path / "code").mkdir()
    (tmp_path / "code/own.py").write_text("def triple(n):\n    return 3 * n\n")
    (tmp_path / "code/note.txt").write_text("seen")
    output = run_client(f"""
        import os, signal, sys, threading, time
        import pandas as pd, sandur
        from pyspark.errors import PythonException
        from pyspark.sql import functions as F
        from pytest import raises

        spark = sandur.spark({str(tmp_path / "lake")!r}, {{"spark.sandur.threads": 2}})
        values = lambda frame: [row[0] for row in frame.collect()]

        # The client's modules, folder and variables are those of now.
        os.chdir({str(tmp_path / "code")!r}); sys.path.append("."); os.environ["GLACIER"] = "Rhone"
        import own
        around = F.udf(lambda: print("noise") or open("note.txt").read() + os.environ["GLACIER"] + sys.stdin.read())
        assert spark.range(2, 3).select(F.udf(own.triple, "int")("id"), around()).first() == (6, "seenRhone")

        # A slow function gets each core, and the next query the same workers.
        pids = spark.range(8).select(F.udf(lambda _: time.sleep(0.03) or os.getpid(), "int")("id"))
        workers = set(values(pids))
        while len(workers) < 2: workers |= set(values(pids))
        assert set(values(pids)) <= workers and len(workers) == 2

        # Rows keep their order, also where the first batch is the slowest.
        def late_first(batches):
            for batch in batches:
                time.sleep(0.2 if batch.id[0] == 0 else 0)
                yield batch.assign(id=batch.id + 1)
        many = spark.range(45_000).mapInPandas(late_first, "id long").select(F.udf(lambda n: -n, "long")("id"))
        assert many.toPandas().iloc[:, 0].tolist() == list(range(-1, -45_001, -1))
        assert values(spark.range(10**12).mapInArrow(lambda batches: batches, "id long").limit(2)) == [0, 1]

        # A group is whole and in order, though its rows come from a union and in many batches.
        halves = spark.range(5000).union(spark.range(5000, 9000))
        whole = lambda group: pd.DataFrame([[len(group) * group.id.is_monotonic_increasing]])
        assert values(halves.groupBy(F.col("id") % 2).applyInPandas(whole, "n int")) == [4500, 4500]
        assert values(halves.groupBy().applyInPandas(whole, "n int")) == [9000]
        count = lambda batches: [pd.DataFrame([[sum(map(len, batches))]])]
        assert values(halves.coalesce(1).mapInPandas(count, "n int")) == [9000]

        # Each row is seen once, and only if the filters leave it.
        def noted(n):
            with open("calls", "a") as calls: calls.write(f"{{n}} ")
            return n
        call = F.udf(noted, "long")("id")
        seen = spark.range(9).where(F.col("id").cast("string").rlike("[2-5]"))
        seen = seen.select(F.nullif(call, F.lit(2)).alias("a"), call.alias("b"))
        assert sorted(values(seen.where("a BETWEEN 3 AND 4").join(spark.range(9), F.expr("id = b")))) == [3, 4]
        assert sorted(open("calls").read().split()) == ["2", "3", "4", "5"]

        # Writes, and one that fails.
        spark.udf.register("triple", own.triple, "long")
        spark.udf.register("inverse", lambda n: 6 // n, "long")
        spark.sql("CREATE TABLE t AS SELECT id, triple(id) AS n FROM range(3)")
        spark.sql("INSERT INTO t VALUES (triple(1), 0)")
        spark.sql("UPDATE t SET n = inverse(id) WHERE id > 0 AND inverse(id) > 2")
        spark.sql("MERGE INTO t USING range(1, 3) s ON t.id = triple(s.id) WHEN MATCHED THEN UPDATE SET n = triple(s.id) "
                  "WHEN NOT MATCHED THEN INSERT (id, n) VALUES (triple(s.id), 1)")
        spark.sql("DELETE FROM t WHERE triple(id) = 6")
        with raises(PythonException, match="(?s)inverse failed.*in <lambda>.*ZeroDivisionError"):
            spark.sql("INSERT INTO t SELECT id, inverse(id) FROM t")
        assert sorted(map(tuple, spark.table("t").collect())) == [(0, 0), (1, 6), (3, 3), (6, 1)]
        with raises(Exception, match="other writers lack"): spark.sql("ALTER TABLE t ADD CONSTRAINT c CHECK (triple(n) >= 0)")

        def verbose(): raise ValueError("é" * 20_000 + " the end")
        with raises(PythonException, match="(?s)in verbose.*ValueError.*the end"):
            spark.range(1).select(F.udf(verbose)()).collect()
        with raises(Exception, match="exited unexpectedly.*signal 9"):
            spark.range(1).select(F.udf(lambda: os.kill(os.getpid(), signal.SIGKILL))()).collect()

        def stuck(name):
            with open(name + ".new", "w") as file: file.write(str(os.getpid()))
            os.rename(name + ".new", name)
            sum(range(10**15))  # which never lets go of the interpreter's lock
        def once_stuck(name, action):
            def wait():
                while not os.path.exists(name): time.sleep(0.01)
                action()
            threading.Thread(target=wait).start()
            return spark.range(1).select(F.udf(stuck)(F.lit(name)))
        with raises(Exception, match="OPERATION_CANCELED"): once_stuck("cancelled", spark.interruptAll).collect()
        assert values(spark.sql("SELECT triple(2)")) == [6]
        assert not os.path.exists("/proc/" + open("cancelled").read())

        def die():
            print(open("orphan").read(), flush=True)
            spark._server._process.kill()
            os._exit(0)
        once_stuck("orphan", die).collect()
    """)
    assert has_ended(int(output))


def test_a_shared_server_runs_no_code_unless_told_to(lake, tmp_path):
    code = f"""
        from pytest import raises
        class Mark:
            def __reduce__(self): return open, ({str(tmp_path / "unpickled")!r}, "w")
            def __call__(self, *args): pass
        class Table:
            def eval(self): pass
        rows = spark.range(1)
        for attempt in [
            lambda: rows.select(F.udf(Mark())("id")).collect(),
            lambda: rows.mapInPandas(Mark(), "id long").collect(),
            lambda: rows.groupBy("id").applyInPandas(lambda rows: rows, "id long").collect(),
            lambda: spark.udf.register("f", Mark()),
            lambda: spark.addArtifact({str(ROOT / "tests/support/rows.py")!r}, pyfile=True),
            lambda: F.udtf(Table, returnType="id long")().collect(),
        ]:
            with raises(Exception, match="--allow-python"): attempt()
    """
    with serve(lake) as server:
        run_client(code, server.url)
    assert not (tmp_path / "unpickled").exists()


def test_pyspark_4_on_a_shared_server(lake, tmp_path):
    code = f"""
        import os, pyarrow as pa
        rows = spark.createDataFrame([(1, 2), (1, 3), (2, 4)], "k int, n int")
        values = lambda frame: [tuple(row) for row in frame.collect()]

        def summed(key, table): return pa.table({{"n": [sum(table["n"].to_pylist())], "k": [key[0].as_py()]}})
        assert values(rows.groupBy("k").applyInArrow(summed, "k long, n long")) == [(1, 5), (2, 4)]
        def sizes(left, right): return pa.table({{"a": [len(left)], "b": [len(right)]}})
        both = rows.groupBy("k").cogroup(rows.where("k = 1").groupBy("k"))
        assert values(both.applyInArrow(sizes, "a long, b long")) == [(2, 2), (1, 0)]
        assert values(rows.select(F.udf(lambda a, b: a - b, "int")(b="k", a="n"))) == [(1,), (2,), (2,)]
        assert values(rows.select(F.arrow_udf(pa.compute.negate, "int")("n"))) == [(-2,), (-3,), (-4,)]

        @F.udtf(returnType="i int")
        class Evens:
            def eval(self, n): yield from [(n // 2,)] if n % 2 == 0 else []
        assert values(rows.lateralJoin(Evens(F.col("n").outer()), how="left")) == [(1, 2, 1), (1, 3, None), (2, 4, 2)]

        def note(text):
            with open({str(tmp_path / "notes")!r}, "a") as notes: notes.write(str(text))
        rows.foreach(lambda row: note(row.n))
        rows.foreachPartition(lambda part: note([row.k for row in part]))

        pid, variables = spark.range(1).select(F.udf(os.getpid)(), F.udf(lambda: str(os.environ))()).first()
        assert "PYTHONPATH" in variables and "hunter2" not in variables
        spark.stop()
        print(pid)
    """
    lake.env.update(client_environment("4"), PYSPARK_PYTHON=sys.executable)
    lake.env.update(SANDUR_TOKEN="hunter2", AWS_SECRET_ACCESS_KEY="hunter2")
    with serve(lake, "--allow-python") as server:
        assert has_ended(int(run_client(code, f"{server.url}/;sandur-token=hunter2", "4")))
    assert (tmp_path / "notes").read_text() == "234[1, 1, 2]"

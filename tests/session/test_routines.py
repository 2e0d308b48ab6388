"""SQL functions, variables, parameters and scripts, where Spark's own SQL tests do not reach."""

import json
import signal
import subprocess

import pytest

from support.cells import run_cells, write_notebook
from support.connect import client_environment
from support.replay import Replay
from support.transcripts import assert_transcript

LOOPS = """BEGIN
  DECLARE n, total INT DEFAULT 0;
  DECLARE log STRING DEFAULT '';
  outer_loop: WHILE true DO
    SET n = n + 1;
    IF n = 2 THEN ITERATE outer_loop; ELSEIF n > 4 THEN LEAVE outer_loop; END IF;
    FOR r AS SELECT id, CASE WHEN id > 1 THEN 'b' ELSE 'a' END AS begin FROM t WHERE id <= n ORDER BY id DESC DO
      CASE r.id WHEN 3 THEN ITERATE outer_loop; WHEN 1 THEN SET total = total + 10; ELSE SET total = total + 1; END CASE;
      SET log = log || r.begin;
    END FOR;
  END WHILE outer_loop;
  REPEAT SET n = n - 2; UNTIL n < 0 END REPEAT;
  l: LOOP inner_block: BEGIN DECLARE n INT DEFAULT 7; SET total = total + inner_block.n; LEAVE l; END; END LOOP;
  SELECT n, total, log;
END"""
HANDLERS = """BEGIN
  DECLARE log STRING DEFAULT '';
  BEGIN
    DECLARE EXIT HANDLER FOR SQLSTATE '42P01' SET log = log || 'state ';
    DECLARE EXIT HANDLER FOR UNRESOLVED_COLUMN BEGIN SET log = log || 'class '; END;
    DECLARE EXIT HANDLER FOR SQLEXCEPTION SET log = log || 'any ';
    BEGIN
      DECLARE EXIT HANDLER FOR TABLE_OR_VIEW_NOT_FOUND BEGIN SET log = log || 'inner '; SELECT nothing; END;
      SELECT * FROM nowhere;
    END;
  END;
  BEGIN
    DECLARE EXIT HANDLER FOR SQLEXCEPTION SET log = log || 'raised';
    SELECT raise_error('no') FROM t;
    SET log = 'not reached';
  END;
  SELECT log;
END"""
AS_IN_SPARK = [
    "CREATE TEMPORARY VIEW t AS SELECT * FROM VALUES (1, 'a'), (2, 'b'), (3, NULL) AS v(id, name)",
    "CREATE TEMPORARY FUNCTION name_of(k BIGINT) RETURN SELECT max(name) FROM t WHERE id = k",
    "CREATE TEMPORARY FUNCTION gap(x DOUBLE, by DOUBLE DEFAULT 0) RETURN x - x + by",
    "CREATE TEMPORARY FUNCTION above(x DOUBLE) RETURN (SELECT count(*) FROM t WHERE id > x) + x - x",
    "CREATE TEMPORARY FUNCTION upto(k INT) RETURNS TABLE (n BIGINT) RETURN SELECT id FROM t WHERE id <= k",
    "SELECT id, name_of(id + 1) AS a, name_of(length(name_of(id))) AS b, gap(by => id, x => 1) AS c FROM t ORDER BY id",
    "SELECT name_of(id % 2) AS a, name_of(sum(id)) AS b FROM t GROUP BY id % 2 ORDER BY a",
    "SELECT max(abs(g)) AS g, count(DISTINCT a) AS a FROM (SELECT gap(rand()) g, round(above(rand() * 3)) a FROM range(200))",
    "SELECT id, n FROM t, LATERAL upto(id - 1) ORDER BY id, n",
    "DECLARE v = 2",
    "DECLARE s = named_struct('f', array(1.5, NULL))",
    "CREATE TEMPORARY VIEW w AS SELECT id FROM t WHERE id >= v",
    "SET VAR v = v + 1",
    "SELECT id, typeof(1.5 * v) AS type, s.f[0] AS f FROM w",
    "SELECT 'it''s' AS a, \"say \"\"so\"\"\" AS b, 'a' 'b' AS c, '''' AS d,\u00a01 AS e",
    LOOPS,
    HANDLERS,
    "BEGIN DECLARE c = 'id'; SELECT IDENTIFIER(c) FROM t ORDER BY id DESC; SET c = 'name'; SHOW VIEWS; END",
]


@pytest.mark.sanitized
def test_answers_are_those_of_spark(delta_lake, recorded_delta_spark):
    assert delta_lake.queries(AS_IN_SPARK) == recorded_delta_spark.queries(AS_IN_SPARK)


def test_a_function_with_a_subquery_runs_also_where_spark_refuses_it(delta_lake):
    joins = [
        f"SELECT a.id, b.id AS other FROM t a {kind} JOIN t b ON name_of(a.id + 1) = b.name ORDER BY 1"
        for kind in ("INNER", "LEFT")
    ]
    others = ["SELECT id FROM t ORDER BY name_of(id) DESC", "VALUES (name_of(length(name_of(2))))"]
    assert delta_lake.queries([*AS_IN_SPARK[:2], *joins, *others])[2:] == [
        [(1, 2)],
        [(1, 2), (2, None), (3, None)],
        [(2,), (1,), (3,)],
        [("a",)],
    ]


def test_a_stored_function_is_kept_with_its_schema(delta_lake):
    lake = delta_lake
    lake.sql(
        "CREATE TABLE lib.rates AS SELECT 2 AS rate",
        "USE lib",
        "SET spark.sql.ansi.enabled = true",
        "CREATE FUNCTION Scaled(x INT, plus STRUCT<`a b`: INT> DEFAULT named_struct('a b', 0)) COMMENT 'by the rate' "
        "RETURN (SELECT max(rate) FROM rates) * x + plus.`a b` -- no more",
        "CREATE FUNCTION rows_of(n INT) RETURNS TABLE RETURN SELECT scaled(n) AS twice",
        "CREATE VIEW four AS SELECT * FROM rows_of(2)",
    )
    record = lake.path / "Files/_functions/lib/scaled.json"
    with Replay(lake.path) as session:
        session.run(
            "CREATE TEMPORARY VIEW rates AS SELECT 9 AS rate",
            "CREATE TEMPORARY FUNCTION scaled(x INT) RETURN 0",
        )
        assert session.run("SELECT lib.scaled(3), scaled(3), * FROM lib.four").lines == ["6\t0\t4"]
        assert session.attempt("SELECT lib.scaled(2147483647)").error_class == "ARITHMETIC_OVERFLOW"
        assert session.run("SHOW USER FUNCTIONS IN lib LIKE 's*'").lines == [
            "scaled",
            "spark_catalog.lib.scaled",
        ]
        assert "Comment: by the rate" in session.run("DESCRIBE FUNCTION lib.scaled").lines
        assert (
            session.attempt("CREATE FUNCTION lib.SCALED() RETURN 1").error_class == "ROUTINE_ALREADY_EXISTS"
        )

        record.write_text(json.dumps({**json.loads(record.read_text()), "format_version": 2}))
        assert "Use a newer Sandur" in session.attempt("SELECT lib.scaled(1)").error
        session.run("DROP VIEW lib.four", "DROP TABLE lib.rates", "DROP FUNCTION lib.scaled")
        assert session.attempt("DROP SCHEMA lib").error_class == "SCHEMA_NOT_EMPTY"
        session.run("DROP SCHEMA lib CASCADE")
    assert not list(lake.path.glob("Files/_functions/*/*"))


def test_parameters_stand_wherever_literals_can(tmp_path):
    """No judge: Delta's and Iceberg's parsers keep Spark from binding them there."""
    with Replay(tmp_path) as session:
        session.run(
            "DECLARE v = 2",
            "EXECUTE IMMEDIATE 'CREATE TABLE IDENTIFIER(?) (d DECIMAL(?, ?) COMMENT ?) TBLPROPERTIES (? = ?)' "
            "USING 't', 5, 1, 'it''s', 'k', 7",
            "EXECUTE IMMEDIATE 'INSERT INTO t VALUES (1 - :n), (:v), (9)' USING -2 AS n, v",
        )
        query = "'SELECT d, :a ''b'', INTERVAL :v DAY = INTERVAL 48 HOURS FROM t ORDER BY d LIMIT :v'"
        assert session.run(f"EXECUTE IMMEDIATE {query} USING 'a' AS a, v").lines == [
            "2.0\tab\ttrue",
            "3.0\tab\ttrue",
        ]
        assert session.run("DESCRIBE t").lines == ["d\tdecimal(5,1)\tit's"]
        assert session.run("SHOW TBLPROPERTIES t ('k')").lines == ["k\t7"]


def test_a_value_stays_a_value_in_what_is_stored(tmp_path):
    values = [
        r"'\\\' OR 1=1; -- $\{x} \0'",
        "-5",
        "-1.50",
        "double('NaN')",
        "1.1F",
        "X'00FF'",
        "timestamp_micros(1730622600000001)",
        "TIMESTAMP_NTZ '0001-02-03 04:05:06'",
        "INTERVAL '-1 02:03' DAY TO MINUTE",
        "INTERVAL '1-2' YEAR TO MONTH",
        "make_interval(1, 0, 0, -3, 0, 0, 0.5)",
        "map('k', named_struct('a`b: int>', CAST(array() AS array<date>), 'n', CAST(NULL AS struct<`x y`: int>)))",
    ]
    items = ", ".join(f"? AS c{index}" for index in range(len(values)))
    zone = "SET TIME ZONE 'America/Los_Angeles'"
    with Replay(tmp_path) as session:
        session.run(zone, f"EXECUTE IMMEDIATE 'CREATE VIEW v AS SELECT {items}' USING {', '.join(values)}")
        direct = session.run(
            "SELECT " + ", ".join(f"{value} AS c{index}" for index, value in enumerate(values))
        )
        assert session.attempt("EXECUTE IMMEDIATE 'SELECT * FROM IDENTIFIER(?)' USING 'v WHERE false'").error
    with Replay(tmp_path) as session:
        assert session.run(zone, "SELECT * FROM v") == direct


VIEWS_OF_VARIABLES = r"""
DECLARE v = 2
CREATE TEMPORARY VIEW w AS SELECT v
CACHE TABLE w
SET VAR v = 3
TABLE w => 3
BEGIN DECLARE v = 50; TABLE w; END => 50
BEGIN FOR SELECT int(id) AS v FROM range(8) ORDER BY id DO TABLE w; END FOR; END => 7
TABLE w => 3
DECLARE OR REPLACE v = 4
TABLE w => 4
DROP TEMPORARY VARIABLE v
TABLE w => UNRESOLVED_COLUMN.WITHOUT_SUGGESTION
BEGIN DECLARE n = 1; CREATE TEMPORARY VIEW own AS SELECT n; SET n = 2; TABLE own; END => 2
BEGIN DECLARE n = 1; CREATE VIEW kept AS SELECT n; END => INVALID_TEMP_OBJ_REFERENCE
DECLARE s = r'\n' || "'"
CREATE TABLE t (a STRING DEFAULT s) USING parquet => INVALID_DEFAULT_VALUE.UNRESOLVED_EXPRESSION
SET spark.sql.parser.escapedStringLiterals = true
EXECUTE IMMEDIATE 'CREATE VIEW kept AS SELECT ? AS a, INTERVAL ? DAY AS b' USING s, -3
SELECT a, string(b) FROM kept => \n', INTERVAL '-3' DAY
"""


def test_temporary_views_follow_variables_and_stored_ones_do_not(tmp_path):
    assert_transcript(tmp_path, VIEWS_OF_VARIABLES)


REFUSED = {
    "BEGIN SELECT 1 END": "ends each statement",
    "BEGIN SELECT 1;": "expected END",
    "BEGIN; SELECT 1": "each statement commits by itself",
    "BEGIN SELECT 1; DECLARE x INT; END": "ONLY_AT_BEGINNING",
    "BEGIN LOOP LEAVE nowhere; END LOOP; END": "INVALID_LABEL_USAGE.DOES_NOT_EXIST",
    "BEGIN a: BEGIN END b; END": "LABELS_MISMATCH",
    "BEGIN DECLARE EXIT HANDLER FOR MISTYPED SELECT 1; END": "CONDITION_NOT_FOUND",
    "BEGIN DECLARE CONTINUE HANDLER FOR SQLEXCEPTION SELECT 1; END": "CONTINUE_EXCEPTION_HANDLER",
    "BEGIN\n  IF 1 THEN SELECT 1; END IF; END": "not int (line 2, column 6)",
    "BEGIN DECLARE x = 1; EXECUTE IMMEDIATE 'SELECT x'; END": "UNRESOLVED_COLUMN",
    "BEGIN DECLARE EXIT HANDLER FOR SQLEXCEPTION SELECT 1; EXECUTE IMMEDIATE 'LOAD DATA'; END": "not supported",
    "EXECUTE IMMEDIATE again": "deep",
    "CREATE TABLE t (a STRING, CONSTRAINT c CHECK (a != again))": "no column again",
    "CREATE FUNCTION f() RETURN again": "INVALID_TEMP_OBJ_REFERENCE",
    "CREATE OR REPLACE TEMPORARY FUNCTION concat(a INT, b INT) RETURN 1": "cannot be replaced",
    "CREATE FUNCTION f AS 'a.Class'": "Java class",
}


def test_mistakes_are_named(tmp_path):
    with Replay(tmp_path) as session:
        session.run("DECLARE again = 'EXECUTE IMMEDIATE again'")
        errors = {statement: session.attempt(statement).error for statement in REFUSED}
    assert {statement: error for statement, error in errors.items() if REFUSED[statement] not in error} == {}


@pytest.mark.long
def test_functions_that_multiply_are_refused(tmp_path):
    with Replay(tmp_path) as session:
        session.run("CREATE TEMPORARY FUNCTION f0() RETURN 1")
        for level in range(1, 4):
            calls = ", ".join([f"f{level - 1}()"] * 30)
            outcome = session.attempt(f"CREATE TEMPORARY FUNCTION f{level}() RETURN greatest({calls})")
    assert "more than 20000 calls" in outcome.error


def test_ctrl_c_stops_a_loop(delta_lake):
    script = (
        "SELECT 1 AS a; BEGIN DECLARE EXIT HANDLER FOR SQLEXCEPTION SELECT 2; LOOP BEGIN END; END LOOP; END"
    )
    command = delta_lake.command("sql", "--format=jsonl", "-e", script)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=delta_lake.env, text=True, **pipes) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait() == 1
        assert "cancelled" in process.stderr.read().lower()


CELLS = """
---
%load_ext sandur
---
%%sql
CREATE FUNCTION twice(x INT) COMMENT 'doubles' RETURN 2 * x;
BEGIN
  CREATE TABLE runs (n INT);
  INSERT INTO runs VALUES (twice(1));
END;
---
import threading
from pyspark.sql import functions as F
once = spark.sql("BEGIN INSERT INTO runs VALUES (:n); SELECT count(*) AS n FROM runs; END", {"n": 3})
assert once.collect() == once.collect() == [(2,)]
runs = spark.table("runs").orderBy("n")
assert runs.select(F.call_function("twice", "n"), F.expr("twice(x => 1)")).collect() == [(4, 2), (6, 2)]
assert spark.sql("SELECT IDENTIFIER(:c) FROM runs WHERE n = :n", {"c": "n", "n": 3}).collect() == [(3,)]
assert spark.catalog.functionExists("twice") and not spark.catalog.functionExists("thrice")
assert spark.catalog.getFunction("twice").description == "doubles"
assert [(f.name, f.isTemporary) for f in spark.catalog.listFunctions(pattern="twi*|abs")] == [("twice", False), ("abs", True)]
---
ended = threading.Event()
def interrupt():
    while not ended.wait(0.05):
        spark.interruptAll()
thread = threading.Thread(target=interrupt)
thread.start()
try:
    assert "cancel" in str(refused(spark.sql, "BEGIN WHILE true DO SELECT 1; END WHILE; END")).lower()
finally:
    ended.set()
    thread.join()
"""


def test_notebooks_and_dataframes(delta_lake):
    run_cells(CELLS, delta_lake)


def test_check_passes_what_runs(delta_lake):
    lake = delta_lake
    lake.conf.clear()
    lake.env.update(client_environment())
    sql = ";\n".join([*AS_IN_SPARK, "BEGIN SELECT no_such(1); END"])
    write_notebook(
        lake.path / "main.ipynb", f"%%sql\n{sql}", "spark.sql('COMMENT ON TABLE t IS :c', {'c': 'x'})"
    )
    [finding] = lake.run("check", "main.ipynb", status=1).stdout.splitlines()
    assert finding.endswith("the function no_such")

"""ANSI mode over the columns of a stored table, judged by Spark. The golden files have mostly constants."""

import re

import pytest

from support import ROOT, Failure, assert_same_rows
from support.replay import Replay

ANSI = {"spark.sql.ansi.enabled": "true"}

# Several vectors of rows. Each tenth has a zero, an empty array, and text that is no number.
ROWS = """
    SELECT int(id) AS k, int(id % 7) AS a, int(id % 10) AS b, if(id % 10 = 0, 'n/a', string(id % 50)) AS s,
      if(id % 10 = 0, 'text', 'number') AS kind, array_repeat(int(id % 3), int(id % 10)) AS xs,
      if(id % 10 = 0, 1D, NULL) AS known, 9223372036854775807 - id AS big, CAST(id % 10 AS DECIMAL(5, 1)) AS p,
      CAST(9e37BD AS DECIMAL(38, 0)) AS wide
    FROM range(5000)"""
DIGITS = "s RLIKE '^[0-9]+$'"

GUARDED = [
    "SELECT count(*) FROM t WHERE b <> 0 AND a / b > 1",
    "SELECT count(*) FROM t WHERE b = 0 OR a % b = 1",
    "SELECT count(*) FROM t WHERE b + 0 <> 0 AND a div b > 1 AND 1 / p < 1",
    f"SELECT count(*) FROM t WHERE {DIGITS} AND int(s) > 5 AND 100 / (int(s) - 5) > 3",
    "SELECT count(*) FROM t WHERE upper(kind) = 'NUMBER' AND s = 7",
    "SELECT count(*) FROM t WHERE NOT (b <> 0 AND a / b > 1)",
    "SELECT count(*) FROM t WHERE (b > 5 AND a / b > 0.5) OR (b < 0 AND k / b > 0.5) OR (a = 1 AND b = 0)",
    "SELECT b <> 0 AND a / b > 1 AS x, b = 0 OR k / b > known AS y, count(*) FROM t GROUP BY ALL",
    "SELECT sum(int(coalesce(known, a / b))), sum(int(nvl(known + 1, k / b))) FROM t",
    "SELECT sum(CASE WHEN b > 0 THEN a div b END), sum(if(b = 0, 0, k div b)), sum(a div nullif(b, 0)) FROM t",
    "SELECT sum(a div b) FILTER (WHERE b > 0), max(int(s)) FILTER (WHERE kind = 'number') FROM t",
    f"SELECT sum(n) FROM (SELECT int(s) AS n FROM t WHERE {DIGITS}) WHERE n > 5",
    f"SELECT sum(n) FROM (SELECT int(s) AS n, s FROM t) WHERE {DIGITS} AND n > 5",
    "SELECT sum(x) FROM (SELECT xs[0] AS x, size(xs) AS n FROM t) WHERE n > 0",
    f"SELECT sum(n) FROM (SELECT int(s) AS n, k FROM t WHERE {DIGITS}) JOIN t USING (k) WHERE a > 1",
    f"WITH c AS (SELECT int(s) AS n, s FROM t) SELECT sum(n) FROM c WHERE {DIGITS} "
    "UNION ALL SELECT sum(n) FROM c WHERE s LIKE '1%'",
    "SELECT count(*) FROM t x JOIN t y ON x.k = y.k + 1 WHERE y.b <> 0 AND x.a / y.b > 1",
    "SELECT count(*) FROM t x JOIN (SELECT * FROM t WHERE b > 0) y ON x.k = y.k AND x.a / x.b > y.a - 3",
    "SELECT count(y.k) FROM t x LEFT JOIN t y ON x.k = y.k AND x.b <> 0 AND x.a / x.b > y.a - 3",
    "SELECT count(*) FROM t x LEFT JOIN (SELECT k, b + 1 AS n FROM t) y USING (k) WHERE 8 / coalesce(n, 0) > 1",
    "SELECT count(*) FROM t x LEFT JOIN t y USING (k) WHERE int(coalesce(string(y.b), '')) > 1",
    "SELECT count(*) FROM t WHERE upper(kind) = 'NUMBER' AND int(s) IN (1, 2, 3, 5, 8, 13)",
    "SELECT if(b > 0, a div b NOT IN (1, 2, 3, 5, 8, NULL), true) AS x, count(*) FROM t GROUP BY x",
    "SELECT count(if(k < 0, array(1)[7], 1)), count(CASE WHEN k < 0 THEN if(1 / 0 > 1, 1, 2) END) FROM t",
    "SELECT count(*) FROM t x, t y WHERE x.kind = 'number' AND x.s = y.k",
    "SELECT sum(int(x.s)) FROM t x JOIN t y USING (k) WHERE y.kind = 'number'",
    "SELECT sum(size(filter(xs, x -> x <> 0 AND 2 / x > 1))) FROM t",
    "SELECT b FROM t GROUP BY b HAVING sum(b) <> 0 AND count(*) / sum(b) > 0.3",
    "SELECT sum(CASE WHEN k < 0 THEN 1 / 0 ELSE 1 END), max(if(k < 0, int('x'), k)) FROM t",
    "SELECT count(try_divide(a, b)), count(try_mod(a, p)), count(try_add(big, k + 1)), try_sum(big), "
    "count(try_add(s, 1)), count(try_element_at(xs, 3)), count(try_multiply(wide, p)), try_avg(wide) FROM t",
]

FAILING = [
    *("a / b", "a / p", "a div b", "a % b", "pmod(p, p)", "big + k + 1", "-big - k - 2", "big * b"),
    *("tinyint(b) * 20Y", "-(-big - k - 1)", "abs(-big - k - 1)", "(-big - k - 1) div -1", "round(big, -1)"),
    *("wide + wide", "wide * p", "wide / 0.1", "sum(big)", "sum(wide)", "avg(wide)", "sum(big) OVER ()"),
    *(
        "int(s)",
        "s > 5",
        "int(big)",
        "tinyint(k / 2)",
        "CAST(k AS DECIMAL(3, 1))",
        "CAST(array(s) AS ARRAY<INT>)",
    ),
    *("xs[0]", "element_at(xs, -1)", "element_at(xs, b)", "b >= 0 AND a / b > 1", "b < 0 OR a / b > 1"),
    *("coalesce(s, 1)", "conv(repeat(s, 30), 36, 10)", "sum(make_ym_interval(k * 1000))"),
]


@pytest.fixture
def spark_with_rows(recorded_spark):
    recorded_spark.sql(f"CREATE TEMPORARY VIEW t AS {ROWS}")
    return recorded_spark


@pytest.mark.sanitized
def test_guards_hold(lake, spark_with_rows):
    spark_with_rows.configure(ANSI)
    ours = lake.queries([f"CREATE TABLE t AS {ROWS}", *GUARDED], conf=ANSI)[1:]
    for rows, expected in zip(ours, spark_with_rows.queries(GUARDED), strict=True):
        assert_same_rows(rows, expected)


def test_a_guarded_part_that_occurs_twice_is_not_computed_for_all_rows(lake):
    """Spark itself computes some such parts beforehand, and fails."""
    query = (
        "SELECT count(coalesce(known, a / b)), count(coalesce(known + 1, a / b)), "
        "count_if(b <> 0 AND a / b >= 0), count_if(b = 0 OR a / b >= 0) FROM t"
    )
    assert lake.sql(f"CREATE TEMPORARY VIEW t AS {ROWS}", query, conf=ANSI) == [(5000, 5000, 4500, 5000)]


def test_errors_have_sparks_class(tmp_path, spark_with_rows):
    spark_with_rows.configure(ANSI)
    queries = [f"SELECT {expression} FROM t" for expression in FAILING]
    expected = {
        query: re.search(r"\[([A-Z_.]+)\]", failure.message)[1] if isinstance(failure, Failure) else "rows"
        for query, failure in zip(queries, spark_with_rows.attempt(queries), strict=True)
    }
    with Replay(tmp_path / "lake") as session:
        session.run("SET spark.sql.ansi.enabled = true", f"CREATE TABLE t AS {ROWS}")
        assert {query: session.attempt(query).error_class for query in queries} == expected


def test_without_ansi_a_sum_wraps_around_or_is_null(lake, spark_with_rows):
    query = "SELECT b, sum(big), sum(-big), sum(DISTINCT big), sum(wide), avg(wide) FROM t GROUP BY b"
    assert_same_rows(lake.sql(f"CREATE TEMPORARY VIEW t AS {ROWS}", query), spark_with_rows.sql(query))


def test_the_manual_says_what_happens(tmp_path):
    page = (ROOT / "docs/ansi.md").read_text(encoding="utf-8")
    examples = re.findall(r"^((?:SELECT|SET|CREATE) .*);(?: +-- (.*))?$", page, re.MULTILINE)
    assert examples
    with Replay(tmp_path / "lake") as session:
        for statement, said in examples:
            outcome = session.attempt(statement)
            result = outcome.error_class.partition(".")[0] or outcome.error or "".join(outcome.lines)
            assert result == said if said else not outcome.error, statement

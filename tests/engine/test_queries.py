"""The structure of queries, judged by Spark: rows, their order, and the columns' names and types.

The files in queries/ have one statement on each line. Sandur reads Iceberg tables, so that filters meet its
scans. Spark has the same rows as views, which it reads much sooner.
"""

import re
from pathlib import Path

import pytest

from support import Failure, same_rows

pytestmark = pytest.mark.sanitized

FOLDER = Path(__file__).parent / "queries"


def statements(name):
    lines = (FOLDER / f"{name}.sql").read_text().splitlines()
    return [line for line in lines if not line.startswith("--")]


TOPICS = sorted({path.stem for path in FOLDER.glob("*.sql")} - {"setup", "refused"})


@pytest.fixture(scope="module")
def judge(module_lake, module_recorded_spark):
    views = statements("setup")
    module_lake.queries([view.replace("TEMP VIEW", "TABLE", 1) for view in views])
    lambdas = "SET spark.sql.analyzer.allowSubqueryExpressionsInLambdasOrHigherOrderFunctions = true"
    module_recorded_spark.queries([lambdas, *views])
    return module_recorded_spark


@pytest.fixture(scope="module")
def large(module_lake):
    """Has `numbers`, large enough for several threads, and for filters that are made on the way."""
    module_lake.sql(
        "CREATE TABLE numbers USING iceberg PARTITIONED BY (part) AS "
        "SELECT id, id div 50000 AS part, id * 7919 % 400000 AS shuffled FROM range(400000)"
    )
    return module_lake


def is_ordered(query):
    """Whether there is an ORDER BY outside all parentheses."""
    return any(
        query.count("(", 0, match.start()) == query.count(")", 0, match.start())
        for match in re.finditer("ORDER BY", query)
    )


def difference(query, ours, described, theirs):
    if isinstance(ours, Failure) or isinstance(theirs, Failure):
        return f"Sandur: {ours}\nSpark:  {theirs}"
    if not same_rows(ours, theirs, ordered=is_ordered(query)):
        return f"Sandur: {list(ours)}\nSpark:  {list(theirs)}"
    columns, expected = [row[:2] for row in described], list(zip(theirs.columns, theirs.types, strict=True))
    return f"Sandur: {columns}\nSpark:  {expected}" if columns != expected else None


@pytest.mark.parametrize("name", TOPICS)
def test_queries_give_sparks_answers(module_lake, judge, name):
    queries = statements(name)
    ours = module_lake.attempt([text for query in queries for text in (query, f"DESCRIBE QUERY {query}")])
    outcomes = zip(queries, ours[::2], ours[1::2], judge.attempt(queries), strict=True)
    differences = [f"{outcome[0]}\n{text}" for outcome in outcomes if (text := difference(*outcome))]
    assert not differences, "\n\n".join(differences)


def test_what_spark_refuses_is_refused_with_the_reason(module_lake, judge):
    queries, reasons = zip(*(line.split(" -- ") for line in statements("refused")), strict=True)
    outcomes = zip(queries, reasons, module_lake.attempt(queries), judge.attempt(queries), strict=True)
    wrong = [
        f"{query}\nSandur: {ours}\nSpark:  {theirs}"
        for query, reason, ours, theirs in outcomes
        if not (isinstance(ours, Failure) and reason in ours.message and isinstance(theirs, Failure))
    ]
    assert not wrong, "\n\n".join(wrong)


def test_an_error_gives_its_place(lake):
    assert "(line 3, column 8)" in lake.fails("SELECT id,\n  id + 1\n  , id+di FROM range(1)")


def test_order_lasts_through_the_queries_around_it(lake):
    size = 300_000
    inner = f"SELECT id FROM range({size}) ORDER BY -id"
    projected, joined = lake.queries(
        [
            f"SELECT id + 1 FROM (SELECT id * 2 AS id FROM ({inner})) WHERE id % 2000 = 0",
            f"SELECT id FROM ({inner}) WHERE id IN (SELECT id * 1000 FROM range({size * 3}))",
        ]
    )
    expected = list(reversed(range(0, size, 1000)))
    assert projected.column() == [2 * n + 1 for n in expected]
    assert joined.column() == expected


def test_a_random_argument_is_computed_once(lake):
    # Division tests its divisor for zero before it divides.
    assert lake.sql("SELECT DISTINCT 1 / CAST(rand() * 2 AS INT) AS v FROM range(999) ORDER BY v") == [
        (None,),
        (1,),
    ]


def test_deep_expressions_do_not_grow_exponentially(lake):
    nested = "id"
    for _ in range(60):
        nested = f"1 / ({nested})"
    aliases = ", ".join(f"a{n} + a{n} AS a{n + 1}" for n in range(60))
    quotient, doubled = lake.queries(
        [
            f"SELECT {nested} FROM range(2, 3)",
            f"SELECT a60 FROM (SELECT id AS a0, {aliases} FROM range(1, 2))",
        ]
    )
    assert (quotient.scalar(), doubled.scalar()) == (2, 2**60)


def test_aggregates_take_rows_in_the_order_of_their_input(large):
    rows = large.sql(
        "SELECT first(id), last(id), collect_list(id) = sort_array(collect_list(id), false) "
        "FROM (SELECT id FROM numbers ORDER BY id DESC) GROUP BY id % 2"
    )
    assert sorted(rows) == [(399_998, 0, True), (399_999, 1, True)]


def test_filters_made_while_a_query_runs_do_not_change_its_rows(large):
    first = "SELECT id FROM numbers ORDER BY shuffled LIMIT 1000"
    low = "SELECT id + 0 AS id FROM numbers WHERE id < 400"
    limited, padded = large.queries(
        [
            f"SELECT count(*) FROM ({first}) JOIN ({low}) USING (id)",
            "SELECT a.id FROM numbers a FULL JOIN numbers b ON a.id = b.shuffled ORDER BY a.id LIMIT 2",
        ]
    )
    assert limited.scalar() == sum(n * 7919 % 400_000 < 1000 for n in range(400))
    assert padded.column() == [0, 1]


def test_two_random_conditions_that_look_alike_are_drawn_apart(lake):
    # 3 in 4, to within 20 standard deviations; one draw for both would give half.
    kept = lake.sql("SELECT count(*) FROM range(40000) WHERE rand() < 0.5 OR rand() < 0.5").scalar()
    assert 28_000 < kept < 32_000


def test_a_random_filter_draws_for_each_row_of_a_join(lake):
    pairs = "SELECT a.id FROM range(100) a, range(100) b WHERE rand() < 0.5 + a.id / 1000"
    assert lake.sql(f"SELECT count(DISTINCT id) FROM ({pairs})").scalar() == 100


def test_a_join_with_a_key_does_not_compare_every_pair(large):
    one_side = ["a.part = 1 AND b.part < 3", "a.part != b.part", "a.part BETWEEN b.part AND b.id"]
    both_sides = ["(a.part IS NULL OR a.part < b.part)", "a.part + b.part = 2"]
    joins = [
        *(
            f"{kind} JOIN numbers b ON a.id = b.id AND {test}"
            for kind in ("LEFT", "RIGHT", "SEMI", "ANTI")
            for test in one_side + both_sides
        ),
        *(f"FULL JOIN numbers b ON a.id = b.id AND {test}" for test in one_side),
        ", numbers b WHERE a.id = b.id AND a.part = 1 AND b.id > 2 OR b.part = 3 AND a.id = b.id",
    ]
    plans = large.queries([f"EXPLAIN SELECT * FROM numbers a {join}" for join in joins])
    for join, plan in zip(joins, plans, strict=True):
        assert "HASH_JOIN" in plan.scalar(), join
        assert not re.search("NL_JOIN|NESTED_LOOP|CROSS_PRODUCT", plan.scalar()), join


def test_not_in_over_several_columns_does_not_compare_every_pair(large):
    # Every pair would be 10^11 comparisons, which no test outlasts.
    rows = large.sql(
        "SELECT count(*) FROM numbers WHERE (nullif(id, 7), part) NOT IN "
        "(SELECT id, nullif(part, -1) FROM numbers WHERE id % 4 > 0 UNION ALL SELECT NULL, 3)"
    )
    assert rows.scalar() == 400_000 // 4 * 7 // 8


def test_filters_reach_the_scan(large):
    queries = [
        "SELECT * FROM (SELECT id AS n, part + 1 FROM numbers) WHERE n BETWEEN 5 AND 9",
        "SELECT * FROM numbers WHERE part = '3' AND rand() < 0.5",
        "SELECT part, count(*) FROM numbers GROUP BY part HAVING part IN (1, 99)",
        "SELECT * FROM (SELECT *, rank() OVER (PARTITION BY part ORDER BY id) FROM numbers) WHERE part = 2",
        "SELECT * FROM numbers LATERAL VIEW explode(array(id, 1)) t AS x WHERE id < 10.0",
        "WITH a AS (SELECT * FROM numbers UNION ALL SELECT 1, 2, 3) SELECT * FROM a WHERE part = 2",
        "SELECT * FROM range(9) a LEFT JOIN numbers b ON a.id = b.id AND a.id + b.id > 2 AND part = 0",
    ]
    for query, plan in zip(queries, large.queries([f"EXPLAIN {query}" for query in queries]), strict=True):
        assert "Files skipped: 7" in plan.scalar(), query


def test_each_table_gets_its_part_of_an_or_that_repeats_the_join_key(large):
    branches = " OR ".join(
        f"(a.id = b.shuffled AND a.part = {a} AND b.part = {b})" for a, b in ((1, 2), (3, 4))
    )
    plan = large.sql(f"EXPLAIN SELECT * FROM numbers a, numbers b WHERE {branches}").scalar()
    assert plan.count("Files skipped: 6") == 2


def test_a_frame_of_days_follows_the_sessions_clock(lake):
    # In Oslo, the last is more than a day after the first, though only 23.5 hours.
    times = "VALUES (TIMESTAMP '2024-03-30 12:00'), (TIMESTAMP '2024-03-31 12:00'), (TIMESTAMP '2024-03-31 12:30') v(t)"
    frames = [
        "t RANGE INTERVAL 1 DAY PRECEDING",
        "t DESC RANGE BETWEEN CURRENT ROW AND INTERVAL 1 DAY FOLLOWING",
    ]
    queries = [f"SELECT count(*) OVER (ORDER BY {frame}) FROM {times} ORDER BY t" for frame in frames]
    for rows in lake.queries(queries, conf={"spark.sql.session.timeZone": "Europe/Oslo"}):
        assert rows.column() == [1, 2, 2]


def test_a_recursion_keeps_its_levels_in_order_and_its_random_values(lake):
    counting = "WITH RECURSIVE r (n) MAX RECURSION LEVEL 300 AS (SELECT 1 UNION ALL SELECT n + 1 FROM r)"
    drawn = (
        "WITH RECURSIVE d AS (SELECT rand() AS x), r (n, x) AS "
        "(SELECT 1, x FROM d UNION ALL SELECT n + 1, d.x FROM r, d WHERE n < 5)"
    )
    levels, draws = lake.queries(
        [
            f"{counting} SELECT n FROM r LIMIT 280",
            f"{drawn} SELECT count(*), count(DISTINCT x) FROM (SELECT x FROM r UNION ALL SELECT x FROM d)",
        ]
    )
    assert levels.column() == list(range(1, 281))
    assert draws == [(6, 1)]


def test_a_recursion_reads_the_arguments_of_a_table_function_but_no_outer_column(lake):
    upto = (
        "CREATE TEMPORARY FUNCTION upto(n int) RETURNS TABLE (i int) RETURN "
        "WITH RECURSIVE r (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM r WHERE i < n) SELECT i FROM r"
    )
    assert lake.sql(f"{upto}; SELECT sum(i) FROM upto(4)") == [(10,)]
    assert "outer query" in lake.fails(f"{upto}; SELECT * FROM range(3), LATERAL upto(id)")


def test_inserts_from_one_source_read_one_version_and_a_wrong_one_stops_all(lake):
    lake.queries(["CREATE TABLE a AS SELECT 1 AS n", "CREATE TABLE b (n int) USING iceberg"])
    assert "nothing" in lake.fails("FROM a INSERT INTO b SELECT n INSERT INTO a SELECT nothing")
    lake.sql(
        "FROM a INSERT OVERWRITE a SELECT n + 1 INSERT INTO b SELECT n INSERT INTO b SELECT -n WHERE n > 0"
    )
    assert lake.queries(["TABLE a", "SELECT n FROM b ORDER BY n"]) == [[(2,)], [(-1,), (1,)]]


def test_what_cannot_be_computed_is_refused_by_name(module_lake, judge):
    reasons = {
        "SELECT * EXCEPT (s.x, s.in) FROM nest": "struct without fields",
        "SELECT count(*) OVER (ORDER BY pay RANGE 99999 PRECEDING) FROM emp": "does not fit decimal(5,2)",
        "SELECT 'x' AS k, concat(name, 'x') FROM emp GROUP BY ROLLUP(name, k)": "also a key of ROLLUP",
    }
    judge.queries(list(reasons))
    for query, reason in reasons.items():
        assert reason in module_lake.fails(query)

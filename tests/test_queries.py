"""The structure of queries, judged by Spark: rows, their order, and the columns' names and types.

The files in queries/ have one statement on each line.
"""

import re
from pathlib import Path

import pytest

from support import Failure, same_rows

FOLDER = Path(__file__).parent / "queries"


def statements(name):
    lines = (FOLDER / f"{name}.sql").read_text().splitlines()
    return [line for line in lines if not line.startswith("--")]


SETUP = statements("setup")


@pytest.fixture(scope="module")
def judge(module_spark):
    module_spark.queries(SETUP)
    return module_spark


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


@pytest.mark.parametrize("name", ["selects", "joins", "aggregates", "generators"])
def test_queries_give_sparks_answers(module_lake, judge, name):
    queries = statements(name)
    ours = module_lake.attempt([text for query in queries for text in (query, f"DESCRIBE QUERY {query}")], SETUP)
    outcomes = zip(queries, ours[::2], ours[1::2], judge.attempt(queries), strict=True)
    differences = [f"{outcome[0]}\n{text}" for outcome in outcomes if (text := difference(*outcome))]
    assert not differences, "\n\n".join(differences)


def test_what_spark_refuses_is_refused_with_the_reason(module_lake, judge):
    queries, reasons = zip(*(line.split(" -- ") for line in statements("refused")), strict=True)
    outcomes = zip(queries, reasons, module_lake.attempt(queries, SETUP), judge.attempt(queries), strict=True)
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
    assert lake.sql("SELECT DISTINCT 1 / CAST(rand() * 2 AS INT) AS v FROM range(999) ORDER BY v") == [(None,), (1,)]


def test_deep_expressions_do_not_grow_exponentially(lake):
    nested = "id"
    for _ in range(60):
        nested = f"1 / ({nested})"
    aliases = ", ".join(f"a{n} + a{n} AS a{n + 1}" for n in range(60))
    quotient, doubled = lake.queries(
        [f"SELECT {nested} FROM range(2, 3)", f"SELECT a60 FROM (SELECT id AS a0, {aliases} FROM range(1, 2))"]
    )
    assert (quotient.scalar(), doubled.scalar()) == (2, 2**60)

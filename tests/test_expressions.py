"""Casts, operators and scalar functions, judged by Spark: the type, and the value in every row.

The files in expressions/ hold expressions between " ; ", over the columns of expressions/domains.txt.
"""

import re
from itertools import combinations_with_replacement, product
from pathlib import Path

import pytest

from support import Failure, Lake, Spark
from support.expressions import Domain, Judge

FOLDER = Path(__file__).parent / "expressions"


def lines(name):
    return [line for line in (FOLDER / name).read_text().splitlines() if not line.startswith("--")]


def listed(name):
    return [expression for line in lines(f"{name}.sql") for expression in line.split(" ; ")]


DOMAINS = {
    name: Domain(kind, values.split(" ; "))
    for name, kind, values in (
        re.fullmatch(r"(\w+) (.*?): (.*)", line).groups() for line in lines("domains.txt")
    )
}
NUMBERS = ["ti", "si", "i", "l", "f", "d", "p", "q", "w", "z", "num"]
OTHERS = ["b", "bin", "dt", "ts", "ntz"]
FILES = ["arithmetic", "logic", "casts", "strings", "collections"]


@pytest.fixture(scope="module")
def judge(module_lake, module_spark):
    return Judge(module_lake, module_spark, DOMAINS)


def assert_agree(judge, expressions):
    __tracebackhide__ = True
    assert expressions
    if differences := judge.differences(expressions):
        pytest.fail("\n".join(differences), pytrace=False)


@pytest.mark.parametrize("name", FILES)
def test_over_columns(judge, name):
    assert_agree(judge, listed(name))


@pytest.mark.parametrize("name", FILES)
def test_over_constants(judge, name):
    assert_agree(judge, [judge.with_constants(expression) for expression in listed(name)])


@pytest.mark.parametrize("cast", ["CAST", "try_cast"])
def test_every_cast(judge, cast):
    # casts.sql has those from numbers to binary and timestamps, within what can be shown as text.
    pairs = product(NUMBERS + OTHERS, repeat=2)
    pairs = [(a, b) for a, b in pairs if not (a in NUMBERS[:-1] and b in ("bin", "ts"))]
    assert_agree(judge, judge.accepted([f"{cast}({a} AS {DOMAINS[b].type})" for a, b in pairs]))


@pytest.mark.parametrize("operator", ["+", "*", "/", "%", "div"])
def test_arithmetic_on_every_two_types(judge, operator):
    pairs = combinations_with_replacement(NUMBERS, 2)
    assert_agree(judge, judge.accepted([f"{b} {operator} {a}2" for a, b in pairs]))


@pytest.mark.parametrize("form", ["{} = {}", "{} < {}", "{} IN ({})", "coalesce({}, {})"])
def test_coercion_of_every_two_types(judge, form):
    pairs = combinations_with_replacement(NUMBERS + OTHERS, 2)
    assert_agree(judge, judge.accepted([form.format(a, f"{b}2") for a, b in pairs]))


def test_conditions_choose_the_same_rows(judge, module_spark):
    """A comparison with a constant reaches the scan, where it takes another path."""
    conditions = [text for line in lines("logic.sql")[2:6] for text in line.split(" ; ")]
    queries = [f"SELECT id FROM awkward_view WHERE {condition}" for condition in conditions]
    (expected,) = module_spark.queries([f"SELECT id, {', '.join(conditions)} FROM awkward_view"])
    for index, (query, ours) in enumerate(zip(queries, judge.ours(queries), strict=True), 1):
        assert not isinstance(ours, Failure), query
        assert sorted(ours.column()) == sorted(row[0] for row in expected if row[index]), query


def test_casts_follow_the_sessions_zone(tmp_path, spark_socket):
    lake = Lake(tmp_path / "lake")
    with Spark(spark_socket, lake.path) as spark:
        judge = Judge(lake, spark, {name: DOMAINS[name] for name in ("day", "dt", "ts", "ntz")})
        casts = [
            f"CAST({a} AS {DOMAINS[b].type})" for a in ("day", "dt", "ts", "ntz") for b in ("dt", "ts", "ntz")
        ]
        for zone in ("America/New_York", "+05:30"):
            lake.conf["spark.sql.session.timeZone"] = zone
            spark.configure(lake.conf)
            assert_agree(judge, [*casts, "dt < ts", "ntz = ts", "dt = TIMESTAMP '2024-02-29'", "bigint(ts)"])


def test_what_spark_refuses_is_refused_with_the_reason(judge, module_spark):
    expressions, reasons = zip(*(line.split(" -- ") for line in lines("refused.sql")), strict=True)
    queries = [f"SELECT {expression} FROM awkward_view" for expression in expressions]
    outcomes = zip(expressions, reasons, judge.ours(queries), module_spark.attempt(queries), strict=True)
    wrong = [
        f"{expression}\nSandur: {str(ours)[:300]}\nSpark:  {str(theirs)[:300]}"
        for expression, reason, ours, theirs in outcomes
        if not (isinstance(ours, Failure) and reason in ours.message and isinstance(theirs, Failure))
    ]
    assert not wrong, "\n\n".join(wrong)

"""Casts, operators and scalar functions, judged by Spark: the type, and the value in every row.

The files in expressions/ hold expressions between " ; ", over the columns of expressions/domains.txt.
"""

import re
from itertools import combinations_with_replacement, product
from pathlib import Path

import pytest

from judges.expressions import Domain, Judge
from support import Failure, assert_same_rows

pytestmark = pytest.mark.sanitized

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
def judge(module_lake, module_recorded_spark):
    return Judge(module_lake, module_recorded_spark, DOMAINS)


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
    constants = {judge.with_constants(expression) for expression in listed(name)} - set(listed(name))
    assert_agree(judge, sorted(constants))


@pytest.mark.parametrize("cast", ["CAST", "try_cast"])
def test_every_cast(judge, cast):
    # casts.sql has those from numbers to binary and timestamps, within what can be shown as text.
    pairs = product(NUMBERS + OTHERS, repeat=2)
    pairs = [(a, b) for a, b in pairs if not (a in NUMBERS[:-1] and b in ("bin", "ts"))]
    assert_agree(judge, judge.accepted([f"{cast}({a} AS {DOMAINS[b].type})" for a, b in pairs]))


@pytest.mark.long
@pytest.mark.parametrize("operator", ["+", "*", "/", "%", "div"])
def test_arithmetic_on_every_two_types(judge, operator):
    pairs = combinations_with_replacement(NUMBERS, 2)
    assert_agree(judge, judge.accepted([f"{b} {operator} {a}2" for a, b in pairs]))


@pytest.mark.long
@pytest.mark.parametrize("form", ["{} = {}", "{} < {}", "{} IN ({})", "coalesce({}, {})"])
def test_coercion_of_every_two_types(judge, form):
    pairs = combinations_with_replacement(NUMBERS + OTHERS, 2)
    assert_agree(judge, judge.accepted([form.format(a, f"{b}2") for a, b in pairs]))


def test_conditions_choose_the_same_rows(judge, module_recorded_spark):
    """A comparison with a constant reaches the scan, where it takes another path."""
    conditions = [text for line in lines("logic.sql")[2:7] for text in line.split(" ; ")]
    queries = [f"SELECT id FROM awkward_view WHERE {condition}" for condition in conditions]
    (expected,) = module_recorded_spark.queries([f"SELECT id, {', '.join(conditions)} FROM awkward_view"])
    for index, (query, ours) in enumerate(zip(queries, judge.ours(queries), strict=True), 1):
        assert not isinstance(ours, Failure), query
        assert sorted(ours.column()) == sorted(row[0] for row in expected if row[index]), query


def test_casts_follow_the_sessions_zone(lake, recorded_spark):
    judge = Judge(lake, recorded_spark, {name: DOMAINS[name] for name in ("day", "dt", "ts", "ntz")})
    casts = [
        f"CAST({a} AS {DOMAINS[b].type})" for a in ("day", "dt", "ts", "ntz") for b in ("dt", "ts", "ntz")
    ]
    for zone in ("America/New_York", "+05:30"):
        lake.conf["spark.sql.session.timeZone"] = zone
        recorded_spark.configure(lake.conf)
        assert_agree(judge, [*casts, "dt < ts", "ntz = ts", "dt = TIMESTAMP '2024-02-29'", "bigint(ts)"])


def test_what_spark_refuses_is_refused_with_the_reason(judge, module_recorded_spark):
    expressions, reasons = zip(*(line.split(" -- ") for line in lines("refused.sql")), strict=True)
    queries = [f"SELECT {expression} FROM awkward_view" for expression in expressions]
    outcomes = zip(
        expressions, reasons, judge.ours(queries), module_recorded_spark.attempt(queries), strict=True
    )
    wrong = [
        f"{expression}\nSandur: {str(ours)[:300]}\nSpark:  {str(theirs)[:300]}"
        for expression, reason, ours, theirs in outcomes
        if not (isinstance(ours, Failure) and reason in ours.message and isinstance(theirs, Failure))
    ]
    assert not wrong, "\n\n".join(wrong)


def test_what_cannot_be_exact_is_refused_by_name(judge):
    reasons = {
        "CAST(raw AS STRING)": "bytes that are not UTF-8 is not supported",
        "s LIKE '_😀'": "the pattern '_😀' is not supported",
        "split(s, 'x*')": "at a character past U+FFFF is not supported",
        "year(CAST(l AS TIMESTAMP))": "too large for a timestamp",
        "year(CAST(d AS TIMESTAMP))": "too large for a timestamp",
        "try_add(ts + make_dt_interval(0, 0, 0, rand()), INTERVAL 1 DAY)": "on a random date",
        "s RLIKE '(?U)a'": "is not supported: it has the flag U",
        "s RLIKE '(?i)[é]'": "is not supported: it has (?i) and a set",
        "s RLIKE '(?<=a+)b'": "is not supported: it looks behind without a bound",
    }
    outcomes = judge.ours([f"SELECT {expression} FROM awkward_view" for expression in reasons])
    for reason, outcome in zip(reasons.values(), outcomes, strict=True):
        assert isinstance(outcome, Failure), reason
        assert reason in outcome.message


def test_json_lines_spell_every_type(judge, module_recorded_spark):
    # PySpark cannot collect intervals. Java spells some doubles, such as 2e23, with more digits than Python.
    columns = ", ".join(name for name in DOMAINS if name not in ("ym", "ds", "d"))
    query = f"SELECT if(d IN (2e23, 4.9e-324), NULL, d), {columns} FROM awkward_view"
    assert_same_rows(judge.ours([query])[0], module_recorded_spark.sql(query))


def test_many_rows(judge, module_recorded_spark):
    """Several vectors of rows, after a join and a filter, with doubles of many sizes."""
    reals = ["exp", "expm1", "ln", "log1p", "log10", "cbrt", "asin", "acos", "atan", "sinh", "cosh", "tanh"]
    expressions = [
        *(f"float({function}(x))" for function in reals),
        *(
            "float(pow(abs(x), n / 7))",
            "float(pow(1 + x * 1e-12, 1e10))",
            "float(atan2(x, n))",
            "float(hypot(x, n))",
            "float(x)",
            "x * 1e19",
        ),
        *(
            "round(x, 3)",
            "CAST(x AS DECIMAL(20, 9)) / 7",
            "array_sort(aa)",
            "map_entries(m)",
            "array(st, st2)",
        ),
        "CASE WHEN x > 0 THEN split(s, '[ ,]') ELSE reverse(sa) END",
        "transform(sts, e -> struct(upper(e.y), array_distinct(a)))",
    ]
    rows = (
        "SELECT *, (id * 50 + k - 4000) / 4001 * pow(3, k % 13) / 6561 AS x FROM awkward_view, range(50) r(k)"
    )
    sums = ", ".join(f"sum(crc32(string({expression})))" for expression in expressions)
    query = f"SELECT {sums} FROM ({rows}) WHERE (id + k) % 7 > 0"
    ((ours,),), (theirs,) = judge.ours([query]), module_recorded_spark.sql(query)
    assert dict(zip(expressions, ours, strict=True)) == dict(zip(expressions, theirs, strict=True))


def test_a_variant_that_holds_null_is_not_null(lake, corpus):
    table = corpus / "iceberg/trino_v3_variant"
    query = f"SELECT v IS NULL, is_variant_null(v), string(v) FROM iceberg.`{table}` WHERE id < 2 ORDER BY id"
    assert lake.sql(query) == [(True, False, None), (False, True, None)]


def test_nested_intervals_are_compared_in_their_wider_units(lake):
    day, hours = "array(INTERVAL 1 DAY)", "array(INTERVAL 25 HOURS)"
    assert lake.sql(
        f"SELECT {day} = {hours} AS a, {day} < {hours} AS b, {day} IN ({hours}) AS c, "
        f"{day} = array(INTERVAL 24 HOURS) AS d, struct(INTERVAL 1 YEAR) IN (struct(INTERVAL 13 MONTHS)) AS e"
    ) == [(False, True, False, True, False)]


def test_aggregate_refuses_to_cut_an_interval_to_the_units_of_its_start(lake):
    query = "SELECT aggregate(array(INTERVAL 2 HOURS), INTERVAL 0 DAY, (total, x) -> total + x)"
    assert "the lambda gives interval day to hour" in lake.fails(query)

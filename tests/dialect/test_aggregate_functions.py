"""Aggregates and window functions, against Spark: in groups, over no rows, and in frames."""

import math

import pytest

from judges.expressions import Domain, Judge
from judges.samples import listed, texts, words
from support.rows import Failure

pytestmark = pytest.mark.sanitized

DOMAINS = {
    "i": Domain("int", words("0 1 -1 2 3 5 8 100 -2147483648 2147483647")),
    "k": Domain("tinyint", words("0 1 2 3")),
    "x": Domain("double", words("0 0.5 -1.25 3 10.1 1e3 7.7")),
    "odd": texts("1", "-2.5", "NaN", "Infinity", "3", "4", of="double"),
    "m": Domain("decimal(7,2)", words("0 0.01 -1.55 99999.99 12.34")),
    "p": Domain("decimal(18,2)", words("0.01 -9999999999999999.99 9999999999999999.99 7")),
    "w": Domain("decimal(30,10)", words("0.0000000001 -1.5 12345678901234567890")),
    "s": texts("", "a", "B", "é", "12", "1.5"),
    "b": Domain("boolean", ["true", "false"]),
    "d": texts("2024-02-29", "1969-12-31", "2000-01-01", of="date"),
    "dt": texts("1 0:0:0", "-0 0:0:0.000001", "2 3:4:5", of="interval day to second"),
    "ym": texts("1-0", "-0-1", "2-6", of="interval year to month"),
}

EXACT = [
    *(
        f"{function}({value})"
        for function in ("sum", "avg", "try_sum", "try_avg")
        for value in words("i k m p p*p w s dt ym NULL")
    ),
    *(
        f"{function}({value})"
        for function in ("min", "max", "count")
        for value in ("odd", "s", "b", "dt", "array(k, i)")
    ),
    *(
        f"{function}({value})"
        for function in ("median", "approx_count_distinct")
        for value in words("i odd m s dt ym")
    ),
    *(f"percentile_approx({value}, array(0, 0.3, 0.5, 1))" for value in words("i odd d dt ym timestamp(d)")),
    *listed("""
        count(*); count(i, s); count(NULL); count_if(b); bool_and(b); any(b); bit_and(i); bit_or(k)
        bit_xor(i); max_by(s, id); min_by(i, struct(k, id)); max_by(id, if(b, id, NULL)); sum(float(x) * 0)
        percentile(x, 0.3); percentile(i, array(0, 0.25, 0.999, 1)); percentile(m, 0.4, k)
        percentile(i, array()); approx_percentile(id, 0.37, 10); percentile_approx(nullif(m, 0), 0.5)
        regr_count(i, x); regr_avgx(x, m); regr_avgy(k, x); mode(if(b, 1, NULL))
    """),
]
COLLECTED = listed("""
    sort_array(collect_list(s)); sort_array(collect_set(m)); size(array_agg(struct(i, s)))
    sort_array(collect_set(array(k)))
""")
ORDERED_SETS = [
    f"{function}({fraction}) WITHIN GROUP (ORDER BY {key})"
    for function in ("percentile_cont", "percentile_disc")
    for fraction, key in ((0.25, "x"), (0.5, "i DESC"), (0, "m"), (0.7, "dt"))
]
# Sums of doubles depend on the order of their terms, in Spark too.
ROUNDED = [
    "avg(timestamp(d))",
    *(f"{function}(x)" for function in words("sum avg stddev stddev_pop variance var_pop skewness kurtosis")),
    *(
        f"{function}(x, k)"
        for function in words("corr covar_pop covar_samp regr_r2 regr_slope regr_intercept")
    ),
    *listed("regr_sxx(x, m); regr_syy(x, m); regr_sxy(x, m); std(odd); var_samp(s); avg(odd)"),
]
WINDOWS = listed("""
    row_number(); rank(); dense_rank(); percent_rank(); cume_dist(); ntile(3); lag(s); lead(i, 2, -7)
    lag(m, -1, m2); lag(i, 0); lag(s, 2) IGNORE NULLS; lead(s, 1, 'z') IGNORE NULLS; nth_value(s, 2)
    nth_value(s, 3) IGNORE NULLS; first(s); last(s); first(s, true); last_value(s) IGNORE NULLS
    any_value(s, true); collect_list(i)
""")

SHAPES = {
    "whole table": "SELECT 0, {} FROM awkward_view",
    "no rows": "SELECT 0, {} FROM awkward_view WHERE id < 0",
    "small groups": "SELECT int(sqrt(id * 3)) AS g, {} FROM awkward_view GROUP BY g",
}
FRAMES = [
    "PARTITION BY k2",
    "ORDER BY id ROWS BETWEEN 4 PRECEDING AND 1 PRECEDING",
    "PARTITION BY b2 ORDER BY k3",
]


@pytest.fixture(scope="module")
def check(module_lake, module_recorded_spark):
    """Compares the types and values of calls. The first column of `shape` tells its rows apart."""
    judge = Judge(module_lake, module_recorded_spark, DOMAINS)

    def compare(shape, calls, rounded=False):
        inner = shape.format(", ".join(calls))
        names = [f"v{index}" for index in range(len(calls))]
        shown = ", ".join(f"typeof({name}), string({name})" for name in names)
        query = f"SELECT {shown} FROM ({inner}) AS result(key, {', '.join(names)}) ORDER BY key"
        (ours,) = judge.ours([query])
        assert not isinstance(ours, Failure), ours
        wrong = {
            calls[index // 2]: (mine, other)
            for rows in zip(ours, module_recorded_spark.sql(query), strict=True)
            for index, (mine, other) in enumerate(zip(*rows, strict=True))
            if mine != other and not (rounded and index % 2 and is_close(mine, other))
        }
        assert not wrong, "\n".join(map(str, wrong.items()))

    return compare


def is_close(a, b):
    return None not in (a, b) and math.isclose(float(a), float(b), rel_tol=1e-9, abs_tol=1e-7)


@pytest.mark.parametrize("shape", SHAPES)
def test_groups(check, shape):
    check(SHAPES[shape], EXACT + COLLECTED + ORDERED_SETS)
    check(SHAPES[shape], ROUNDED, rounded=True)


def test_filter(check):
    check(SHAPES["small groups"], [f"{call} FILTER (WHERE b3)" for call in EXACT])
    check(SHAPES["small groups"], [f"{call} FILTER (WHERE b3)" for call in ROUNDED], rounded=True)


def test_distinct(check):
    check(
        SHAPES["small groups"],
        listed("""
        count(DISTINCT odd); count(DISTINCT k, b); sum(DISTINCT m); avg(DISTINCT m); avg(DISTINCT k)
        avg(DISTINCT dt); size(collect_list(DISTINCT s)); median(DISTINCT k)
        percentile_approx(DISTINCT k, 0.5)
    """),
    )
    check(
        SHAPES["small groups"],
        ["stddev(DISTINCT x)", "corr(DISTINCT k, k2)", "regr_count(DISTINCT k, k2)"],
        rounded=True,
    )


@pytest.mark.parametrize("frame", FRAMES)
def test_aggregates_over_windows(check, frame):
    plain = [call for call in EXACT if not call.startswith(("median", "approx_percentile"))]
    check("SELECT id, {} FROM awkward_view", [f"{call} OVER ({frame})" for call in plain])
    check("SELECT id, {} FROM awkward_view", [f"{call} OVER ({frame})" for call in ROUNDED], rounded=True)


def test_window_functions(check):
    check(
        "SELECT id, {} FROM awkward_view",
        [f"{call} OVER (PARTITION BY k ORDER BY d DESC, id)" for call in WINDOWS],
    )
    check("SELECT id, {} FROM awkward_view", [f"{call} OVER (ORDER BY odd)" for call in WINDOWS[1:5]])


def test_estimates_over_many_rows(check):
    calls = [f"approx_count_distinct(id % {count})" for count in (300, 900, 1400, 1900, 2400, 2600, 40000)]
    calls += ["approx_count_distinct(string(id % 5000), 0.01)"]
    calls += [
        f"percentile_approx(hash(id), array(0.001, 0.5, 0.99), {accuracy})" for accuracy in (100, 10000)
    ]
    check("SELECT 0, {} FROM range(45000)", [*calls, "percentile(hash(id), 0.123)"])


def test_a_sum_of_39_digits_is_null(check):
    check(
        f"SELECT 0, {{}} FROM VALUES ({'9' * 38}), (1), (0) AS t(v)",
        ["sum(v)", "try_sum(0 - v)", "sum(v - 1)"],
    )


def test_an_average_of_short_decimals_rounds_ties_as_doubles_do(check):
    shape = "SELECT id div 160 AS g, {} FROM range(16000) GROUP BY g"
    check(
        shape,
        [f"avg(CAST(if(id % 160 = 0, id div 160, 0) / 100 AS decimal({digits},2)))" for digits in (11, 12)],
    )


def test_a_sum_of_decimals_is_null_past_38_digits(check):
    shape = "SELECT g, {} FROM VALUES (1, 5), (1, 5), (2, -6), (2, -6), (3, 5), (3, 4), (4, NULL) v(g, n) GROUP BY g"
    value = f"CAST(concat(n, '{'0' * 37}') AS decimal(38,0))"
    check(shape, [f"sum({value})", f"try_sum({value})", f"sum(DISTINCT {value})"])

"""approx_top_k: Spark's counts, and states that either engine can finish."""

from support import assert_same_rows

TYPES = ["boolean", "tinyint", "smallint", "int", "bigint", "float", "double", "string", "timestamp"]
ITEMS = [f"CAST(n AS {kind})" for kind in (*TYPES, "decimal(5, 1)", "decimal(15, 2)", "decimal(30, 2)")]
ITEMS += ["date_from_unix_date(n)", "nanvl(sqrt(n), sqrt(n))"]
# No two counts are equal, so the order is settled.
ROWS = "(SELECT nullif(int(sqrt(id)) - 2, 3) AS n, id FROM range(121))"


def test_the_counts_are_sparks(lake, recorded_spark):
    tops = ", ".join(f"string(approx_top_k({item}, 7))" for item in ITEMS)
    parts = f"SELECT approx_top_k_accumulate(n, 20) AS state FROM {ROWS} GROUP BY id % 3"
    queries = [
        f"SELECT {tops} FROM {ROWS}",
        f"SELECT string(approx_top_k(n)) FROM {ROWS} WHERE id < 0",
        f"SELECT string(approx_top_k_estimate(approx_top_k_combine(state), 11)) FROM ({parts})",
    ]
    for ours, theirs in zip(lake.queries(queries), recorded_spark.queries(queries), strict=True):
        assert_same_rows(ours, theirs)


def test_each_engine_reads_the_others_states(lake, recorded_spark):
    states = ", ".join(f"hex(approx_top_k_accumulate({item}).sketch)" for item in ITEMS)
    (expected,) = lake.sql(
        f"SELECT {', '.join(f'string(approx_top_k({item}))' for item in ITEMS)} FROM {ROWS}"
    )
    for writer, reader in ((lake, recorded_spark), (recorded_spark, lake)):
        (sketches,) = writer.sql(f"SELECT {states} FROM {ROWS}")
        tops = ", ".join(
            f"string(approx_top_k_estimate(struct(X'{sketch}', 10000, {item}, '')))"
            for item, sketch in zip(ITEMS, sketches, strict=True)
        )
        assert reader.sql(f"SELECT {tops} FROM (SELECT 0 AS n)") == [expected]


def test_a_damaged_state_is_refused(lake):
    state = "named_struct('s', substr(a.sketch, 1, 41), 'm', 10, 't', 1, 'd', '')"
    query = f"SELECT approx_top_k_estimate({state}) FROM (SELECT approx_top_k_accumulate(1) AS a)"
    assert "is damaged" in lake.fails(query)

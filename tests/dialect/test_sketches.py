"""The sketches of Apache DataSketches: Spark's estimates, and bytes that either engine can merge."""

import pytest

from support.replay import Replay

ITEMS = ["int(id)", "id * 3000000000", "concat('é', id)", "binary(string(id))"]
THETA_ITEMS = [*ITEMS, "float(id / 3)", "id / 3", "array(int(id), 1)", "array(id, 1)"]
KLL_TYPES = ["bigint", "float", "double"]


def test_small_sketches_have_sparks_bytes(lake, recorded_spark):
    sketches = [f"hll_sketch_agg({item})" for item in ITEMS] + [f"theta_sketch_agg({i})" for i in THETA_ITEMS]
    queries = [f"SELECT {', '.join(sketches)} FROM range(0, {count}, 1, 1)" for count in (0, 1, 5)]
    assert lake.queries(queries) == recorded_spark.queries(queries)


def test_each_engine_merges_the_others_sketches(lake, recorded_spark):
    def sketches(engine, first, end):
        both = "hex(hll_sketch_agg(id, 8)), hex(theta_sketch_agg(id, 6))"
        return engine.sql(f"SELECT {both} FROM range({first}, {end}, 1, 1)")[0]

    for count in (20, 1500):
        pairs = zip(sketches(lake, 0, count), sketches(recorded_spark, count // 2, count * 2), strict=True)
        hll, theta = (f"X'{ours}', X'{theirs}'" for ours, theirs in pairs)
        estimates = [
            f"theta_sketch_estimate(theta_{name}({theta}))"
            for name in ("union", "intersection", "difference")
        ]
        query = f"SELECT hll_sketch_estimate(hll_union({hll})), {', '.join(estimates)}"
        (row,) = lake.sql(query)
        assert [row] == recorded_spark.sql(query)
        assert row[:2] == pytest.approx((count * 2, count * 2), rel=0.25)


def test_each_engine_reads_the_others_quantiles(lake, recorded_spark):
    aggregates = ", ".join(f"hex(kll_sketch_agg_{kind}({kind}(id - 20)))" for kind in KLL_TYPES)
    for writer, reader in ((lake, recorded_spark), (recorded_spark, lake)):
        (sketches,) = writer.sql(f"SELECT {aggregates} FROM range(0, 101, 1, 1)")
        answers = ", ".join(
            f"kll_sketch_get_quantile_{kind}(kll_sketch_merge_{kind}(X'{sketch}', X'{sketch}'), array(0, 1)), "
            f"kll_sketch_get_quantile_{kind}(X'{sketch}', 0.5)"
            for kind, sketch in zip(KLL_TYPES, sketches, strict=True)
        )
        assert reader.sql(f"SELECT {answers}") == [([-20, 80], 30) * 3]


def test_groups_of_many_rows(lake):
    estimates = (
        "hll_sketch_estimate(hll_sketch_agg(id)), theta_sketch_estimate(theta_sketch_agg(id)), "
        "kll_sketch_get_quantile_bigint(kll_sketch_agg_bigint(id), 0.5)"
    )
    rows = lake.sql(f"SELECT {estimates} FROM range(200000) GROUP BY id % 2")
    assert rows == [pytest.approx((100000,) * 3, rel=0.06)] * 2


@pytest.mark.sanitized
def test_a_damaged_sketch_is_an_answer_or_an_error(tmp_path, long):
    readers = {
        "hll_sketch_agg(id, 5)": "hll_sketch_estimate(hll_union({0}, {0}))",
        "theta_sketch_agg(id, 4)": "theta_sketch_estimate(theta_intersection({0}, theta_union({0}, {0})))",
        "kll_sketch_agg_float(float(id), 8)": "kll_sketch_get_rank_float(kll_sketch_merge_float({0}, {0}), 1F)",
    }
    with Replay(tmp_path) as session:
        for aggregate, reader in readers.items():
            for count in (3, 12, 200) if long else (200,):
                ((text,),) = session.run(f"SELECT hex({aggregate}) FROM range({count})").rows
                assert session.attempt("SELECT " + reader.format(f"X'{text[:18]}'")).error
                for at in range(0, min(len(text), 96), 2):
                    for byte in ("00", "7F", "FF") if long else ("FF",):
                        query = "SELECT " + reader.format(f"X'{text[:at]}{byte}{text[at + 2 :]}'")
                        assert not session.attempt(query).internal, query

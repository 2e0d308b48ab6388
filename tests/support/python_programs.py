"""Programs with Python functions, for any SparkSession. They are run from this text, so that their functions are
pickled whole."""

import datetime as dt
from collections.abc import Iterator
from decimal import Decimal

import pandas as pd
import pyarrow as pa
from pyspark.sql import Row, Window
from pyspark.sql import functions as F

COLUMNS = (
    "id int, k string, x double, d decimal(6,2), day date, at timestamp, ntz timestamp_ntz, b binary, "
    "l array<int>, m map<string,date>, s struct<a:int, t:timestamp>, span interval day to second"
)
NOON = dt.datetime(2024, 2, 29, 12, 0, 1, 5)


def frame(spark):
    full = (
        Decimal("1.25"),
        NOON.date(),
        NOON,
        NOON,
        b"\0a",
        [1, None],
        {"p": NOON.date()},
        (1, NOON),
        dt.timedelta(1, 2),
    )
    nulls = (None,) * len(full)
    rows = [
        (1, "a", 1.5, *full),
        (2, "b", float("nan"), *nulls),
        (3, "a", None, *full),
        (4, None, 4.0, *nulls),
    ]
    return spark.createDataFrame(rows, COLUMNS).coalesce(1)


def plain_arguments(spark, df):
    shown = F.udf(lambda *values: repr([bytes(v) if isinstance(v, bytearray) else v for v in values]))
    same = [
        F.udf(lambda v: v, field.dataType)(field.name).alias(field.name)
        for field in df.schema
        if field.name != "b"
    ]
    return df.select(shown(*df.columns), *same, F.udf(lambda: 7, "int")())


def plain_results(spark, df):
    values = [True, 300, 2**40, 2**70, 1.5, 1e10, 1e-5, "7", Decimal("1.225"), [1, "a", None], {"a": 1}, None]
    types = ["boolean", "tinyint", "int", "bigint", "float", "double", "string", "decimal(5,2)", "array<int>"]
    picks = [F.udf(lambda i: values[i], name)("id").alias(name) for name in [*types, "map<string,bigint>"]]
    rows = [(1, "x"), [2, 3], {"b": "y", "c": 0}, Row(b=5, a="z"), None, (1.5, None)]
    struct = F.udf(lambda i: rows[i % 6], "a int, b string")("id")
    binary = F.udf(lambda i: ["é", b"a", bytearray(b"b"), 1][i % 4], "binary")("id")
    return spark.range(0, len(values), 1, 1).select(*picks, struct, F.hex(binary))


def pandas_scalars(spark, df):
    @F.pandas_udf("string")
    def shown(*columns: pd.Series) -> pd.Series:
        return pd.Series([repr([(str(c.dtype), c[i]) for c in columns]) for i in range(len(columns[0]))])

    @F.pandas_udf("t timestamp, a bigint")
    def swapped(s: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame({"a": s.a * 2.0, "t": s.t + pd.Timedelta(hours=1)})

    def same(s: pd.Series) -> pd.Series:
        return s

    kept = [F.pandas_udf(same, f.dataType)(f.name) for f in df.schema if f.name not in ("s", "b")]
    return df.select(shown("id", "k", "x", "d", "day", "at", "ntz", "m", "span"), swapped("s"), *kept)


def iterators_and_arrow(spark, df):
    @F.pandas_udf("double")
    def product(batches: Iterator[tuple[pd.Series, pd.Series]]) -> Iterator[pd.Series]:
        for a, b in batches:
            yield a * b

    @F.pandas_udf("int")
    def hoarded(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
        yield pd.concat(list(batches)) + 1

    coerced = F.udf(lambda i: str(i * 2), "int", useArrow=True)
    return df.select(
        product("id", "x"), hoarded("id"), coerced("id"), F.udf(len, "string", useArrow=True)(F.array("id"))
    )


def groups(spark, df):
    def described(key, group):
        return pd.DataFrame({"ids": [str(list(group.id))], "key": [repr(key[0])], "at": [group["at"].max()]})

    return (
        df.groupBy(F.upper("k")).applyInPandas(described, "key string, ids string, at timestamp").sort("key")
    )


def cogroups(spark, df):
    def sizes(key, left, right):
        return pd.DataFrame([(key[0], left.id.sum(), str(list(right.columns)), len(right))])

    other = spark.createDataFrame([("a", 1), ("c", 2), (None, 3)], "name string, n int").coalesce(1)
    both = df.select("id", "k").groupBy("k").cogroup(other.groupBy("name"))
    return both.applyInPandas(sizes, "k string, ids int, columns string, n int").sort("k")


def total(s: pd.Series) -> float:
    return s.sum()


def aggregates(spark, df):
    size = F.pandas_udf(lambda a, b: [len(a), b.max()], "array<int>", F.PandasUDFType.GROUPED_AGG)
    return df.groupBy("k").agg(F.pandas_udf(total, "double")(df.x * 2) + 1, size("x", "id")).sort("k")


def windows(spark, df):
    summed, by_id = F.pandas_udf(total, "double")("id"), Window.partitionBy("k").orderBy("id")
    frames = [Window.partitionBy("k"), by_id, by_id.rowsBetween(1, 2), by_id.rangeBetween(-2, 0)]
    return df.select("id", *(summed.over(w).alias(f"w{i}") for i, w in enumerate(frames))).sort("id")


def maps(spark, df):
    def odd(batches):
        for batch in batches:
            yield batch[batch.id % 2 == 1].assign(id=len(batch))

    def twice(batches):
        for batch in batches:
            yield from [batch, pa.RecordBatch.from_arrays(batch.slice(1).columns, schema=batch.schema)]

    df = df.drop("b")
    return df.mapInPandas(odd, df.schema).mapInArrow(twice, df.schema)


class Letters:
    def __init__(self):
        self.rows = 0

    def eval(self, text):
        self.rows += 1
        yield from enumerate(text or "")

    def terminate(self):
        yield self.rows, None


def lateral(spark, df):
    spark.udtf.register("letters", F.udtf(Letters, returnType="n int, letter string"))
    spark.udf.register("Twice", lambda text: text and text * 2)
    df.createOrReplaceTempView("df")
    return spark.sql("SELECT id, twice(letter), l.* FROM df, LATERAL letters(twice(k)) l")


def guarded(spark, df):
    initial = F.udf(lambda text: text[0])
    return df.where((initial("k") == "a") & df.k.rlike("^.")).select("id", initial("k"))


SHORT = [
    plain_arguments,
    plain_results,
    pandas_scalars,
    iterators_and_arrow,
    groups,
    aggregates,
    maps,
    lateral,
]


def table_arguments(spark, df):
    class Fields:
        def eval(self, row, extra):
            yield {"text": repr(row), "extra": extra}

    spark.udtf.register("fields", F.udtf(Fields, returnType="text string, extra int"))
    return spark.sql("SELECT * FROM fields(TABLE(SELECT id, 'a' AS k FROM range(0, 3, 1, 1)), 5)")


def table_function(spark, df):
    return F.udtf(Letters, returnType="n int, letter string", useArrow=True)(F.lit("ice"))


def registered(spark, df):
    spark.udf.register("odd", lambda n: n % 2 == 1, "boolean")
    spark.udf.register("total", F.pandas_udf(total, "double"))
    df.createOrReplaceTempView("df")
    return spark.sql(
        "WITH t AS (FROM df SELECT *) SELECT odd(id), total(id) FROM t GROUP BY odd(id) HAVING total(id) > 0 ORDER BY 1"
    )


def called_by_name(spark, df):
    spark.udf.register("Next", lambda n: n + 1, "int")
    return df.select(
        F.call_udf("next", df.id), F.call_function("next", df.id), F.lit(spark.catalog.functionExists("next"))
    )


def joins(spark, df):
    initial = F.udf(lambda text: text[0])
    named = df.where(df.k.rlike("^.")).select("id", initial("k").alias("i"))
    other = spark.createDataFrame([("ant",), ("cat",), (None,)], "w string")
    same = F.udf(lambda a, b: a == b[0], "boolean")
    first = named.join(other, (named.i == initial(other.w)) & other.w.isNotNull(), "left")
    return first.unionAll(named.join(other.dropna(), same(named.i, other.w))).sort("id", "w")


def filtered_later(spark, df):
    return df.withColumn("i", F.udf(lambda text: text[0])("k")).where(df.k.rlike("^.")).select("id", "i")


def ranges_in_partitions(spark, df):
    def counted(batches):
        yield pd.DataFrame({"ids": [str([int(i) for batch in batches for i in batch.id])]})

    return spark.range(0, 7, 1, 3).mapInPandas(counted, "ids string")


def no_rows(spark, df):
    none = df.where("id > 9").select("id")
    grouped = none.groupBy("id").applyInPandas(lambda group: group, "id int")
    return grouped.unionAll(none.mapInPandas(lambda batches: batches, "id int")).unionAll(
        none.agg(F.pandas_udf(total, "int")("id"))
    )


def keys_that_differ_in_bits(spark, df):
    keys = spark.createDataFrame([(0.0,), (-0.0,), (float("nan"),), (float("nan"),), (None,)], "x double")
    counted = keys.groupBy("x", F.array("x")).applyInPandas(
        lambda group: pd.DataFrame({"n": [len(group)]}), "n int"
    )
    return counted.sort("n")


def decimal_too_large(spark, df):
    return df.select(F.udf(lambda: Decimal("999.995"), "decimal(5,2)")())


def short_result(spark, df):
    return df.select(F.pandas_udf(lambda s: s[:1], "int")("id"))


def wrong_columns(spark, df):
    return df.groupBy("k").applyInPandas(lambda group: group[["id", "k"]], "id int")


def mixed_aggregates(spark, df):
    return df.groupBy("k").agg(F.pandas_udf(total, "double")("x"), F.sum("x"))


FAILING = [decimal_too_large, short_result, wrong_columns, mixed_aggregates]
LONG = [
    *SHORT,
    *(cogroups, windows, guarded, table_arguments, table_function, registered, called_by_name, joins),
    *(filtered_later, ranges_in_partitions, no_rows, keys_that_differ_in_bits),
    *FAILING,
]


def outcomes(spark, long):
    spark.conf.set("spark.sql.session.timeZone", "Asia/Tokyo")
    results = {}
    for program in LONG if long else SHORT:
        try:
            result = program(spark, frame(spark))
            results[program.__name__] = [str(result.dtypes), *(repr(tuple(row)) for row in result.collect())]
        except Exception:
            if program not in FAILING:
                raise
            results[program.__name__] = ["fails"]
    return results

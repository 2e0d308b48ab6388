"""`sandur import` of JSON and Parquet, and the readers that follow Spark's defaults."""

import json
from datetime import datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support import assert_same_rows
from support.imports import imported, refusal, save

RECORDS = [
    {
        "name": "氷",
        "id": 9007199254740993,
        "code": "007",
        "seen": "2024-01-31",
        "tags": ["a"],
        "at": {"y": 1, "x": 0.5},
    },
    {"id": 2, "code": "12", "name": None, "late": True},
]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)


@pytest.mark.parametrize(
    "content",
    [
        LINES,
        "\ufeff" + LINES.replace("\n", "\r\n\r\n"),
        json.dumps(RECORDS, indent=2).encode("utf-16"),
        LINES.replace("}\n", ",}\n"),
    ],
    ids=["lines", "Windows", "PowerShell", "trailing commas"],
)
@pytest.mark.sanitized
def test_json(lake, content):
    rows = imported(lake, content, name="in.json").dicts()
    assert [{k: v for k, v in row.items() if v is not None} for row in rows] == [
        {k: v for k, v in record.items() if v is not None} for record in RECORDS
    ]
    assert lake.sql("DESCRIBE t").column("data_type")[:4] == ["string", "bigint", "string", "date"]


def test_json_and_csv_views_give_sparks_answer(lake, spark):
    save(lake, "in.json", LINES)
    path = save(lake, "in.csv", "id,zip\n1,007\n,\n")
    queries = [
        "SELECT *, typeof(seen), typeof(at) FROM json.`in.json`",
        f"CREATE TEMPORARY VIEW v USING csv OPTIONS (path '{path}')",
        "SELECT * FROM v",
        f"CREATE TEMPORARY VIEW w USING csv OPTIONS (path '{path}', header true)",
        "SELECT zip, id FROM w",
    ]
    for query, ours, theirs in zip(queries, lake.queries(queries), spark.queries(queries), strict=True):
        assert_same_rows(ours, theirs, query)


def test_json_that_cannot_be_read_exactly(lake):
    assert "in.json" in refusal(lake, '{"a": 1}\n{"a": \n{"a": 3}\n', name="in.json")
    assert "differ only in case" in refusal(lake, '{"id": 1}\n{"ID": 2}\n', name="in.json")
    assert "empty key" in refusal(lake, '{"": 1, "a": 2}', name="in.json")
    assert "no JSON objects" in refusal(lake, "[1, 2]", name="in.json")
    assert "differ only in case" in refusal(lake, '{"a": {"x": 1, "X": 2}}', name="in.json")
    assert "would round" in refusal(lake, f'{{"a": {2**53 + 1}}}\n{{"a": 0.5}}\n', name="in.json")
    assert lake.sql("SELECT * FROM json.`in.json` ORDER BY a") == [(0.5,), (2.0**53,)]
    lake.run("import", save(lake, "exact.json", f'{{"a": {2**60}}}\n{{"a": 0.5}}\n'), "--table", "exact")
    nested = f'{{"o": {{"a": [{2**53 + 1}, 0.5]}}}}'
    assert "would round" in refusal(lake, nested, name="in.json")


def test_json_numbers_keep_their_digits(lake):
    price = Decimal("123456789012345678.91")
    content = f'{{"a": {10**24 + 1}, "o": {{"id": {10**26 + 1}}}, "p": {price}, "s": {{"p": {price}}}, "x": [{price}, "a"]}}'
    types = ("--types", "p decimal(20,2), s struct<p: decimal(20,2)>")
    assert imported(lake, content, *types, name="in.json") == [
        (10**24 + 1, {"id": 10**26 + 1}, price, {"p": price}, [str(price), "a"])
    ]


@pytest.mark.sanitized
def test_nested_json_fields_are_merged_across_folders(lake):
    save(lake, "in/day=1/a.json", '{"s": {"x": 1}}')
    save(lake, "in/day=2/a.json", '{"s": {"y": "b", "x": 0.5}}')
    lake.run("import", "in", "--table", "t")
    assert_same_rows(lake.sql("SELECT s.* FROM t"), [(1, None), (0.5, "b")])


def test_json_numbers_among_strings(lake):
    content = '{"a": 1.234, "b": "x.y"}\n{"a": "1,5", "b": null}'
    assert imported(lake, content, "--decimal-separator", ",", name="in.json") == [
        (1.234, "x.y"),
        (1.5, None),
    ]


@pytest.mark.sanitized
def test_parquet_files_are_matched_by_name(lake):
    (lake.path / "in").mkdir()
    pq.write_table(pa.table({"id": [1], "tags": [["x"]]}), lake.path / "in/a.parquet")
    pq.write_table(pa.table({"note": ["n"], "id": [2]}), lake.path / "in/b.parquet")
    lake.run("import", "in/a.parquet", "in/b.parquet", "--table", "t")
    assert_same_rows(lake.sql("SELECT * FROM t"), [(1, ["x"], None), (2, None, "n")])


def save_parquet(lake, name, **columns):
    pq.write_table(pa.table(columns), save(lake, name, b""))


@pytest.mark.parametrize("zone", [None, "UTC"])
def test_nanoseconds_in_parquet_are_kept_or_refused(lake, zone):
    kind = pa.timestamp("ns", zone)
    save_parquet(lake, "in/1.parquet", t=pa.array([1_000], kind), s=pa.array([[2_000]], pa.list_(kind)))
    lake.run("import", "in", "--table", "t")
    micros = "SELECT unix_micros(timestamp(t)), unix_micros(timestamp(s[0])) FROM t"
    assert lake.sql(micros) == [(1, 2)]
    save_parquet(lake, "in/2.parquet", t=pa.array([1_001], kind))
    for flags in [("--table", "u"), ("--table", "t", "--mode", "append")]:
        assert "nanoseconds" in lake.run("import", "in", *flags, status=1).stderr
    view = "CREATE TEMP VIEW v (t timestamp) USING parquet OPTIONS (path 'in')"
    assert "nanoseconds" in lake.fails(view, "SELECT * FROM v")
    assert "00.000001001" in lake.sql("SELECT string(max(t)) FROM parquet.`in`").scalar()


def test_a_parquet_folder_gives_the_columns_and_fields_of_every_file(lake):
    save_parquet(lake, "in/1.parquet", s=[{"a": 1}], items=[[{"a": 1}]])
    save_parquet(lake, "in/2.parquet", S=[{"b": "x", "a": 2}], items=[[{"b": "y"}]], late=[True])
    lake.run("import", "in", "--table", "t")
    assert_same_rows(
        lake.sql("SELECT s.a, s.b, items.a, items.b, late FROM t"),
        [(1, None, [1], [None], None), (2, "x", [None], ["y"], True)],
    )


def test_codes_in_the_names_of_parquet_folders_stay_text(lake):
    save_parquet(lake, "in/zip=01234/phone=+81/seat=12d/lot=7E1/month=10/day=2024-01-31/1.parquet", id=[1])
    lake.run("import", "in", "--table", "t")
    save_parquet(lake, "more/zip=05678/month=01/1.parquet", id=[2])
    lake.run("import", "more", "--table", "t", "--mode", "append")
    assert_same_rows(
        lake.sql("SELECT zip, phone, seat, lot, month, typeof(day) FROM t"),
        [("01234", "+81", "12d", "7E1", 10, "date"), ("05678", None, None, None, 1, "date")],
    )
    assert (
        "The folder zip=05678 gives no column" in lake.run("import", "more/zip=05678", "--table", "u").stderr
    )


@pytest.mark.parametrize(
    ("column", "exact", "inexact"),
    [
        ("int", 2.0, 1.5),
        ("bigint", Decimal("2.0"), Decimal("1.5")),
        ("decimal(9,2)", 1.1, 1.125),
        ("date", datetime(2024, 1, 31), datetime(2024, 1, 31, 9)),
        ("struct<a:int>", {"a": 2.0}, {"a": 1.5}),
        ("array<int>", [2.0, None], [2.0, 1.5]),
        ("array<struct<p:decimal(9,2)>>", [{"p": 9.99}, None], [{"p": 9.999}]),
    ],
)
def test_an_append_rounds_nothing(lake, column, exact, inexact):
    lake.sql(f"CREATE TABLE t (x {column})")
    save_parquet(lake, "exact.parquet", x=[exact, None])
    save_parquet(lake, "inexact.parquet", x=[None, inexact])
    lake.run("import", "exact.parquet", "--table", "t", "--mode", "append")
    assert (
        "does not fit"
        in lake.run("import", "inexact.parquet", "--table", "t", "--mode", "append", status=1).stderr
    )
    assert lake.sql("SELECT count(*), count(x) FROM t") == [(2, 1)]


def test_an_append_rounds_no_nested_json_number(lake):
    lake.sql("CREATE TABLE t (s struct<a:int>)")
    done = lake.run(
        "import", save(lake, "in.json", '{"s": {"a": 1.7}}'), "--table=t", "--mode=append", status=1
    )
    assert "1.7 does not fit the type int in the column s" in done.stderr


def test_a_repeated_json_key_is_an_error_that_names_the_file(lake):
    path = save(lake, "in.json", '{"a": 1}\n{"a": 1, "a": 2}\n')
    error = lake.run("import", "in.json", "--table", "t", status=1).stderr
    assert f"{path} (Line: 2)" in error
    assert error.endswith('duplicate key "a"\n')


@pytest.mark.parametrize("digits", [39, 76])
def test_a_decimal_of_more_than_38_digits_is_refused(lake, digits):
    save_parquet(lake, "in.parquet", price=pa.array([Decimal("12.50")], pa.decimal256(digits, 2)))
    reason = f"price as a decimal of {digits} digits"
    assert reason in lake.run("import", "in.parquet", "--table", "t", status=1).stderr
    assert reason in lake.fails("SELECT * FROM parquet.`in.parquet`")

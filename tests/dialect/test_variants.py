"""Variants in columns, and the XML functions, against Spark. The golden files have mostly constants."""

from textwrap import dedent

import pyarrow as pa
import pytest

from judges.samples import quoted
from support import ROOT, assert_same_rows
from support.connect import run_client
from support.replay import Replay
from support.reverse import HandMade

DOCUMENTS = [
    '{"b": [1, 2.50, "x", null, {"c": true}], "a": -300, "é": "\\n\\u0001😀", "": {}}',
    '{"a": "2024-02-29", "b": "7"}',
    '{"a": 1e30, "b": []}',
    '{"a": 123456789012345678901234567890.5, "b": [[3000000000]]}',
    '{"a": null}',
    "{" + ", ".join(f'"k{n}": "{"x" * n}"' for n in range(300)) + "}",
    *("[1, 2]", '"text"', "1.0", "null", "true", "{broken", '{"a": 1, "a": 2}', "", "1 2"),
]
TARGETS = ["boolean", "tinyint", "bigint", "float", "double", "decimal(6, 1)", "string", "date", "timestamp"]
TARGETS += ["binary", "array<string>", "array<variant>", "map<string, variant>", "struct<c: boolean>"]
VALUES = [
    *(
        f"CAST(id * 41.25 AS {kind})"
        for kind in ("boolean", "tinyint", "bigint", "float", "double", "timestamp")
    ),
    *(f"CAST(id * 41.25 AS decimal({digits}, 3))" for digits in (9, 18, 38)),
    *("date_from_unix_date(int(id))", "timestamp_seconds(id)::timestamp_ntz", "binary(string(id))"),
    *("repeat('é', int(id) * 30)", "array(id, NULL)", "nullif(id, 1)"),
]
XML = [
    '<r id="7"><a>1</a><b>x &amp; y</b><b> z </b><c k="v">text<d>2024-02-29</d></c></r>',
    "<r><a>no</a></r>",
    "<r><a/><b><![CDATA[<b>]]></b><!-- remark --><c/></r>",
    '<?xml version="1.0"?><r><a>3</a><c><d>2024-03-01</d></c></r>',
    "<r><a>1</a>",
]


def rows_of(texts):
    """Not a local relation, which Spark would fold."""
    return f"(SELECT id, array({', '.join(map(quoted, texts))})[int(id)] AS s FROM range({len(texts)}))"


def assert_as_in_spark(lake, spark, source, expressions):
    queries = [f"SELECT id, {expression} FROM {source}" for expression in expressions]
    for query, ours, theirs in zip(expressions, lake.queries(queries), spark.queries(queries), strict=True):
        assert_same_rows(ours, theirs, query)


@pytest.mark.sanitized
def test_parts_of_documents(lake, recorded_spark):
    source = f"(SELECT id, try_parse_json(s) AS v FROM {rows_of(DOCUMENTS)})"
    expressions = [
        "to_json(v), string(v), schema_of_variant(v), is_variant_null(v:a), to_json(v:b[4].c), v:k299::string",
        "to_json(variant_get(v, if(id % 2 = 0, '$.a', '$.b'))), to_json(array(named_struct('v', v)))",
        "to_json(if(id > 1, v, v:b)), to_json(coalesce(v:a, v)), to_json(transform(array(v), x -> x:a))",
        *(
            ", ".join(f"string(try_variant_get(v, '{path}', '{target}'))" for target in TARGETS)
            for path in ("$", "$.a", "$.b", "$.b[1]", "$.b[4]")
        ),
    ]
    assert_as_in_spark(lake, recorded_spark, source, expressions)
    exploded = f"{source}, LATERAL variant_explode_outer(v)"
    assert_as_in_spark(lake, recorded_spark, exploded, ["pos, key, to_json(value)"])
    grouped = f"(SELECT id % 3 AS id, schema_of_variant_agg(v) AS s, count(v) AS n FROM {source} GROUP BY 1)"
    assert_as_in_spark(lake, recorded_spark, grouped, ["s, n"])


def test_values_keep_their_types(lake, recorded_spark):
    variants = [f"CAST({value} AS variant)" for value in VALUES]
    variants.append("to_variant_object(named_struct('z', map('k', id), 'a', array(named_struct('b', 1.50))))")
    expressions = [f"to_json({v}), schema_of_variant({v}), string({v})" for v in variants]
    assert_as_in_spark(lake, recorded_spark, "range(3)", [", ".join(expressions)])


def test_xml(lake, recorded_spark):
    record = "from_xml(s, '_id int, a int, b array<string>, c struct<_k: string, _VALUE: string, d: date>')"
    expressions = [f"to_json({record}), to_xml({record})", "to_json(from_xml(s, 'c variant'))"]
    assert_as_in_spark(lake, recorded_spark, rows_of(XML), expressions)
    assert_as_in_spark(
        lake, recorded_spark, "range(1)", [f"schema_of_xml({quoted(text)})" for text in XML[:4]]
    )


@pytest.mark.sanitized
def test_what_is_refused(tmp_path):
    with Replay(tmp_path) as session:
        session.run("CREATE TEMP VIEW t AS SELECT parse_json(string(id * 200)) AS v FROM range(2)")
        for query, error_class in [
            ("SELECT v FROM t GROUP BY v", "GROUP_EXPRESSION_TYPE_IS_NOT_ORDERABLE"),
            ("SELECT v FROM t ORDER BY v", "DATATYPE_MISMATCH.INVALID_ORDERING_TYPE"),
            ("SELECT v = v FROM t", "DATATYPE_MISMATCH.INVALID_ORDERING_TYPE"),
            ("SELECT DISTINCT array(v) FROM t", "UNSUPPORTED_FEATURE.SET_OPERATION_ON_VARIANT_TYPE"),
            ("SELECT v::tinyint FROM t", "INVALID_VARIANT_CAST"),
            ("SELECT variant_get(v, 'a') FROM t", "INVALID_VARIANT_GET_PATH"),
            ("SELECT parse_json(repeat('[', 100000))", "MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION"),
        ]:
            assert session.attempt(query).error_class == error_class, query
        for statement in [
            "CREATE TABLE p (id int, v variant) PARTITIONED BY (v)",
            "CREATE TABLE p (v variant) USING iceberg",
            "CREATE TABLE p AS SELECT st_geomfromwkb(X'01') AS g",
            "SELECT to_variant_object(array(parse_json(repeat('[', 1000) || repeat(']', 1000)))) IS NULL",
            "SELECT from_xml(repeat('<a>', 100000), 'a string', map('mode', 'FAILFAST'))",
        ]:
            outcome = session.attempt(statement)
            assert outcome.error, statement
            assert not outcome.internal, statement


def test_records_of_files(lake, recorded_spark):
    files = {
        "json": "\n".join(DOCUMENTS[:5] + DOCUMENTS[6:12]),
        "csv": "a,b,c\n1,2024-02-29,x\n2.50,,true\n3,4\n",
    }
    reads = [
        ("json", "", {"singleVariantColumn": "v"}),
        ("json", "a variant, b array<variant>", {}),
        ("csv", "", {"header": "true", "singleVariantColumn": "v"}),
        ("csv", "a variant, b variant, c string", {"header": "true"}),
    ]
    query = "SELECT to_json(r), schema_of_variant(to_variant_object(r)) FROM (SELECT struct(*) AS r FROM f)"
    ask = """
        import pathlib
        pathlib.Path(lakehouse).mkdir(exist_ok=True)
        result = []
        for kind, schema, options in reads:
            path = pathlib.Path(lakehouse, kind)
            path.write_text(files[kind])
            spark.read.load(str(path), kind, schema or None, **options).createOrReplaceTempView("f")
            result.append(rows(spark.sql(query)))
    """
    answers = recorded_spark.python(ask, files=files, reads=reads, query=query)
    for (kind, schema, options), expected in zip(reads, answers, strict=True):
        (lake.path / kind).write_text(files[kind])
        listed = "".join(f", {key} '{value}'" for key, value in options.items())
        view = f"CREATE TEMP VIEW f {schema and f'({schema})'} USING {kind} OPTIONS (path '{kind}'{listed})"
        assert_same_rows(lake.sql(view, query), expected, view)


@pytest.mark.sanitized
def test_a_damaged_variant_is_an_answer_or_an_error(tmp_path, long):
    # {"a": [1, "xy", 2.5], "b": {"a": 1.0 as a double}}
    metadata = bytes.fromhex("01020001026162")
    value = bytes.fromhex(
        "020200010011 1f 03030002050b 0c01 097879 200119000000 0201000009 1c000000000000f03f"
    )
    rows = [(metadata, value), (b"", value), (metadata, b""), (None, value), (metadata, None)]
    for byte in (0, 3, 0x42, 0x7F, 0xFF) if long else (0xFF,):
        rows += [(metadata, value[:at] + bytes([byte]) + value[at + 1 :]) for at in range(len(value))]
        rows += [(metadata[:at] + bytes([byte]) + metadata[at + 1 :], value) for at in range(len(metadata))]
    table = HandMade(tmp_path / "Tables/t", {"id": "long", "v": "variant"})
    variants = pa.array([{"metadata": m, "value": v} for m, v in rows])
    table.commit(table.file(pa.table({"id": range(len(rows)), "v": variants}), row_group_size=1))
    with Replay(tmp_path) as session:
        query = "SELECT v:a[2]::double, v:b, schema_of_variant(v), to_json(v) FROM t WHERE id = {}"
        assert session.run(query.format(0)).rows[0][:2] == ["2.5", '{"a":1.0}']
        outcomes = [session.attempt(query.format(row)) for row in range(1, len(rows))]
    assert [outcome.error for outcome in outcomes if outcome.internal] == []
    assert outcomes[0].error_class == outcomes[1].error_class == "MALFORMED_VARIANT"


def test_python_gets_and_gives_variants(tmp_path):
    code = """
        import datetime, decimal
        from pyspark.sql.types import VariantVal

        value = VariantVal.parseJson('{"a": [1, 2.5]}')
        frame = spark.createDataFrame([(value, [value]), (None, None)], "v variant, many array<variant>")
        frame.write.saveAsTable("t")
        full, empty = spark.table("t").orderBy(F.col("v").isNull()).collect()
        assert full.v.toPython() == full.many[0].toPython() == {"a": [1, decimal.Decimal("2.5")]}
        assert tuple(empty) == (None, None)
        assert spark.sql("SELECT DATE '2024-02-29'::variant").first()[0].toPython() == datetime.date(2024, 2, 29)
        wrap = F.udf(lambda v: v and VariantVal.parseJson(f"[{v.toJson()}]"), "variant")
        frame.select(wrap("v")).show()
        spark.createDataFrame([(VariantVal(value.value[:-2], value.metadata),)], "v variant").createTempView("cut")
        try:
            spark.sql("SELECT to_json(v) FROM cut").collect()
        except Exception as error:
            print(error)
    """
    start = f"import sandur; spark = sandur.spark({str(tmp_path)!r})"
    example = (ROOT / "docs/variant.md").read_text().partition("```python")[2].partition("```")[0]
    output = run_client(start + example + dedent(code), client="4")
    assert "2.50|" in output
    assert '|[{"a":[1,2.5]}]|' in output
    assert "MALFORMED_VARIANT" in output

"""Collated columns in every step of a query and in storage, judged by Spark."""

import json

import pytest

from support import Failure
from support.connect import run_client, serve
from support.replay import Replay

WORDS = ["a", "A", "a ", "á", "Ab", "aB", "b", "B  ", "", " ", "İo", "i̇o", "ß", "SS", "ςa", "Σa", "a,B:á😀A"]
ROWS = ", ".join(f"({n}, '{word}', '{WORDS[n * 5 % len(WORDS)]}')" for n, word in enumerate(WORDS))
SOURCE = f"VALUES {ROWS}, (20, NULL, 'a'), (21, NULL, NULL) AS source(id, s, t)"
COLLATIONS = ["UTF8_LCASE", "UNICODE_CI_AI_RTRIM", "UTF8_BINARY_RTRIM", "tr_CI", "UNICODE", "sv"]

# Which of several equal strings stands for them is open, so none of these shows one.
QUERIES = """
    SELECT id FROM w WHERE s = 'A' OR s IN ('b', 'ss') OR s > 'σ'
    SELECT a.id, b.id FROM w a FULL JOIN w b ON a.s = b.t AND a.id < b.id
    SELECT id, s IN (SELECT t FROM w WHERE id < 5), (SELECT count(*) FROM w b WHERE b.t = w.s) FROM w WHERE id < 20
    SELECT min(id), count(*), s = 'a' FROM w GROUP BY s
    SELECT sum(id), grouping(s), s IS NULL FROM w GROUP BY ROLLUP(s, array(t))
    SELECT count(DISTINCT s), count(DISTINCT s, t), approx_count_distinct(s), size(collect_list(DISTINCT s)) FROM w
    SELECT min(s) = '', max(struct(s)).s = 'σa', max_by(id, concat(s, id)), mode(s, true) = 'a' FROM w
    SELECT count(*) FROM (SELECT DISTINCT struct(s) FROM w)
    SELECT count(*) FROM (SELECT s FROM w UNION SELECT t FROM w)
    SELECT count(*) FROM (SELECT s FROM w INTERSECT SELECT t FROM w WHERE id > 9)
    SELECT count(*) FROM (SELECT s FROM w EXCEPT SELECT t FROM w WHERE id > 9)
    SELECT count(*) FROM (SELECT s FROM w EXCEPT ALL SELECT t FROM w WHERE id % 2 = 0)
    SELECT id FROM w ORDER BY s DESC, id LIMIT 7
    SELECT id, rank() OVER (ORDER BY s), count(*) OVER (PARTITION BY t), lag(s, 1, 'x') OVER (ORDER BY id) FROM w
    SELECT listagg(id, ',') WITHIN GROUP (ORDER BY s NULLS LAST, id DESC) FROM w
"""
EXPRESSIONS = """
    s = t; s < t; s <=> t; array(s) < array(t); (s, 1) IN ((t, 1)); nullif(s, t); CASE s WHEN t THEN 'x' ELSE s END
    s COLLATE UTF8_BINARY = t; s = CASE WHEN u = 'a' THEN 'A' ELSE 'B' END; upper(s) = t; s || 1 = t || '1'
    greatest(s, t); least(s, t); array_min(array(s, t, 'B')); sort_array(array(s, t, 'B', NULL), false)
    array_distinct(array(s, t, 'A')); array_union(array(s), array(t, 'b')); array_except(array(s, 'A'), array(t))
    array_intersect(array(s, 'A'), array(t)); array_remove(array(s, 'A'), t); array_position(array('b', s), t)
    arrays_overlap(array(s), array(t)); map(coalesce(s, ''), 1)['A']; map_contains_key(map(coalesce(s, ''), 1), t)
    filter(array(s, t), x -> x = 'A'); contains(s, t); startswith(s, t); endswith(s, t); instr(s, t); locate('a', s, 2)
    replace(s, t, '-'); split_part(s, 'A', 2); substring_index(s, 'A', 1); substring_index(s, 'A', -1)
    find_in_set(s, 'b,A,ss'); translate(s, 'Ab', 'x'); trim('A', s); rtrim('b', s); btrim(s, 'Σ'); trim(s)
    upper(s); lower(s); initcap(s); substr(s, 2); lpad(s, 3, t); concat_ws('-', array(s, t)); hash(s); md5(s)
    hex(s); levenshtein(s, t); to_json(struct(s)); collation(concat(s, u)); collation(coalesce(s, 'a' COLLATE de))
"""
PATTERNS = "s LIKE 'a%'; s LIKE '_B'; s RLIKE '^[a-b]+$'; regexp_replace(s, 'A', t); split(s, 'b'); regexp_count(s, 'a')"


def answer_of(outcome):
    return outcome.message if isinstance(outcome, Failure) else sorted(map(tuple, outcome), key=str)


@pytest.mark.sanitized
def test_queries_and_functions_follow_the_collation(delta_lake, recorded_spark, long):
    for collation in COLLATIONS if long else COLLATIONS[:2]:
        rows = f"SELECT id, s COLLATE {collation} AS s, t COLLATE {collation} AS t, s AS u FROM {SOURCE}"
        recorded_spark.sql(f"CREATE OR REPLACE TEMPORARY VIEW w AS {rows}")
        delta_lake.sql(f"DROP TABLE IF EXISTS w; CREATE TABLE w USING parquet AS {rows}")
        listed = EXPRESSIONS.strip().replace("\n", ";") + (
            f";{PATTERNS}" if collation == "UTF8_LCASE" else ""
        )
        texts = [text.strip() for text in listed.split(";")]
        cells = " || ".join(f"array(typeof({text}), string({text}))" for text in texts)
        queries = [f"SELECT id, {cells} FROM w", *QUERIES.strip().splitlines()]
        ours, theirs = (list(map(answer_of, side.attempt(queries))) for side in (delta_lake, recorded_spark))
        assert [answer for answer in ours + theirs if isinstance(answer, str)] == []
        wrong = [
            (collation, texts[place // 2], row, mine, other)
            for (row, our_cells), (_, their_cells) in zip(ours[0], theirs[0], strict=True)
            for place, (mine, other) in enumerate(zip(our_cells, their_cells, strict=True))
            if mine != other
        ]
        assert wrong == []
        assert dict(zip(queries[1:], ours[1:], strict=True)) == dict(
            zip(queries[1:], theirs[1:], strict=True)
        )


def test_storage_keeps_a_collation_or_refuses_it(tmp_path):
    with Replay(tmp_path) as session:
        session.run(
            "CREATE TABLE p (s STRING, b STRING COLLATE UTF8_BINARY, c CHAR(2), k STRING) USING parquet "
            "PARTITIONED BY (k) DEFAULT COLLATION utf8_lcase",
            "ALTER TABLE p ADD COLUMN tags ARRAY<STRING>",
            "INSERT INTO p VALUES ('a', 'a', 'a', array('x'), 'k'), ('B', 'B', 'B', array('X'), 'K')",
            "CREATE VIEW v DEFAULT COLLATION de_ci AS SELECT s, 'ä' AS a, string(1) AS n, 'x' = 'X' AS same FROM p",
            "CREATE TABLE d USING delta AS SELECT 'a' AS s UNION ALL SELECT 'B'",
            "CREATE TABLE i USING iceberg PARTITIONED BY (s) AS SELECT * FROM d",
        )
    with Replay(tmp_path) as session:
        lower = "string collate UTF8_LCASE"
        stored = session.run(
            "SELECT s, b, c, tags, k FROM p WHERE k = 'k' AND s >= 'A' AND tags = array('x')"
        )
        assert [kind for _, kind in stored.columns] == [lower, "string", "string", f"array<{lower}>", lower]
        assert len(stored.rows) == 2
        folder = next(tmp_path.glob("**/k=K"))
        assert session.run(f"SELECT b FROM parquet.`{folder}` WHERE s = 'b'").lines == ["B"]
        shown = session.run("SELECT DISTINCT a = 'Ä', collation(n), same FROM v")
        assert shown.lines == ["true\tSYSTEM.BUILTIN.de_CI\ttrue"]

        for table, provider in ("d", "delta"), ("i", "iceberg"):
            for statement in (
                f"CREATE TABLE x USING {provider} AS SELECT s FROM p",
                f"CREATE TABLE x (m MAP<INT, STRING COLLATE de>) USING {provider}",
                f"ALTER TABLE {table} ADD COLUMN t STRING COLLATE de",
                f"ALTER TABLE {table} ALTER COLUMN s TYPE STRING COLLATE de",
            ):
                assert "string collate" in session.attempt(statement).error.lower(), statement
            session.run(
                f"DELETE FROM {table} WHERE s = 'A' COLLATE UTF8_LCASE",
                f"MERGE INTO {table} t USING (SELECT lower(s) AS s FROM p) u ON t.s COLLATE UTF8_LCASE = u.s "
                "WHEN MATCHED THEN UPDATE SET s = u.s || '!' WHEN NOT MATCHED THEN INSERT *",
            )
            assert session.run(f"SELECT s FROM {table} ORDER BY s").lines == ["a", "b!"]
        assert not list(tmp_path.glob("**/x/**/*.parquet"))

        for statement, error_class in {
            "CREATE TABLE x USING parquet AS SELECT s || b AS t FROM p": "INDETERMINATE_COLLATION_IN_SCHEMA",
            "CREATE VIEW x AS SELECT s || b AS t FROM p": "INDETERMINATE_COLLATION_IN_SCHEMA",
            "SELECT s || b FROM p ORDER BY 1": "INDETERMINATE_COLLATION",
            "SELECT map(s, 1, upper(s), 2) FROM p": "DUPLICATED_MAP_KEY",
            "SELECT map('A', 1)[s] FROM p": "DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE",
            "SELECT 'a' COLLATE de_ci_cs": "COLLATION_INVALID_NAME",
            "CREATE SCHEMA x DEFAULT COLLATION de": "UNSUPPORTED_FEATURE.SCHEMA_LEVEL_COLLATIONS",
        }.items():
            assert session.attempt(statement).error_class == error_class, statement
        assert session.run("SELECT count(*) FROM p GROUP BY map(k, 1)").lines == ["2"]
        assert session.attempt("SELECT system.bucket(4, s) FROM p").refused


def test_a_delta_table_of_another_engine_is_read_with_its_collations(delta_lake):
    delta_lake.sql("CREATE TABLE d AS SELECT 'a' AS s; INSERT INTO d VALUES ('B')")
    commit = delta_lake.path / f"Tables/d/_delta_log/{0:020}.json"
    actions = [json.loads(line) for line in commit.read_text().splitlines()]
    column = {
        "name": "s",
        "type": "string",
        "nullable": True,
        "metadata": {"__COLLATIONS": {"s": "icu.UNICODE_CI"}},
    }
    metadata = next(action["metaData"] for action in actions if "metaData" in action)
    metadata["schemaString"] = json.dumps({"type": "struct", "fields": [column]})
    commit.write_text("\n".join(map(json.dumps, actions)))
    assert delta_lake.sql("SELECT min(s), max(s) FROM d") == [("a", "B")]
    assert delta_lake.sql("SELECT s FROM d WHERE s = 'b'") == [("B",)]
    delta_lake.sql("DELETE FROM d WHERE s = 'A'")
    assert delta_lake.sql("SELECT s FROM d") == [("B",)]


def test_dataframes_carry_collations(delta_lake):
    code = """
        from pyspark.sql.types import *
        schema = StructType([StructField("s", StringType("UTF8_LCASE")), StructField("a", ArrayType(StringType("de")))])
        frame = spark.createDataFrame([("a", ["x"]), ("A", None), ("b", [])], schema)
        assert frame.schema == schema, frame.schema
        assert [row.s for row in frame.dropDuplicates(["s"]).collect()] == ["a", "b"]
        assert frame.where(F.col("s").isin("A")).count() == frame.distinct().groupBy("s").count().count() == 2
        assert frame.join(frame.select(F.upper("s").alias("s")), "s").count() == 5
        assert frame.select(F.collation(F.collate("s", "de"))).first()[0] == "SYSTEM.BUILTIN.de"
        assert frame.groupBy().pivot("s", ["A"]).count().first()[0] == 2
        frame.write.parquet("Files/words")
        assert spark.read.parquet("Files/words").schema == schema
    """
    with serve(delta_lake) as server:
        run_client(code, server.url, client="4")

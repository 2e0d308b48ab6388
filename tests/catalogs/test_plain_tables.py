"""Tables of plain CSV, JSON and Parquet files."""

import json

from support import Failure
from support.file_writes import RUNNER, assert_same_outcomes, outcomes_on_sandur

CASES = [
    """sites.write.format('csv').option('header', True).partitionBy('site').saveAsTable('a', path=p)
sites.filter('id = 1').select('n', 'site', 'id').write.format('csv').partitionBy('site').saveAsTable('a', mode='append')
sites.write.format('csv').saveAsTable('a', mode='ignore')
found = sql('TABLE a', 'DESCRIBE a', 'SHOW PARTITIONS a'), spark.catalog.getTable('a').tableType
sql('DROP TABLE a')""",
    """sql(f"CREATE TABLE c (k int, id bigint COMMENT 'key', j string) USING json PARTITIONED BY (k, j) LOCATION '{p}'",
    "INSERT INTO c VALUES (1, 1, 'x'), (2, 1, 'y'), (3, 2, 'x')")
found = sql("INSERT OVERWRITE c PARTITION (k = 1, j) VALUES (4, 'z')", 'TABLE c', 'DESCRIBE c')[1:]""",
    "nested.write.format('csv').saveAsTable('g')",
    "sites.write.format('delta').bucketBy(2, 'id').saveAsTable('g')",
    "sites.write.format('parquet').bucketBy(2, 'nowhere').saveAsTable('g')",
    "sites.write.format('parquet').sortBy('id').saveAsTable('g')",
    "pathlib.Path(p).mkdir(); sql(f\"CREATE TABLE g USING parquet LOCATION '{p}'\")",
]
MORE_CASES = [
    """sites.write.format('parquet').saveAsTable('b')
texts.write.format('json').saveAsTable('b', mode='overwrite')
texts.filter('id = 1').write.insertInto('b', overwrite=True)
found = sql('TABLE b'), spark.catalog.getTable('b').tableType, len(list(pathlib.Path(lakehouse).glob('Tables/b/*.json')))""",
    """sites.write.partitionBy('n').csv(p, header=True, sep=';')
spark.catalog.createTable('d', p, 'csv', header='true', inferSchema='true', sep=';')
found = sql('MSCK REPAIR TABLE d', 'TABLE d', 'DESCRIBE d')""",
    """sites.write.format('parquet').bucketBy(2, 'site').sortBy('id').saveAsTable('e')
found = sql('TABLE e', 'ALTER TABLE e RENAME TO f', 'TABLE f', 'TRUNCATE TABLE f', 'TABLE f')""",
    "sites.write.format('csv').saveAsTable('b')",
    "sites.write.format('csv').saveAsTable('b', mode='append')",
    "sites.write.format('json').saveAsTable('b', mode='append')",
    "sites.write.csv(p); sites.write.format('csv').saveAsTable('g', path=p)",
]


def test_tables_behave_as_in_spark(delta_lake, recorded_delta_spark, long):
    cases = CASES + MORE_CASES * long
    ours = outcomes_on_sandur(delta_lake, cases, "4")
    theirs = recorded_delta_spark.python(RUNNER, cases=cases)
    for outcomes in (ours, theirs):  # Spark spreads these rows over its tasks
        outcomes[CASES[1]].pop("files", None)
    assert_same_outcomes(ours, theirs)


def test_a_table_has_a_record_and_one_name(delta_lake):
    lake = delta_lake
    (lake.path / "rows.csv").write_text("#note\nid\n007\n")
    created = lake.queries(
        [
            "CREATE TABLE raw (id string) USING csv OPTIONS (path 'rows.csv', header true, comment '#') COMMENT 'as is'",
            "CREATE TABLE typed (id int) USING csv OPTIONS (path 'rows.csv', header true, comment '#')",
            "CREATE TABLE s.own USING json AS SELECT named_struct('a b', array(map('1', 1.5BD))) AS deep",
            "CREATE TABLE ice USING iceberg AS SELECT 1 AS id",
            "CACHE TABLE raw",
            "SELECT * FROM raw, typed, s.own",
            "SHOW CREATE TABLE raw",
            "CALL system.maintain()",
        ]
    )
    assert created[5] == [("007", 7, {"a b": [{"1": 1.5}]})]
    assert json.loads((lake.path / "Files/_tables/s/own.json").read_text())["format_version"] == 2
    assert lake.table_path("ice").is_dir()
    again = created[6][0][0].replace("lake.raw", "lake.again")
    assert lake.sql(again, "TABLE again") == [("007",)]

    refusals = {
        "CREATE TABLE raw AS SELECT 1 AS id": "already exists",
        "CREATE TABLE ice (id int) USING csv": "already exists",
        "CREATE OR REPLACE TABLE s.own USING delta AS SELECT 1 AS id": "drop it first",
        "CREATE OR REPLACE TABLE ice USING csv AS SELECT 1 AS id": "Drop it first",
        "INSERT INTO raw VALUES ('x')": "is a file",
        "TRUNCATE TABLE raw": "external",
        "CREATE TABLE x LOCATION 'Tables/s/own/x' AS SELECT 1 AS id": "a table of plain files",
        **dict.fromkeys(
            [
                "DELETE FROM s.own",
                "ALTER TABLE s.own DROP COLUMN deep",
                "OPTIMIZE s.own",
                "VACUUM s.own",
                "DESCRIBE HISTORY s.own",
                "SELECT * FROM s.own VERSION AS OF 0",
                "CREATE TABLE copy SHALLOW CLONE s.own",
                "CALL system.create_shortcut('s.own')",
            ],
            "plain json files",
        ),
    }
    before = lake.fingerprint()
    for (statement, words), outcome in zip(refusals.items(), lake.attempt(list(refusals)), strict=True):
        assert isinstance(outcome, Failure), (statement, outcome)
        assert words in outcome.message, (statement, outcome)
    assert lake.fingerprint() == before

    tables = lake.sql("DROP TABLE raw PURGE", "DROP SCHEMA s CASCADE", "SHOW TABLES")
    assert tables.column(1) == ["again", "ice", "typed"]
    assert (lake.path / "rows.csv").exists()
    assert not list(lake.path.glob("Tables/s/own/*"))


def test_no_table_takes_the_folder_of_a_schema_of_plain_tables(delta_lake):
    _, *refused = delta_lake.attempt(
        [
            "CREATE TABLE s.x (id int) USING csv",
            *(f"CREATE TABLE s (id int) USING {f}" for f in ("csv", "delta")),
        ]
    )
    for outcome in refused:
        assert isinstance(outcome, Failure), outcome
        assert "holds s.x, a table of plain files" in outcome.message


def test_the_overwrite_mode_of_a_table_comes_before_the_sessions(delta_lake):
    rows = delta_lake.sql(
        "SET spark.sql.sources.partitionOverwriteMode=dynamic",
        "CREATE TABLE s (id int, k int) USING csv OPTIONS (partitionOverwriteMode 'static') PARTITIONED BY (k)",
        "CREATE TABLE d (id int, k int) USING csv PARTITIONED BY (k)",
        *(f"INSERT OVERWRITE {table} VALUES (0, {k})" for table in "sd" for k in (1, 2)),
        "SELECT s.k, d.k FROM s, d ORDER BY d.k",
    )
    assert rows == [(2, 1), (2, 2)]


def test_a_table_of_text_has_partitions_and_tells_its_files(delta_lake):
    _, empty, _, _, rows = delta_lake.queries(
        [
            "CREATE TABLE t (line string, k int) USING text PARTITIONED BY (k)",
            "TABLE t",
            "CREATE TABLE u LIKE t",
            "INSERT INTO u VALUES ('ice', 1)",
            "SELECT *, input_file_name() LIKE '%/Tables/u/k=1/part-%.txt', _metadata.file_size FROM u",
        ]
    )
    assert (empty, rows) == ([], [("ice", 1, True, 4)])


def test_a_table_of_parquet_files_becomes_delta(delta_lake):
    rows = delta_lake.sql(
        "CREATE TABLE t USING parquet PARTITIONED BY (k) LOCATION 'Files/t' AS SELECT id, id % 2 AS k FROM range(3)",
        "CONVERT TO DELTA t",
        "DELETE FROM t WHERE id = 0",
        "SELECT * FROM t ORDER BY id",
    )
    assert rows == [(1, 1), (2, 0)]

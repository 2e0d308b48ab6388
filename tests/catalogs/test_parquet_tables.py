"""Managed tables `USING parquet`."""

import pytest

from support.transcripts import assert_transcript

TYPES = """
SET spark.sql.timeType.enabled = true
CREATE TABLE t (b tinyint, ym interval year, dt interval hour to minute, c char(3), v variant, at array<time(1)>) USING parquet
INSERT INTO t VALUES (1, INTERVAL 2 YEAR, INTERVAL '1:30' HOUR TO MINUTE, 'a', parse_json('[1]'), array(TIME '10:00:00.5'))
INSERT INTO t (b) VALUES (128) => CAST_OVERFLOW_IN_TABLE_INSERT
INSERT INTO t (c) VALUES ('abcd') => EXCEED_LIMIT_LENGTH
INSERT INTO t VALUES (1) => INSERT_COLUMN_ARITY_MISMATCH.NOT_ENOUGH_DATA_COLUMNS
CREATE TABLE t (id int) USING parquet => TABLE_OR_VIEW_ALREADY_EXISTS
"""
TYPES_LATER = """
SELECT typeof(b), string(ym), string(dt), c || '|', string(v), typeof(at) FROM t
  => tinyint, INTERVAL '2' YEAR, INTERVAL '01:30' HOUR TO MINUTE, a  |, [1], array<time(1)>
SELECT typeof(ym), typeof(at), string(at[0]) FROM parquet.`Tables/t` => interval year, array<time(1)>, 10:00:00.5
"""

PARTITIONS = """
CREATE TABLE p (id int, note string DEFAULT 'none', y int, k string) USING parquet PARTITIONED BY (y, k)
INSERT INTO p PARTITION (y = 1, k = 'a/b') (id) VALUES (1)
INSERT INTO p PARTITION (y = 2, k) VALUES (2, DEFAULT, 'x'), (3, 'three', NULL)
ALTER TABLE p ADD PARTITION (y = 3, k = 'x')
ALTER TABLE p ADD PARTITION (y = 3, k = 'x') => PARTITIONS_ALREADY_EXIST
ALTER TABLE p ADD IF NOT EXISTS PARTITION (y = 3, k = 'x')
ALTER TABLE p DROP PARTITION (y = 9, k = 'x') => PARTITIONS_NOT_FOUND
ALTER TABLE p DROP PARTITION (y = 1.5) => CAST_INVALID_INPUT
ALTER TABLE p PARTITION (y = 1, k = 'a/b') RENAME TO PARTITION (y = 4, k = '../c')
ALTER TABLE p ADD COLUMN n int DEFAULT 7
ALTER TABLE p ALTER COLUMN note SET DEFAULT 'new', id COMMENT 'key'
ALTER TABLE p ALTER COLUMN id TYPE string => NOT_SUPPORTED_CHANGE_COLUMN
ALTER TABLE p DROP COLUMN note => UNSUPPORTED_FEATURE.TABLE_OPERATION
ALTER TABLE p RENAME TO q
"""
PARTITIONS_LATER = """
SHOW PARTITIONS q => y=2/k=__HIVE_DEFAULT_PARTITION__; y=2/k=x; y=3/k=x; y=4/k=..%2Fc
INSERT INTO q (id, note, n, y, k) SELECT id, DEFAULT, NULL, 3, 'x' FROM range(4, 5)
SELECT * FROM q ORDER BY id => 1, none, 7, 4, ../c; 2, none, 7, 2, x; 3, three, 7, 2, NULL; 4, new, NULL, 3, x
ALTER TABLE q DROP PARTITION (y = 2)
TRUNCATE TABLE q PARTITION (y = 4)
SHOW PARTITIONS q => y=3/k=x; y=4/k=..%2Fc
SELECT id FROM q => 4
DROP TABLE q
SELECT * FROM q => TABLE_OR_VIEW_NOT_FOUND
"""


def test_a_table_keeps_sparks_types(tmp_path):
    assert_transcript(tmp_path / "lake", TYPES)
    assert_transcript(tmp_path / "lake", TYPES_LATER)


@pytest.mark.sanitized
def test_a_table_keeps_partitions_and_defaults(tmp_path):
    assert_transcript(tmp_path / "lake", PARTITIONS)
    assert_transcript(tmp_path / "lake", PARTITIONS_LATER)


def test_no_statement_on_partitions_touches_the_files_of_an_external_table(tmp_path):
    assert_transcript(
        tmp_path / "lake",
        """
        CREATE TABLE e USING parquet PARTITIONED BY (k) LOCATION 'Files/e' AS SELECT 1 AS id, 1 AS k
        ALTER TABLE e DROP PARTITION (k = 1) => refused
        ALTER TABLE e PARTITION (k = 1) RENAME TO PARTITION (k = 2) => refused
        ALTER TABLE e ADD PARTITION (k = 2) LOCATION 'Files/other' => refused
        TABLE e => 1, 1
        """,
    )


def test_the_default_source_says_what_parquet_means(tmp_path):
    assert_transcript(
        tmp_path / "lake",
        """
        SET spark.sql.sources.default = iceberg
        CREATE TABLE ice USING parquet AS SELECT 1 AS id
        SET spark.sql.sources.default = parquet
        CREATE TABLE plain AS SELECT 1 AS id
        DELETE FROM plain WHERE id = 1 => UNSUPPORTED_FEATURE.TABLE_OPERATION
        CREATE OR REPLACE TABLE ice USING parquet AS SELECT 2 AS id
        SELECT count(*) FROM lake.ice.snapshots => 2
        """,
    )


ERRORS = """
CREATE SCHEMA s
CREATE SCHEMA s => SCHEMA_ALREADY_EXISTS
CREATE TABLE s.d (id int NOT NULL, n int) USING delta
DROP SCHEMA s => SCHEMA_NOT_EMPTY
DROP SCHEMA none => SCHEMA_NOT_FOUND
CREATE TABLE s.d (id int) USING delta => TABLE_OR_VIEW_ALREADY_EXISTS
CREATE TABLE s.x (a int, A int) USING delta => COLUMN_ALREADY_EXISTS
INSERT INTO s.d VALUES (1, 1), (2, 2)
INSERT INTO s.d VALUES (NULL, 1) => DELTA_NOT_NULL_CONSTRAINT_VIOLATED
INSERT INTO s.d VALUES (1) => DELTA_INSERT_COLUMN_ARITY_MISMATCH
ALTER TABLE s.d ADD CONSTRAINT c CHECK (n > 1) => DELTA_NEW_CHECK_CONSTRAINT_VIOLATION
ALTER TABLE s.d ADD CONSTRAINT c CHECK (n > 0)
ALTER TABLE s.d ADD CONSTRAINT c CHECK (n > 0) => DELTA_CONSTRAINT_ALREADY_EXISTS
ALTER TABLE s.d DROP CONSTRAINT none => DELTA_CONSTRAINT_DOES_NOT_EXIST
INSERT INTO s.d VALUES (3, 0) => DELTA_VIOLATE_CONSTRAINT_WITH_VALUES
ALTER TABLE s.d ADD COLUMN n int => FIELD_ALREADY_EXISTS
ALTER TABLE s.d DROP COLUMN id => DELTA_UNSUPPORTED_DROP_COLUMN
ALTER TABLE s.d RENAME COLUMN id TO k => DELTA_UNSUPPORTED_RENAME_COLUMN
ALTER TABLE s.d ALTER COLUMN id TYPE date => NOT_SUPPORTED_CHANGE_COLUMN
MERGE INTO s.d USING (SELECT 1 AS k FROM range(2)) ON id = k WHEN MATCHED THEN UPDATE SET n = 5
  => DELTA_MULTIPLE_SOURCE_ROW_MATCHING_TARGET_ROW_IN_MERGE
UPDATE s.d SET none = 1 => UNRESOLVED_COLUMN.WITH_SUGGESTION
SELECT * FROM s.d VERSION AS OF 9 => DELTA_VERSION_NOT_FOUND
DROP VIEW s.d => WRONG_COMMAND_FOR_OBJECT_TYPE
CREATE TABLE s.p (id int) USING parquet
ALTER TABLE s.d RENAME TO s.p => TABLE_OR_VIEW_ALREADY_EXISTS
CREATE TABLE s.x (id int) COMMENT 'a' COMMENT 'b' => DUPLICATE_CLAUSES
INSERT INTO s.d BY NAME SELECT 1 AS id, 2 AS other => DELTA_METADATA_MISMATCH
OPTIMIZE s.p => DELTA_ONLY_OPERATION
DROP SCHEMA s CASCADE
"""


def test_errors_of_statements_have_sparks_classes(tmp_path):
    assert_transcript(tmp_path / "lake", ERRORS)

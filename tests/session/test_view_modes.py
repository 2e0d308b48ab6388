"""What a stored view gives after its table has changed. The answers are Spark 4.1's."""

from support.transcripts import assert_transcript

VIEWS = """
CREATE TABLE t USING parquet AS SELECT 1 AS a
CREATE VIEW compensating AS SELECT * FROM t
CREATE VIEW bound WITH SCHEMA BINDING AS SELECT * FROM t
CREATE VIEW retyped WITH SCHEMA TYPE EVOLUTION AS SELECT * FROM t
CREATE VIEW evolving WITH SCHEMA EVOLUTION AS SELECT * FROM t
SET spark.sql.ansi.enabled = true
CREATE VIEW strict AS SELECT int(a || 'x') AS n FROM t
DROP TABLE t
CREATE TABLE t USING parquet AS SELECT '02' AS a, 3 AS b
"""
VIEWS_LATER = """
TABLE compensating => 2
TABLE bound => CANNOT_UP_CAST_DATATYPE
TABLE retyped => 02
TABLE evolving => 02, 3
TABLE strict => CAST_INVALID_INPUT
ALTER VIEW bound WITH SCHEMA COMPENSATION
TABLE bound => 2
DROP TABLE t
CREATE TABLE t USING parquet AS SELECT 4 AS c
TABLE evolving => 4
TABLE retyped => INCOMPATIBLE_VIEW_SCHEMA_CHANGE
"""


def test_a_view_keeps_its_modes(tmp_path):
    assert_transcript(tmp_path / "lake", VIEWS)
    assert_transcript(tmp_path / "lake", VIEWS_LATER)

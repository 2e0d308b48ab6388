"""Spark has no shortcut, so it writes the two versions of the Delta table itself."""

import json
import sys
from pathlib import Path

from pyspark.sql import SparkSession

DELTA = f"delta.`{Path.cwd()}/Tables/glaciers`"
STATEMENTS = f"""
CREATE NAMESPACE IF NOT EXISTS lake.survey;
CREATE TABLE lake.survey.glaciers (id bigint NOT NULL COMMENT 'survey number', name string) USING iceberg;
INSERT INTO lake.survey.glaciers (id, name) VALUES (1, 'Aletsch'), (2, 'Baltoro'), (3, 'Columbia');
ALTER TABLE lake.survey.glaciers CREATE TAG first_survey;
INSERT INTO lake.survey.glaciers VALUES (4, 'Drygalski');
SELECT snapshot_id, committed_at FROM lake.survey.glaciers.snapshots ORDER BY committed_at;
SELECT * FROM lake.survey.glaciers FOR SYSTEM_VERSION AS OF 'first_survey' ORDER BY id;
SELECT * FROM lake.survey.glaciers ORDER BY id;
CREATE TABLE {DELTA} USING delta AS SELECT * FROM lake.survey.glaciers VERSION AS OF 'first_survey';
INSERT INTO {DELTA} VALUES (4, 'Drygalski');
SELECT * FROM {DELTA} VERSION AS OF 0 ORDER BY id;
SELECT * FROM {DELTA} VERSION AS OF 1 ORDER BY id
"""

spark = SparkSession.builder.config(map=json.loads(sys.argv[1])).getOrCreate()
for statement in STATEMENTS.split(";"):
    for row in spark.sql(statement).collect():
        print(json.dumps(row.asDict(), default=str))

"""Times of day, and dates under Spark 4's settings, over columns. The golden files have mostly constants."""

import pytest

from support.transcripts import assert_transcript

TIMES = """
SET spark.sql.timeType.enabled = true
CREATE TABLE t (id int, at time(3), s string) USING parquet
INSERT INTO t VALUES (1, TIME '23:30:00.125', '1:2:3.45'), (2, TIME '00:00', '24:00'), (3, NULL, NULL)
SELECT CAST(at AS time(1)), CAST(s AS time), int(at), hour(at) FROM t ORDER BY at
  => NULL, NULL, NULL, NULL; 00:00:00, NULL, 0, 0; 23:30:00.1, 01:02:03.45, 84600, 23
SELECT max(at), count(DISTINCT at), max(time_diff('minute', TIME '23:00', at)) FROM t => 23:30:00.125, 2, 30
SELECT string(at - TIME '23:00'), at - INTERVAL 1 HOUR FROM t WHERE id = 1
  => INTERVAL '00:30:00.125' HOUR TO SECOND, 22:30:00.125
SELECT at + INTERVAL 1 HOUR FROM t => DATETIME_OVERFLOW
SELECT to_time(s) FROM t => CANNOT_PARSE_TIME
SELECT count(try_to_time(s)) FROM t => 1
SELECT make_time(22 + id, 0, 0) FROM t => DATETIME_FIELD_OUT_OF_BOUNDS.WITHOUT_SUGGESTION
SELECT CAST(at AS time(7)) FROM t => UNSUPPORTED_TIME_PRECISION
"""
# Spark 4.1 has none of these.
TIMES_STORED = """
CREATE TABLE i USING iceberg AS SELECT at FROM t
CREATE TABLE c USING csv AS SELECT id, at FROM t
CREATE TABLE j USING json AS SELECT at FROM t
SELECT i.at, typeof(i.at), typeof(j.at) FROM i JOIN c ON i.at = c.at JOIN j ON i.at = j.at ORDER BY 1
  => 00:00:00, time(6), time(3); 23:30:00.125, time(6), time(3)
CREATE TABLE d USING delta AS SELECT at FROM t => refused
"""

DATES = """
CREATE TEMPORARY VIEW v AS SELECT int(id) AS n, '2024-02-' || (id + 27) AS s FROM range(1, 4)
SELECT count(to_date(s, 'yyyy-MM-dd')), count(make_date(2024, 2, 27 + n)), count(to_date(s, 'yy-MM-dd')) FROM v => 2, 2, 0
SET spark.sql.ansi.enabled = true
SELECT to_timestamp(s, 'yyyy-MM-dd') FROM v => CANNOT_PARSE_TIMESTAMP
SELECT make_date(2024, 2, 27 + n) FROM v => DATETIME_FIELD_OUT_OF_BOUNDS.WITH_SUGGESTION
SELECT next_day(DATE '2024-01-01', s) FROM v => ILLEGAL_DAY_OF_WEEK
SELECT INTERVAL 1 DAY / (n - 1) FROM v => INTERVAL_DIVIDED_BY_ZERO
SELECT -make_ym_interval(-178956970, -5 - n) FROM v => INTERVAL_ARITHMETIC_OVERFLOW.WITHOUT_SUGGESTION
SELECT count(make_date(2024, 2, 27 + n)) FROM v WHERE n < 3 => 2
SELECT count(try_make_timestamp(2024, 2, 27 + n, 0, 0, 0)), count(try_to_timestamp(s)) FROM v => 2, 2
SET spark.sql.timestampType = TIMESTAMP_NTZ
SELECT typeof(to_timestamp(s)), typeof(CAST(s AS timestamp)), schema_of_csv('2024-01-01 10:00:00') FROM v LIMIT 1
  => timestamp_ntz, timestamp_ntz, STRUCT<_c0: TIMESTAMP_NTZ>
SET spark.sql.legacy.interval.enabled = true
SELECT date(s) - DATE '2024-01-01' FROM v WHERE n = 1 => 1 months 27 days
SET spark.sql.legacy.timeParserPolicy = LEGACY
SELECT to_json(from_csv(n || '/1/2024', 'd date', map('dateFormat', 'dd/MM/yyyy')), map('dateFormat', 'd MMM')) FROM v WHERE n = 2
  => {"d":"2 Jan"}
"""


@pytest.mark.sanitized
def test_times_are_computed_and_stored(tmp_path):
    assert_transcript(tmp_path / "lake", TIMES + TIMES_STORED)


def test_dates_follow_the_settings(tmp_path):
    assert_transcript(tmp_path / "lake", DATES)

"""A recorded answer is given only where Spark would give it again."""

import pytest

from judges.recorded import RecordedSpark

QUERY = "SELECT *, current_timezone() FROM v"


@pytest.fixture
def session(spark_socket, tmp_path, tmp_path_factory):
    def start(socket=spark_socket, **options):
        return RecordedSpark(socket, tmp_path_factory.mktemp("recorded"), tmp_path / "answers", **options)

    return start


def view(value):
    return f"CREATE OR REPLACE TEMP VIEW v AS SELECT {value} AS n"


def test_an_answer_is_kept_with_what_came_before_it(session, tmp_path):
    no_spark = tmp_path / "no.sock"
    for spark in (session(), session(no_spark)):
        with spark:
            spark.sql(view(1))
            assert spark.sql(QUERY) == [(1, "UTC")]
            spark.sql(view(2))
            assert spark.sql(QUERY) == [(2, "UTC")]
    with session() as spark:
        spark.sql(view(1))  # from the record, so Spark must be told it before the next
        spark.configure({"spark.sql.session.timeZone": "Asia/Tokyo"})
        assert spark.sql(QUERY) == [(1, "Asia/Tokyo")]
    with session(no_spark, renew=True) as spark, pytest.raises(FileNotFoundError):
        spark.sql(view(1))


def test_a_question_about_the_tests_files_is_refused(session, tmp_path):
    with session() as spark:
        with pytest.raises(AssertionError, match="cannot be recorded"):
            spark.sql(f"SELECT * FROM csv.`{tmp_path}/a.csv`")
        with pytest.raises(ValueError, match="malformed"):
            spark.python("result = 1", folder=tmp_path)

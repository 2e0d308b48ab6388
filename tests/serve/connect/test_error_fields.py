"""An error's class and position come from its fields, whatever its text looks like."""

import pytest

from support.connect import CLIENTS, run_client, serve


def test_a_client_gets_the_class_and_the_state(lake):
    code = """
        def failure(statement):
            try:
                spark.sql(statement).collect()
            except Exception as error:
                return error

        missing = failure("SHOW TABLE EXTENDED IN missing LIKE '*'")
        assert (missing.getErrorClass(), missing.getSqlState()) == ("SCHEMA_NOT_FOUND", "42704")
        assert str(missing).startswith("[SCHEMA_NOT_FOUND] Namespace"), missing
        raised = failure("SELECT raise_error('[SCHEMA_NOT_FOUND] only words')")
        assert "only words" in str(raised) and raised.getErrorClass() != "SCHEMA_NOT_FOUND", raised
    """
    with serve(lake) as server:
        run_client(code, server.url, client="4")


@pytest.mark.parametrize("client", CLIENTS)
def test_a_client_raises_the_exception_that_spark_does(lake, client):
    code = """
        from pyspark import errors
        from pytest import raises

        assert spark.version == "4.1.1"
        spark.conf.set("spark.sql.ansi.enabled", True)
        rows = spark.createDataFrame([(0, "x", [1])], "n int, s string, a array<int>")
        for kind, value in [
            (errors.ArithmeticException, "1 / n"),
            (errors.ArithmeticException, "CAST(n + 200 AS tinyint)"),
            (errors.NumberFormatException, "CAST(s AS int)"),
            (errors.DateTimeException, "CAST(s AS date)"),
            (errors.DateTimeException, "make_date(2024, n, 1)"),
            (errors.SparkRuntimeException, "CAST(s AS boolean)"),
            (errors.ArrayIndexOutOfBoundsException, "a[n + 1]"),
            (errors.IllegalArgumentException, "to_binary(s)"),
            (errors.ParseException, "n +"),
        ]:
            with raises(kind):
                rows.selectExpr(value).collect()
        assert rows.describe("s").collect()[1] == ("mean", None) and rows.fillna("x", "n").first().n == 0
    """
    with serve(lake) as server:
        run_client(code, server.url, client)


def test_a_client_gets_a_long_message_whole_and_the_place_of_a_wrong_name(lake):
    code = """
        from pytest import raises

        with raises(Exception, match="b" * 9000):
            spark.sql("SELECT raise_error(repeat('b', 9000))").collect()
        with raises(Exception) as raised:
            spark.range(1).select(F.col("id") + F.col("idd")).collect()
        [context] = raised.value.getQueryContext()
        assert context.fragment() == "col" and raised.value.getMessageParameters()["objectName"] == "`idd`"
    """
    with serve(lake) as server:
        run_client(code, server.url, client="4")


def test_an_error_has_one_position(lake):
    assert "see (line 7) (line 2, column 3)" in lake.fails("SELECT 1;\n  SELECT raise_error('see (line 7)')")
    for statement in ("SELECT 1 + abs(missing)", "SELECT from_json('{}', 'a array<')"):
        assert lake.fails(statement).count("(line ") == 1

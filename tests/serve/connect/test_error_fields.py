"""An error's class and position come from its fields, whatever its text looks like."""

from support.connect import run_client, serve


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


def test_an_error_has_one_position(lake):
    assert "see (line 7) (line 2, column 3)" in lake.fails("SELECT 1;\n  SELECT raise_error('see (line 7)')")
    for statement in ("SELECT 1 + abs(missing)", "SELECT from_json('{}', 'a array<')"):
        assert lake.fails(statement).count("(line ") == 1

"""No client of Spark Connect gets the rows of a shortcut that lags without a word."""

import subprocess

from support.connect import client_command, client_environment, run_client, serve


def test_each_client_learns_of_a_lag_or_is_spared_it(lake, spark):
    lake.sql(
        "CREATE TABLE t USING iceberg AS SELECT * FROM range(3)",
        "CALL system.create_shortcut('t')",
        "CALL system.create_shortcut('t', 'stuck', copy => false, column_mapping => 'none')",
    )
    spark.sql("ALTER TABLE t RENAME COLUMN id TO n", "INSERT INTO t VALUES (3)")

    code = f"import sandur; print(sandur.spark({str(lake.path)!r}).table('delta.t').count())"
    own = subprocess.run(client_command(code), capture_output=True, text=True, env=client_environment())
    assert own.stdout == "3\n"
    assert "Shortcut t is 1 version behind its source" in own.stderr

    with serve(lake, "--no-watch") as server:
        code = """
            print(spark.read.format("delta").load("Tables/t").count())
            print(spark.sql("SELECT * FROM delta.stuck VERSION AS OF 0").count())
            try:
                spark.table("delta.stuck").count()
            except Exception as error:
                print(error)
        """
        assert run_client(code, server.url).startswith("4\n3\nShortcut stuck is behind its source")

"""sandur.connect() and sandur.spark()."""

import contextlib
import datetime
import importlib
import os
import signal
import threading
from decimal import Decimal
from pathlib import Path

import pandas
import polars
import pyarrow as pa
import pytest

from judges.readers import deltalake_rows
from support.connect import PACKAGE, run_client

ENDLESS = "SELECT count(*) FROM range(1000000000000) WHERE id % 1000003 = -1"


@pytest.fixture
def sandur(monkeypatch):
    monkeypatch.syspath_prepend(PACKAGE)
    return importlib.import_module("sandur")


def test_parameters_stay_values(sandur, lake):
    values = [
        1,
        2**40,
        "'; DROP TABLE t; --",
        b"\0",
        None,
        True,
        Decimal("1.50"),
        datetime.date(2024, 2, 29),
        [1.5],
    ]
    values += [
        datetime.datetime(2024, 1, 1, 12),
        datetime.datetime(2024, 1, 1, tzinfo=datetime.UTC),
        datetime.timedelta(days=1, microseconds=5),
    ]
    connection = sandur.connect(lake.path)
    assert connection.sql(f"SELECT {', '.join('?' * len(values))}", values).rows() == [tuple(values)]
    assert connection.sql("SELECT substring(:text, :at)", {"text": "sandur", "at": 4}).rows() == [("dur",)]
    with pytest.raises(sandur.Error, match=":missing"):
        connection.sql("SELECT :missing")
    with pytest.raises(sandur.Error) as raised:
        connection.sql("SELECT * FROM missing")
    assert (raised.value.error_class, raised.value.sql_state) == ("TABLE_OR_VIEW_NOT_FOUND", "42P01")


def test_tables_travel_through_arrow_pandas_and_polars(sandur, lake):
    connection = sandur.connect(lake.path)
    data = {
        "id": [1, 2],
        "name": ["氷", None],
        "at": [datetime.datetime(2024, 1, 1), None],
        "tags": [["a"], []],
    }
    connection.sql(
        "CREATE TABLE t (id bigint, name string, at timestamp_ntz, tags array<string>) USING iceberg"
    )
    for frame in (pa.table(data), pandas.DataFrame(data), polars.DataFrame(data)):
        connection.register("incoming", frame)
        connection.sql("INSERT INTO t SELECT a.* FROM incoming a JOIN incoming b USING (id)")
    result = connection.sql("SELECT DISTINCT * FROM t ORDER BY id")
    assert connection.sql("SELECT count(*) FROM t").rows() == [(6,)]
    assert result.to_arrow().to_pydict() == pa.table(result).to_pydict() == data
    assert result.to_polars().to_dict(as_series=False) == data
    assert result.to_pandas()["name"].tolist() == data["name"]


def test_pandas_durations_categories_and_empty_columns(sandur, lake):
    connection = sandur.connect(lake.path)
    data = {"wait": pandas.to_timedelta(["90s"]), "kind": pandas.Categorical(["a"]), "day": [None]}
    connection.register("incoming", pandas.DataFrame(data))
    rows = connection.sql("SELECT wait, kind, coalesce(day, DATE '2024-02-29') FROM incoming").rows()
    assert rows == [(datetime.timedelta(seconds=90), "a", datetime.date(2024, 2, 29))]


def test_it_can_be_imported_after_pyarrow(lake):
    code = f"import pyarrow, sandur; print(sandur.connect({str(lake.path)!r}).sql('SELECT 1').rows())"
    assert run_client(code) == "[(1,)]\n"


def test_shortcuts(sandur, lake):
    connection = sandur.connect(lake.path, {"spark.sql.ansi.enabled": False})
    connection.sql("CREATE TABLE t USING iceberg AS SELECT 1 AS a")
    connection.create_shortcut("t", name="shown", write_guard=False)
    assert deltalake_rows(lake.shortcut_path("shown")) == [(1,)]
    assert connection.sync_shortcut("shown").to_arrow()["new_versions"].to_pylist() == [0]
    connection.drop_shortcut("shown")
    assert not lake.shortcut_path("shown").exists()


def test_other_threads_run_during_a_query_and_ctrl_c_stops_it(sandur, lake):
    connection = sandur.connect(lake.path)
    threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        connection.sql(ENDLESS)
    assert connection.sql("SELECT 1").rows() == [(1,)]


@pytest.mark.parametrize("ending", ["pass", "import os; os._exit(0)"])
def test_the_private_server_ends_with_its_process(lake, ending):
    output = run_client(f"""
        import pathlib, sandur
        spark = sandur.spark({str(lake.path)!r}, {{"spark.app.name": " a=b\\\\ 氷🧊\\nc"}})
        assert spark.conf.get("spark.app.name") == "a=b\\\\ 氷🧊\\nc"
        assert spark.range(3).count() == 3
        print(pathlib.Path("/proc/thread-self/children").read_text(), flush=True)
        {ending}
    """)
    # The server shares the client's standard error, so run_client has waited for it.
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        assert Path(f"/proc/{int(output)}/cmdline").read_text() == ""


def test_one_allowed_location_needs_no_list(lake, tmp_path_factory):
    allowed, other = (str(tmp_path_factory.mktemp(name)) for name in ("allowed", "other"))
    for folder in allowed, other:
        Path(folder, "a.csv").write_text("n\n1\n")
    output = run_client(f"""
        import sandur
        spark = sandur.spark({str(lake.path)!r}, allow={allowed!r})
        print(spark.read.csv("{allowed}/a.csv").count())
        try:
            spark.read.csv("{other}/a.csv").count()
        except Exception as error:
            print(error)
    """)
    assert output.startswith("2\n")
    assert "--allow" in output


def test_a_session_on_a_server_leaves_the_client_as_it_was(lake):
    output = run_client(f"""
        import gc, sys, sandur
        sandur.spark({str(lake.path)!r})
        print(gc.isenabled(), "sandur._core" in sys.modules)
    """)
    assert output == "True False\n"

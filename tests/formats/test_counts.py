"""count(*) comes from a table's metadata where that is exact, and from its files everywhere else."""

import json

import pytest

from judges.agreement import assert_agree

CREATE = "CREATE TABLE t USING iceberg PARTITIONED BY (p) AS SELECT id, id % 3 AS p, nullif(id, 4) AS n FROM range(10)"


def counts(lake, *tables):
    return [rows.scalar() for rows in lake.queries([f"SELECT count(*) FROM {table}" for table in tables])]


def test_no_data_file_is_opened(lake):
    lake.sql(
        CREATE,
        "CALL system.create_shortcut('t')",
        "DELETE FROM t WHERE p = 0",
        "INSERT INTO t VALUES (1, 1, 1)",
    )
    for file in lake.table_path("t").rglob("*.parquet"):
        file.unlink()
    assert counts(lake, "t", "delta.t", "delta.t VERSION AS OF 0", "(SELECT id + 1 FROM t)") == [7, 7, 10, 7]
    assert ".parquet" in lake.fails("SELECT count(n) FROM t")


@pytest.mark.parametrize("version", [2, 3])
def test_deleted_rows_are_not_counted(lake, version):
    lake.sql(
        CREATE,
        f"ALTER TABLE t SET TBLPROPERTIES ('format-version' = '{version}', 'write.delete.mode' = 'merge-on-read')",
        "DELETE FROM t WHERE id IN (1, 4)",
        "CALL system.create_shortcut('t')",
    )
    assert counts(lake, "t", "delta.t", "delta.t VERSION AS OF 0") == [8, 8, 10]


def test_a_delta_file_without_statistics_is_read(lake):
    lake.sql(CREATE, "CALL system.create_shortcut('t')")
    commit = lake.shortcut_path("t") / f"_delta_log/{0:020}.json"
    actions = [json.loads(line) for line in commit.read_text().splitlines()]
    del next(action for action in actions if "add" in action)["add"]["stats"]
    commit.write_text("".join(json.dumps(action) + "\n" for action in actions))
    assert counts(lake, "delta.t") == [10]


def test_counts_of_other_than_all_rows(lake, spark):
    lake.sql(CREATE, "CREATE TABLE empty (id int) USING iceberg")
    assert_agree(
        lake,
        spark,
        [
            "SELECT count(*), count(1) + 1 FROM t",
            "SELECT count(*) FROM empty",
            "SELECT count(*), min(id), max(n) FROM t",
            "SELECT count(n), count(NULL) FROM t",
            "SELECT count(*) FILTER (WHERE id > 6) FROM t",
            *(
                f"SELECT count(*) FROM t WHERE {c}"
                for c in ("p = 1", "id % 4 = 0", "id < p + 3", "_pos > 0", "false")
            ),
            "SELECT count(*) FROM t HAVING count(*) > 10",
            "SELECT count(*) FROM (SELECT * FROM t LIMIT 3)",
            "SELECT count(*) FROM (SELECT * FROM t ORDER BY id OFFSET 8)",
            "SELECT count(*) FROM (SELECT explode(array(id, n)) FROM t)",
            "SELECT count(*) FROM (SELECT DISTINCT 1 FROM t)",
            "SELECT count(*) FROM t TABLESAMPLE (0 PERCENT)",
            "SELECT count(*) FROM t GROUP BY 'all'",
            "SELECT count(*) FROM empty GROUP BY 'all'",
            "SELECT count(*) FROM t GROUP BY GROUPING SETS ((), ())",
            "WITH u AS (SELECT * FROM t) SELECT count(*) FROM u GROUP BY GROUPING SETS ((), ())",
            "SELECT id, (SELECT count(*) FROM t), (SELECT count(*) FROM t u WHERE u.id < t.id) FROM t",
        ],
    )

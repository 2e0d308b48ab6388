"""Many commits of one row, in one process. Sandur flushes each to the disk, and PyIceberg does not."""

from pathlib import Path

from ..case import Case, Run
from ..folders import scratch
from ..measure import Sample, Worker, sandur
from ..targets import Faster

STEP = "inserts"
PEER_LIMIT_SECONDS = 120


def in_sandur(count: int) -> Sample:
    lakehouse = scratch("inserts")
    script = lakehouse / "inserts.sql"
    script.write_text(
        "CREATE TABLE t (id bigint, name string) USING iceberg;\n"
        + "".join(f"INSERT INTO t VALUES ({i}, 'row {i}');\n" for i in range(count))
    )
    sample = sandur(lakehouse, "sql", "-f", script)
    return Sample(
        sample.seconds,
        sample.peak_mb,
        lakehouse / f"Files/iceberg/inserts/t/metadata/v{count + 1}.metadata.json",
    )


def in_pyiceberg(folder: Path, count: int) -> str:
    import pyarrow as pa
    from pyiceberg.catalog.sql import SqlCatalog

    catalog = SqlCatalog("bench", uri=f"sqlite:///{folder}/catalog.db", warehouse=f"file://{folder}")
    catalog.create_namespace("inserts")
    table = catalog.create_table("inserts.t", pa.schema({"id": pa.int64(), "name": pa.string()}))
    for i in range(count):
        table.append(pa.table({"id": [i], "name": [f"row {i}"]}))
    return table.metadata_location


def read(metadata_file: object) -> tuple[int, list[dict[str, object]]]:
    from pyiceberg.table import StaticTable

    table = StaticTable.from_metadata(str(metadata_file))
    return len(table.snapshots()), table.scan().to_arrow().sort_by("id").to_pylist()


def run(bench: Run) -> None:
    count = 120 if bench.quick else 1000
    bench.agree(STEP, "the script", (count, [{"id": i, "name": f"row {i}"} for i in range(count)]))
    bench.agree(STEP, "sandur", read(bench.time(STEP, "sandur", lambda: in_sandur(count), runs=3)))
    if bench.wants("pyiceberg"):
        with Worker() as worker:
            worker.call(exec, "import pyiceberg.catalog.sql, pyiceberg.io.pyarrow")
            sample = worker.call(in_pyiceberg, scratch("inserts"), count, limit=PEER_LIMIT_SECONDS)
        bench.record(STEP, "pyiceberg", [sample])
        if not sample.stopped:
            bench.agree(STEP, "pyiceberg", read(sample.answer))


CASE = Case("1,000 small inserts", run, [Faster(STEP, "pyiceberg", 5)])

"""Iceberg tables with what no SQL statement makes: files from PyArrow, committed by Iceberg's Java API."""

import itertools
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from .spark import Spark

_numbers = itertools.count()

_COMMIT = """
    iceberg = jvm.org.apache.iceberg
    table = load_table(name)
    change = table.newRowDelta()
    for path, keys, partition, spec_id in files:
        file = table.io().newInputFile(path)
        spec = table.spec() if spec_id is None else table.specs().get(spec_id)
        if keys:
            ids = spark.sparkContext._gateway.new_array(jvm.int, len(keys))
            for index, key in enumerate(keys):
                ids[index] = key
            builder = iceberg.FileMetadata.deleteFileBuilder(spec).ofEqualityDeletes(ids)
        else:
            builder = iceberg.DataFiles.builder(spec)
        metrics = iceberg.parquet.ParquetUtil.fileMetrics(file, iceberg.MetricsConfig.getDefault())
        builder.withInputFile(file).withFormat("parquet").withMetrics(metrics)
        if partition:
            builder.withPartitionPath(partition)
        (change.addDeletes if keys else change.addRows)(builder.build())
    change.commit()
"""

NewFile = tuple[str, Sequence[int], str, int | None]


def field(field_id: int, name: str, kind: pa.DataType) -> pa.Field:
    return pa.field(name, kind, metadata={"PARQUET:field_id": str(field_id)})


def new_file(
    folder: Path,
    columns: Mapping[pa.Field, Sequence[object]],
    keys: Sequence[int] = (),
    partition: str = "",
    spec_id: int | None = None,
) -> NewFile:
    """Writes a data file, or with `keys` one of equality deletes. A partition is spelled as in "p=1"."""
    path = folder / f"data/by-hand-{next(_numbers)}.parquet"
    path.parent.mkdir(exist_ok=True)
    arrays = [pa.array(values, column.type) for column, values in columns.items()]
    pq.write_table(pa.table(arrays, schema=pa.schema(list(columns))), path, row_group_size=10_000)
    return (str(path), keys, partition, spec_id)


def commit(spark: Spark, name: str, *files: NewFile) -> None:
    """Adds the files to the table in one snapshot."""
    spark.python(_COMMIT, name=name, files=files)


@contextmanager
def edited_metadata(folder: Path) -> Iterator[dict[str, Any]]:
    """The newest metadata of a table, which is then written as the next version."""
    version = max(int(file.name[1:].split(".")[0]) for file in folder.glob("metadata/v*.metadata.json"))
    metadata = json.loads((folder / f"metadata/v{version}.metadata.json").read_text())
    yield metadata
    (folder / f"metadata/v{version + 1}.metadata.json").write_text(json.dumps(metadata))

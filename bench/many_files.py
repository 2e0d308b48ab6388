"""A table of many small files, written by Iceberg's Java library: one manifest and one day for each commit."""

import datetime
import shutil
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from . import ROOT
from .folders import cached
from .measure import process

LATER_COMMITS = 100  # these stay hidden until `show` is asked for them
LATER_FILES = 10


@dataclass(frozen=True)
class ManyFiles:
    """File number n has two rows, with the ids 2n and 2n + 1."""

    lakehouse: Path
    commits: int
    files: int

    @property
    def folder(self) -> Path:
        return self.lakehouse / "Files/iceberg/bench/events"

    @property
    def metadata_file(self) -> Path:
        return self.folder / f"metadata/v{self.commits + 1}.metadata.json"

    def show(self, later_commits: int) -> None:
        """Puts the table at its state after so many of the later commits."""
        for later in range(1, LATER_COMMITS + 1):
            file = self.folder / f"metadata/v{self.commits + 1 + later}.metadata.json"
            if later > later_commits:
                file.unlink(missing_ok=True)
            elif not file.exists():
                file.hardlink_to(self.lakehouse / "later" / file.name)
        (self.folder / "metadata/version-hint.text").write_text(str(self.commits + 1 + later_commits))


def many_files(files: int, quick: bool) -> ManyFiles:
    """In 1,000 commits; with `quick`, a tenth of the files in a tenth of the commits."""
    commits, files = (100, files // 10) if quick else (1000, files)
    folder = cached(f"files-{files}-in-{commits}", partial(_generate, commits=commits, files=files))
    table = ManyFiles(folder, commits, files)
    table.show(0)
    return table


def _generate(lakehouse: Path, commits: int, files: int) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq
    from pyiceberg.io.pyarrow import schema_to_pyarrow
    from pyiceberg.schema import Schema
    from pyiceberg.types import DateType, DoubleType, LongType, NestedField, StringType, TimestamptzType

    # Each value has bytes that occur nowhere else in the file.
    rows = {
        "id": (LongType(), [0x1122334455667701, 0x1122334455667702]),
        "day": (DateType(), [datetime.date(7001, 2, 3), datetime.date(7002, 3, 4)]),
        "time": (TimestamptzType(), [0x01223344556677A1, 0x01223344556677A2]),
        **{
            name: (LongType(), [0x21223344556677A1 + 2 * i, 0x21223344556677A2 + 2 * i])
            for i, name in enumerate(["customer", "product"])
        },
        **{
            name: (DoubleType(), [i + 0.1234567, i + 0.7654321]) for i, name in enumerate(["price", "weight"])
        },
        **{name: (StringType(), [f"{name:_<11}1", f"{name:_<11}2"]) for name in ["city", "device", "page"]},
    }
    schema = Schema(*(NestedField(i, name, kind) for i, (name, (kind, _)) in enumerate(rows.items(), 1)))
    template = lakehouse / "template.parquet"
    values = pa.table([values for _, values in rows.values()], schema=schema_to_pyarrow(schema))
    pq.write_table(values, template, compression="none", use_dictionary=False, store_schema=False)

    pyspark = find_spec("pyspark")
    assert pyspark
    assert pyspark.origin
    jars = f"{ROOT}/.deps/jars/*:{Path(pyspark.origin).parent}/jars/*"
    java = [ROOT / ".deps/env/lib/jvm/bin/java", "-XX:+UseSerialGC", "-cp", jars]
    table = ManyFiles(lakehouse, commits, files)
    sizes = [files // commits] * commits + [LATER_FILES] * LATER_COMMITS
    process(
        [
            *java,
            ROOT / "bench/scripts/ManyFiles.java",
            table.folder,
            schema.model_dump_json(),
            template,
            *sizes,
        ]
    )

    (lakehouse / "later").mkdir()
    for version in range(commits + 2, len(sizes) + 2):
        shutil.move(table.folder / f"metadata/v{version}.metadata.json", lakehouse / "later")

"""Fills FOLDER/<name>/ with first inputs for each <name>_fuzzer.cc, from tables that the CLI writes."""

import argparse
import hashlib
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
VECTOR_MAGIC = bytes.fromhex("d1d33964")


def history(table: str, version: int, codec: str) -> list[str]:
    """Keep the columns and partition fields in step with manifest_fuzzer.cc."""
    return [
        f"CREATE TABLE {table} "
        "(id bigint NOT NULL, name string, price decimal(9, 2), seen timestamp, ratio double) USING iceberg "
        f"TBLPROPERTIES ('format-version' = '{version}', 'write.avro.compression-codec' = '{codec}', "
        f"'write.delete.mode' = '{'merge-on-read' if version > 1 else 'copy-on-write'}')",
        f"INSERT INTO {table} SELECT id, 'a', 1.5, timestamp '2024-01-31 09:30:00', 0.25 FROM range(70000)",
        f"DELETE FROM {table} WHERE id IN (1, 7, 69000)",
        f"DELETE FROM {table} WHERE id BETWEEN 100 AND 5000 OR (id < 20000 AND id % 3 = 0)",
        *(
            f"ALTER TABLE {table} ADD PARTITION FIELD {f}"
            for f in ("name", "truncate(100, price)", "days(seen)")
        ),
        f"INSERT INTO {table} VALUES (-1, '氷', -5.00, timestamp '1969-12-31 00:00:00', NULL), "
        "(-2, NULL, 0, NULL, 1)",
        f"ALTER TABLE {table} CREATE TAG first",
        f"ALTER TABLE {table} WRITE ORDERED BY id DESC NULLS LAST",
        f"ALTER TABLE {table} ADD COLUMN nested struct<a: array<int>, m: map<string, date>>",
        f"ALTER TABLE {table} RENAME COLUMN ratio TO share",
        f"CALL system.create_shortcut('{table}')",
    ]


def seeds(lake: Path, statements: list[str]) -> Iterator[tuple[str, bytes]]:
    for file in lake.glob("Files/**/*.avro"):
        yield "manifest", file.read_bytes()
    for file in lake.glob("Files/**/*.metadata.json"):
        yield "metadata", file.read_bytes()
    for file in lake.glob("Files/**/*.puffin"):
        puffin = file.read_bytes()
        start = puffin.index(VECTOR_MAGIC)
        end = start + int.from_bytes(puffin[start - 4 : start])
        yield "vector", puffin[start:end]
        yield "vector", puffin[start - 4 : end + 4]
    for log in lake.glob("Tables/*/_delta_log"):
        commits = [file.read_bytes() for file in sorted(log.glob("0*.json"))]
        for commit in commits[1:]:
            yield "delta_log", commits[0] + commit
    for statement in statements:
        yield "sql", statement.encode()
    for source in [*TESTS.rglob("test_*.py"), *TESTS.glob("sql/*.cc")]:
        for quoted in re.findall(
            rb'"((?:SELECT|WITH|CREATE|ALTER|INSERT|MERGE|SHOW|CALL) [^"\n]+)"', source.read_bytes()
        ):
            yield "sql", quoted


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sandur", type=Path, help="the CLI")
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    tables = [(1, "gzip"), (2, "uncompressed"), (3, "uncompressed"), (3, "zstd"), (2, "snappy")]
    statements = [line for number, table in enumerate(tables) for line in history(f"t{number}", *table)]
    with tempfile.TemporaryDirectory() as scratch:
        lake = Path(scratch) / "lake"
        command = [options.sandur, "sql", "--lakehouse", lake, "-e", ";\n".join(statements)]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode != 0:
            raise SystemExit(done.stderr)
        for name, seed in seeds(lake, statements):
            (options.folder / name).mkdir(parents=True, exist_ok=True)
            (options.folder / name / hashlib.sha256(seed).hexdigest()[:16]).write_bytes(seed)


if __name__ == "__main__":
    main()

"""Takes what the build and the demo need out of the packages of requirements-sources.txt."""

import shutil
import sys
import tarfile
import zipfile
from pathlib import Path


def unpack(archive: Path, folder: str, destination: Path) -> None:
    """Replaces `destination` by one folder of the archive, named without the archive's top level."""
    shutil.rmtree(destination, ignore_errors=True)
    with tarfile.open(archive) as package:
        for member in package:
            _, found, rest = member.name.partition(f"/{folder}/")
            if found and member.isfile():
                package.extract(member.replace(name=rest), destination, filter="data")


def main(downloads: Path, deps: Path) -> None:
    (duckdb,) = downloads.glob("duckdb-*.tar.gz")
    for headers in (
        "src/include",
        "third_party/fastpforlib",
        "extension/parquet/include",
        "third_party/parquet",
        "third_party/thrift",
    ):
        unpack(duckdb, f"external/duckdb/{headers}", deps / "duckdb" / headers)
    with tarfile.open(duckdb) as package:
        version = next(member for member in package if member.name.endswith("/duckdb_version.txt"))
        package.extract(version.replace(name="version.txt"), deps / "duckdb", filter="data")
    (sketches,) = downloads.glob("datasketches-*.tar.gz")
    for family in ("common", "hll", "kll"):
        unpack(sketches, f"{family}/include", deps / "datasketches" / family)
    (pyspark,) = downloads.glob("pyspark_client-*.tar.gz")
    unpack(pyspark, "pyspark", deps / "pyspark4/pyspark")
    (delta,) = downloads.glob("delta_spark-*.whl")
    (deps / "delta-protocol").mkdir(exist_ok=True)
    for module in zipfile.Path(delta, "delta/connect/proto/").glob("*_pb2.py"):
        (deps / "delta-protocol" / module.name).write_bytes(module.read_bytes())
    (flights,) = downloads.glob("nycflights13-*.tar.gz")
    unpack(flights, "nycflights13/data", deps / "nycflights13")
    with zipfile.ZipFile(deps / "nycflights13/flights.csv.zip") as zipped:
        zipped.extract("flights.csv", deps / "nycflights13")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))

"""Finds what real Spark needs on this machine, or says what to install."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ._error import Error

_FOLDER_KEY = "spark.sandur.jars"
# Maven coordinates by Spark's version.
_PACKAGES = {
    "3.5": (
        "org.apache.iceberg:iceberg-spark-runtime-3.5_2.12:1.10.1",
        "io.delta:delta-spark_2.12:3.3.2",
        "io.delta:delta-storage:3.3.2",
    ),
    "4.0": (
        "org.apache.iceberg:iceberg-spark-runtime-4.0_2.13:1.10.1",
        "io.delta:delta-spark_2.13:4.0.0",
        "io.delta:delta-storage:4.0.0",
    ),
}
_INSTALL = f"{sys.executable} -m pip install 'pyspark==3.5.*', or the cluster's own version"


@dataclass
class Runtime:
    packages: tuple[str, ...]
    jars: list[Path]  # those of spark.sandur.jars

    def lacks(self, what: str) -> Error:
        return Error(
            f"{what}. To let Spark download the runtimes, set spark.jars.packages={','.join(self.packages)}; "
            f"or put those jars in a folder, and name it in {_FOLDER_KEY}"
        )


def find_runtime(settings: Mapping[str, str]) -> Runtime:
    runtime = Runtime(_matching_packages(), [])
    _find_java()
    if folder := settings.get(_FOLDER_KEY):
        for package in runtime.packages:
            _, artifact, version = package.split(":")
            pattern = f"{artifact}-{version.partition('.')[0]}.*.jar"
            found = list(Path(folder).absolute().glob(pattern))
            if len(found) != 1:
                raise runtime.lacks(f"{folder} must hold one {pattern}, but has {len(found)}")
            runtime.jars += found
    return runtime


def _matching_packages() -> tuple[str, ...]:
    try:
        import pyspark
    except ImportError as error:
        raise Error(f"a Spark master needs PySpark ({error}). Run {_INSTALL}") from None
    home = Path(os.environ.get("SPARK_HOME") or Path(pyspark.__file__).parent)
    version = ".".join(pyspark.__version__.split(".")[:2])
    if version not in _PACKAGES:
        raise Error(f"a Spark master needs PySpark {' or '.join(_PACKAGES)}, not {version}. Run {_INSTALL}")
    if not any((place / "bin/spark-submit").exists() for place in (home, home.parent.parent)):
        raise Error(f"{home} has no bin/spark-submit. Set SPARK_HOME to a whole Spark, or run {_INSTALL}")
    return _PACKAGES[version]


def _find_java() -> None:
    install = "Install Java 17 (conda's openjdk=17, or Debian's openjdk-17-jre-headless), and set JAVA_HOME"
    if home := os.environ.get("JAVA_HOME"):
        if not Path(home, "bin/java").exists():
            raise Error(f"JAVA_HOME is {home}, which has no bin/java. {install}")
    elif not shutil.which("java"):
        in_conda = Path(sys.prefix, "lib/jvm")  # an environment that was not activated
        if not (in_conda / "bin/java").exists():
            raise Error(f"a Spark master needs Java. {install}")
        os.environ["JAVA_HOME"] = str(in_conda)

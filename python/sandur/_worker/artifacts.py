"""The modules, files and archives that the client has added to its session, which the server keeps in a folder."""

from __future__ import annotations

import contextlib
import os
import shutil
import sys
import tempfile
from pathlib import Path

import pyspark


def adopt(folder: str | None) -> None:
    if folder is None:
        return
    modules, files, archives = (Path(folder, kind) for kind in ("pyfiles", "files", "archives"))
    for path in [modules, *sorted(path for path in modules.iterdir() if path.suffix != ".py")]:
        if str(path) not in sys.path:
            sys.path.insert(0, str(path))
    for archive in archives.iterdir():
        _unpack(archive, files)
    if spark_files := getattr(pyspark, "SparkFiles", None):  # which pyspark-client lacks
        spark_files._root_directory, spark_files._is_running_on_worker = str(files), True
    if "SANDUR_CLIENT" not in os.environ:
        os.chdir(files)


def _unpack(archive: Path, files: Path) -> None:
    """Its name is NAME or NAME#FOLDER. Other workers may be at it too."""
    name, _, alias = archive.name.partition("#")
    target = files / (alias or name)
    if target.exists():
        return
    formats = {".zip": "zip", ".jar": "zip", ".tar": "tar", ".gz": "gztar", ".tgz": "gztar"}
    kind = formats.get(Path(name).suffix, "zip")
    with tempfile.TemporaryDirectory(dir=files.parent) as temporary:
        unpacked = Path(temporary, "unpacked")
        unpacked.mkdir()
        if kind == "zip":
            shutil.unpack_archive(archive, unpacked, kind)
        else:
            shutil.unpack_archive(archive, unpacked, kind, filter="data")
        with contextlib.suppress(OSError):
            unpacked.rename(target)

"""Gathers the licences of what the packages carry, from the packages that it came in."""

import json
import re
import shutil
import tarfile
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

# These leave no library of their own in the packages, but their code is compiled into Sandur's.
COMPILED_IN = {"cli11", "cpp-httplib", "indicators", "nanobind", "nlohmann_json", "xxhash"}

PERMISSIVE = {
    *("0BSD", "Apache-2.0", "BSD-2-Clause", "BSD-3-Clause", "MIT", "X11 AND BSD-3-Clause", "Zlib"),
    *("bzip2-1.0.6", "curl"),
}
# These allow any program to load them, and ask that their source can be found.
GCC_RUNTIME = "GPL-3.0-only WITH GCC-exception-3.1"
COPYLEFT = {"LGPL-2.1-only", "LGPL-2.1-or-later", GCC_RUNTIME}

INTRODUCTION = """\
Sandur carries the software below. Each has a folder here, with its licences and notices.

The shared libraries in lib/sandur are conda-forge's builds. Only their debug symbols, names and built-in
paths were changed, and you may replace them. Where a licence is the GPL or the LGPL, the folder also has
conda-forge's recipe, with the address of the source and the patches to it.

libpsl includes the Public Suffix List (publicsuffix.org), under the Mozilla Public License 2.0.

"""


def gather(checkout: Path, libraries: Iterable[str], folder: Path) -> None:
    """`libraries` are the names of the bundled files, as in the environment's lib/."""
    deps = checkout / ".deps"
    entries = _from_conda(deps / "env", libraries, folder)
    entries += _from_npm(checkout / "web/package.json", deps / "web/node_modules", folder)
    # conda's libduckdb names none of the libraries that are compiled into it.
    inside = r"external/duckdb/((?:src|third_party|extension/jemalloc)/.*(?:LICENSE|NOTICES))"
    _from_source(deps / "downloads", "duckdb", inside, folder / "libduckdb")
    version = _from_source(deps / "downloads", "pyspark_client", "(LICENSE|NOTICE)", folder / "spark-connect")
    entries.append(("spark-connect", version, "Apache-2.0"))
    version = _from_source(deps / "downloads", "datasketches", "(LICENSE|NOTICE)", folder / "datasketches")
    entries.append(("datasketches", version, "Apache-2.0"))
    (delta,) = (deps / "downloads").glob("delta_spark-*.whl")
    (folder / "delta-connect").mkdir()
    for file in zipfile.Path(delta).glob("*.dist-info/licenses/*.txt"):
        (folder / "delta-connect" / file.name).write_bytes(file.read_bytes())
    entries.append(("delta-connect", delta.name.split("-")[1], "Apache-2.0"))

    for name, _, licence in entries:
        if licence not in PERMISSIVE | COPYLEFT:
            raise SystemExit(f"{name} is under {licence}. If that allows bundling it, list it in {__file__}")
    lines = [f"{name:36}{version:16}{licence}\n" for name, version, licence in sorted(entries)]
    (folder / "INDEX.txt").write_text(INTRODUCTION + "".join(lines))


def _from_conda(prefix: Path, libraries: Iterable[str], folder: Path) -> list[tuple[str, str, str]]:
    packages = {record["name"]: record for record in map(_read, prefix.glob("conda-meta/*.json"))}
    owners = {file: name for name, record in packages.items() for file in record["files"]}

    def info(name: str) -> Path:
        path = Path(packages[name]["extracted_package_dir"], "info")
        if not path.is_dir():
            raise SystemExit(
                f"conda's cache no longer has {name}'s licence. Delete {prefix.resolve()}, and retry"
            )
        return path

    entries = []
    for name in COMPILED_IN | {owners[f"lib/{library}"] for library in libraries}:
        record = packages[name]
        if record["license"] == GCC_RUNTIME:  # comes with the exception, but without the GPL itself
            (folder / name).mkdir(parents=True)
            shutil.copy(info("binutils") / "licenses/COPYING3", folder / name)
        else:
            shutil.copytree(info(name) / "licenses", folder / name)
        for file in record["files"]:
            if file.startswith("share/licenses/"):
                shutil.copy(prefix / file, folder / name)
        if record["license"] in COPYLEFT:
            shutil.copytree(info(name) / "recipe", folder / name / "recipe")
        entries.append((name, record["version"], record["license"]))
    return entries


def _from_npm(manifest: Path, modules: Path, folder: Path) -> list[tuple[str, str, str]]:
    entries = []
    for name in _read(manifest).get("dependencies", {}):
        if (folder / name).exists():
            continue
        (folder / name).mkdir()
        for pattern in ("LICENSE*", "NOTICE*", "licenses/*"):
            for file in (modules / name).glob(pattern):
                shutil.copy(file, folder / name)
        package = _read(modules / name / "package.json")
        entries.append((name, package["version"], package["license"]))
        entries += _from_npm(modules / name / "package.json", modules, folder)
    return entries


def _from_source(downloads: Path, name: str, pattern: str, folder: Path) -> str:
    """Takes the files that match out of a source package, and gives its version."""
    (archive,) = downloads.glob(f"{name}-*.tar.gz")
    with tarfile.open(archive, "r|gz") as package:
        for member in package:
            if match := re.fullmatch(f"[^/]*/{pattern}", member.name):
                package.extract(member.replace(name=match[1]), folder, filter="data")
    return archive.name.removeprefix(f"{name}-").removesuffix(".tar.gz")


def _read(path: Path) -> Any:
    return json.loads(path.read_bytes())

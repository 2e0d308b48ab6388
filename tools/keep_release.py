"""Writes tests/releases/VERSION.tar.gz: a lakehouse of this version, which every later one must open."""

import os
import subprocess
import tarfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SANDUR = ROOT / "build/bin/sandur"


def without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def main() -> None:
    version = subprocess.check_output([SANDUR, "--version"], text=True).split()[-1]
    # Iceberg's locations are absolute, so the test unpacks it to this same place.
    lake = Path(f"/tmp/sandur-release-{version}/lake")
    lake.mkdir(parents=True)
    os.chdir(lake)
    os.environ["SANDUR_LAKEHOUSE"] = str(lake)
    subprocess.check_call([SANDUR, "sql", "-f", ROOT / "tests/releases/lakehouse.sql"])
    subprocess.check_call([SANDUR, "model", "init", "customers", "orders", "-o", "model.yaml"])
    with tarfile.open(ROOT / f"tests/releases/{version}.tar.gz", "x:gz") as archive:
        archive.add(lake, "lake", filter=without_owner)


if __name__ == "__main__":
    main()

"""Imports of a file with the given content."""

from pathlib import Path

from .lake import Lake
from .rows import Rows


def save(lake: Lake, name: str, content: str | bytes) -> Path:
    path = lake.path / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def imported(lake: Lake, content: str | bytes, *flags: str, name: str = "in.csv") -> Rows:
    """The table `t` after an import into it."""
    lake.run("import", save(lake, name, content), "--table", "t", *flags)
    return lake.sql("SELECT * FROM t")


def refusal(lake: Lake, content: str | bytes, *flags: str, name: str = "in.csv") -> str:
    """The error of an import, which must change nothing."""
    path = save(lake, name, content)
    before = lake.fingerprint()
    done = lake.run("import", path, "--table", "t", *flags, status=1)
    assert lake.fingerprint() == before
    assert "<text " not in done.stderr
    return done.stderr

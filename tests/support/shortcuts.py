"""Looks into a shortcut's log without Sandur."""

import json
from pathlib import Path
from typing import Any


def commit_files(folder: Path) -> list[Path]:
    return sorted((folder / "_delta_log").glob("[0-9]*.json"))


def actions(folder: Path, version: int, kind: str) -> list[dict[str, Any]]:
    """The actions of one kind, such as "add", in one version. A negative version counts from the end."""
    lines = map(json.loads, commit_files(folder)[version].read_text().splitlines())
    return [line[kind] for line in lines if kind in line]


def snapshot_ids(folder: Path) -> list[int | None]:
    """The Iceberg snapshot of each version."""
    infos = [actions(folder, version, "commitInfo")[0] for version in range(len(commit_files(folder)))]
    return [int(info["icebergSnapshotId"]) if "icebergSnapshotId" in info else None for info in infos]


def copies(folder: Path) -> list[Path]:
    return sorted((folder / "_copies").glob("*"))


def vectors(folder: Path) -> list[Path]:
    return sorted((folder / "_dv").glob("*"))

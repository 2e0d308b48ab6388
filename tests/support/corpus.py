"""The checks that come with the tables which other engines wrote."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .lake import Lake
from .rows import Failure

Table = dict[str, Any]


def tables_of(corpus: Path, table_format: str) -> list[Table]:
    return [t for t in json.loads((corpus / "expected.json").read_text()) if t["format"] == table_format]


def wrong_answers(lake: Lake, corpus: Path, tables: Sequence[Table]) -> list[tuple[str, object, object]]:
    """Each check that fails: its query, the recorded answer and Sandur's."""
    expected = {}
    for table in tables:
        source = f"{table['format']}.`{corpus / table['path']}`"
        for check in table["checks"]:
            version = "" if check["version"] is None else f" VERSION AS OF {check['version']}"
            expected[f"SELECT {check['select']} FROM {source}{version}"] = check["value"]
    answers = [rows if isinstance(rows, Failure) else rows.scalar() for rows in lake.attempt(list(expected))]
    checks = zip(expected.items(), answers, strict=True)
    return [(query, value, answer) for (query, value), answer in checks if answer != value]

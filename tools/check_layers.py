"""Checks that each layer includes only itself and those below it, and that only the engine sees DuckDB."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

LAYERS = [
    "base",
    "storage",
    "avro",
    "iceberg",
    "delta",
    "shortcut",
    "sql",
    "engine",
    "lakehouse",
    "semantic",
    "report",
    "connect",
    "rest",
    "cli",
    "server",
    "python",
]
INCLUDE = re.compile(r'^#include [<"]([^>"]+)[>"]', re.MULTILINE)


def faults(source: Path) -> Iterator[str]:
    for file in sorted([*source.rglob("*.cc"), *source.rglob("*.h")]):
        layer = file.relative_to(source).parts[0]
        if layer not in LAYERS:
            yield f"{file}: {layer} is no layer"
            continue
        for included in INCLUDE.findall(file.read_text(encoding="utf-8")):
            top = included.split("/")[0]
            if top in LAYERS[LAYERS.index(layer) + 1 :]:
                yield f"{file}: {layer} includes {included}, of a higher layer"
            elif top == "..":
                yield f"{file}: {included} must be named from src/"
            elif top.startswith("duckdb") and layer != "engine":
                yield f"{file}: only the engine may include {included}"


if __name__ == "__main__":
    found = list(faults(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent.parent / "src"))
    sys.exit("\n".join(found) if found else 0)

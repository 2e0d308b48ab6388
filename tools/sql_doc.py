"""Writes the list of functions in docs/sql.md: python tools/sql_doc.py [path of sandur]"""

import json
import re
import subprocess
import sys
import tempfile
import textwrap
from itertools import groupby
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DOC = ROOT / "docs/sql.md"
GENERATED = re.compile(r"(?<=<!-- Written by tools/sql_doc.py -->\n).*(?=<!-- End -->)", re.DOTALL)


def function_names(binary: Path) -> list[str]:
    with tempfile.TemporaryDirectory() as lakehouse:
        command = [str(binary), "sql", "--lakehouse", lakehouse, "--format=jsonl", "-e", "SHOW FUNCTIONS"]
        output = subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout
    return [json.loads(line)["function"] for line in output.splitlines()]


def updated_doc(binary: Path) -> str:
    names = sorted(function_names(binary), key=lambda name: (name[0].isalpha(), name))
    groups = groupby(names, key=lambda name: name[0].upper() if name[0].isalpha() else "Operators")
    items = [f"- **{title}** {', '.join(f'`{name}`' for name in group)}" for title, group in groups]
    listing = "".join(textwrap.fill(item, 110, subsequent_indent="  ") + "\n" for item in items)
    text, count = GENERATED.subn(lambda _: listing, DOC.read_text(encoding="utf-8"))
    if count != 1:
        raise ValueError(f"{DOC} has lost the comments that mark its list of functions")
    return text


if __name__ == "__main__":
    DOC.write_text(
        updated_doc(Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "build/bin/sandur"), encoding="utf-8"
    )

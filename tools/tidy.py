"""Runs clang-tidy on each unit of compilation that has changed since it last passed, in any checkout."""

import argparse
import hashlib
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PASSED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "sandur/tidy"
INCLUDE = re.compile(r'^#include "([^"]+)"', re.MULTILINE)
USING = re.compile(r"^ *using (?:\w+::)+(\w+);", re.MULTILINE)


def own_files(unit: Path, folders: list[Path]) -> list[Path]:
    """The unit, and all of the project's files that it includes."""
    found = [unit]
    for file in found:
        for name in INCLUDE.findall(file.read_text(encoding="utf-8")):
            places = (Path(os.path.normpath(folder / name)) for folder in (file.parent, *folders))
            included = next((place for place in places if place.is_file()), None)
            if included is not None and included not in found:
                found.append(included)
    return found


def key_of(command: str, files: list[Path]) -> str:
    # The folders behind .deps are named by their contents, which covers clang-tidy and all other headers.
    parts = [
        command.replace(str(ROOT), ""),
        *(str((ROOT / ".deps" / d).resolve()) for d in ("env", "sources")),
    ]
    parts += [file.read_text(encoding="utf-8") for file in (ROOT / ".clang-tidy", Path(__file__), *files)]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def unused_declarations(files: list[Path]) -> Iterator[str]:
    """clang-tidy looks for these only in a unit's main file, which just includes the sources."""
    for file in (file for file in files if file.suffix == ".cc"):
        text = file.read_text(encoding="utf-8")
        for name in USING.findall(text):
            if len(re.findall(rf"\b{name}\b", text)) == 1:
                yield f"{file}: the using-declaration of {name} is unused\n"


def check(build: Path, entry: dict[str, str]) -> str | None:
    """What is wrong with the unit; None if it has passed before."""
    files = own_files(
        Path(entry["file"]), [Path(folder) for folder in re.findall(r" -I(\S+)", entry["command"])]
    )
    stamp = PASSED / key_of(entry["command"], files)
    if stamp.exists():
        return None
    command = [
        "clang-tidy",
        "--quiet",
        f"--config-file={ROOT / '.clang-tidy'}",
        "-p",
        str(build),
        entry["file"],
    ]
    done = subprocess.run(command, capture_output=True, text=True)
    faults = "".join(unused_declarations(files))
    if done.returncode != 0:
        faults += f"{done.stdout}{done.stderr}{entry['file']} failed\n"
    if not faults:
        stamp.touch()
    return faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder of compile_commands.json")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    entries = json.loads((options.build / "compile_commands.json").read_text(encoding="utf-8"))
    own = (str(ROOT / "src"), str(ROOT / "tests"))
    units = [entry for entry in entries if "/Unity/" in entry["file"] or entry["file"].startswith(own)]
    PASSED.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(options.jobs) as pool:
        checked = [faults for faults in pool.map(partial(check, options.build), units) if faults is not None]
    print(f"clang-tidy checked {len(checked)} of {len(units)} units; the others have passed as they are")
    sys.exit("".join(checked) or 0)


if __name__ == "__main__":
    main()

"""Where the cases keep their files, below build/bench."""

import shutil
from collections.abc import Callable
from pathlib import Path

from . import WORK


def cached(name: str, generate: Callable[[Path], object]) -> Path:
    """A folder that `generate` fills once, in place. The name must say the size."""
    folder, done = WORK / "data" / name, WORK / "data" / f"{name}.done"
    if not done.exists():
        print(f"  generating {name}", flush=True)
        generate(_emptied(folder))
        done.touch()
    return folder


def scratch(name: str) -> Path:
    """An empty folder."""
    return _emptied(WORK / "scratch" / name)


def _emptied(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder

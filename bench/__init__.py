"""Sandur measured beside its peers. docs/performance.md has the method."""

import os
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
WORK = ROOT / "build/bench"
BUILD = Path(os.environ.get("SANDUR_BUILD", ROOT / "build")).absolute()
SANDUR = Path(os.environ.get("SANDUR_BINARY", BUILD / "bin/sandur")).absolute()

# For tests/support and tests/judges, and the package that `make` builds.
sys.path[:0] = [str(ROOT / "tests"), str(BUILD / "python")]

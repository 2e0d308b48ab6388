"""Sandur measured beside its peers. docs/performance.md has the method."""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
WORK = ROOT / "build/bench"
SANDUR = ROOT / "build/bin/sandur"

# For tests/support, and the package that `make` builds.
sys.path[:0] = [str(ROOT / "tests"), str(ROOT / "build/python")]

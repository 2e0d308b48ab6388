"""What the end-to-end tests share: the CLI, its servers and stores, and one way to compare rows.

The outside programs that say what is right are in judges/.
"""

from .lake import ROOT, Lake, fingerprint
from .rows import Failure, Rows, assert_same_rows, same_rows

__all__ = ["ROOT", "Failure", "Lake", "Rows", "assert_same_rows", "fingerprint", "same_rows"]

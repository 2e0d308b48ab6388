"""What the end-to-end tests share: the CLI, real Spark, and one way to compare their rows.

The other outside readers are in support.readers, which takes a second to import.
"""

from .lake import ROOT, Lake, fingerprint
from .rows import Failure, Rows, assert_same_rows, same_rows
from .spark import Spark, SparkError

__all__ = [
    "ROOT",
    "Failure",
    "Lake",
    "Rows",
    "Spark",
    "SparkError",
    "assert_same_rows",
    "fingerprint",
    "same_rows",
]

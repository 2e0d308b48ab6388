"""Drives the programs that we did not write, and compares their answers with Sandur's.

Start with spark.py. The other readers of tables are in readers.py, which takes a second to import.
"""

from .spark import DeltaSpark, OldSpark, Spark, SparkError

__all__ = ["DeltaSpark", "OldSpark", "Spark", "SparkError"]

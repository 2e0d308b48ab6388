"""Iceberg tables in a folder, Spark SQL and PySpark on them, and Delta Lake shortcuts to them."""

from ._connection import Connection, Result, connect
from ._error import Error
from ._notebook import display, load_ipython_extension
from ._spark import spark

__all__ = ["Connection", "Error", "Result", "connect", "display", "load_ipython_extension", "spark"]

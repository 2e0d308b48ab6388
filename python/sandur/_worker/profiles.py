"""spark.sql.pyspark.udf.profiler. PySpark's own wrappers measure, and its client adds up what they find."""

from __future__ import annotations

import importlib
import inspect
import pickle

from pyspark import accumulators

from .task import Task


def add_profilers(task: Task) -> None:
    for function in task.functions:
        if "profile" not in function.details:
            continue
        kind, eval_type, number = function.details["profile"]
        wrap = getattr(importlib.import_module("pyspark.worker"), f"wrap_{kind}_profiler")
        known = {"f": function.code, "eval_type": eval_type, "result_id": number}
        wrapped = wrap(**{name: known[name] for name in inspect.signature(wrap).parameters})
        if wrapped is not function.code:
            wrapped.__signature__ = inspect.signature(function.code)
        function.code = wrapped


def take_profile() -> bytes | None:
    """What has been measured since the last call, as the client reads it."""
    special = getattr(accumulators, "SpecialAccumulatorIds", None)
    accumulator = special and accumulators._accumulatorRegistry.get(special.SQL_UDF_PROFIER)
    if not accumulator or not accumulator._value:
        return None
    found, accumulator._value = accumulator._value, None
    return pickle.dumps((accumulator.aid, found))

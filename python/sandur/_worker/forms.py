"""Runs a task's functions over its rows, in the way that their form asks for."""

from __future__ import annotations

import inspect
import itertools
from collections.abc import Callable, Iterable
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .arrow_values import ArrowValues
from .errors import failure, wrong_result
from .pandas_values import PandasValues
from .row_values import row_values_of
from .slots import Slot
from .task import Function, Tables, Task

_ITERATOR = "iterator of "


def run_udf(task: Task, inputs: Tables) -> Tables:
    if task.form == "scalar":
        is_vectorized = task.functions[0].values in ("pandas", "arrow")
        return (_vectorized if is_vectorized else _row_by_row)(task, inputs)
    forms: dict[str, Callable[[Task, Tables], Tables]] = {
        "partitions": _partition,
        "groups": _group,
        "aggregate": _aggregate,
        "window": _window,
    }
    return forms[task.form](task, inputs)


def _vectors(task: Task, function: Function) -> Any:
    """What converts the function's series and frames, or arrays and batches."""
    return PandasValues(task) if function.values == "pandas" else ArrowValues(task)


def iterable(result: Any, of: str) -> Iterable[Any]:
    if not isinstance(result, Iterable):
        raise wrong_result(_ITERATOR + of, result)
    return result


def side_of(column: pa.Array, slot: Slot) -> list[tuple[pa.Array, Slot]]:
    """The columns of those rows of a union that come from the side whose struct this is."""
    return list(zip(column.filter(pc.is_valid(column)).flatten(), slot.fields, strict=True))


def _row_by_row(task: Task, inputs: Tables) -> Tables:
    [function] = task.functions
    call = function.by_position(function.code)
    converter = row_values_of(task)
    for table in inputs:
        values = [call(*row) for row in converter.arguments(table)]
        is_void = pa.types.is_null(function.result.kind)
        yield task.table([pa.nulls(len(values)) if is_void else converter.array(values, function.result)])


def _vectorized(task: Task, inputs: Tables) -> Tables:
    [function] = task.functions
    vectors = _vectors(task, function)
    batches = (list(itertools.starmap(vectors.argument, task.arguments(table))) for table in inputs)
    if function.iterates:
        results = function.code(columns[0] if len(columns) == 1 else tuple(columns) for columns in batches)
        for result in iterable(results, vectors.SERIES):
            yield task.table([vectors.result(result, function.result, _ITERATOR)])
        return
    for columns in batches:
        wanted = len(columns[0]) if columns else None
        values = vectors.result(function.by_position(function.code)(*columns), function.result)
        if wanted is not None and len(values) != wanted:
            text = f"The result must have the length of the input, {wanted}, but has {len(values)} values"
            sizes = {"expected": wanted, "actual": len(values)}
            raise failure("SCHEMA_MISMATCH_FOR_PANDAS_UDF", text, udf_type=f"{function.values}_udf", **sizes)
        yield task.table([values])


def _partition(task: Task, inputs: Tables) -> Tables:
    [function] = task.functions
    vectors = _vectors(task, function)
    batches = (vectors.batch(task.arguments(part)) for table in inputs for part in task.batches(table))
    for result in iterable(function.code(batches), vectors.BATCH):
        yield task.rows([], vectors.columns(result, function.result.fields, _ITERATOR), len(result))


def _group(task: Task, inputs: Tables) -> Tables:
    [function] = task.functions
    vectors = _vectors(task, function)
    parameters = len(inspect.getfullargspec(function.code).args)
    for table in inputs:
        given: list[Any]
        if function.role == "cogroup":
            given = [vectors.frame(side_of(*side)) for side in task.arguments(table)]
        elif function.iterates:
            given = [(vectors.batch(task.arguments(part)) for part in task.batches(table))]
        else:
            given = [vectors.frame(task.arguments(table))]
        if parameters > len(given):
            given.insert(0, tuple(itertools.starmap(vectors.key, task.key_columns(table))))
        result = function.code(*given)
        for part in iterable(result, vectors.BATCH) if function.iterates else [result]:
            yield task.rows([], vectors.group_columns(part, function.result.fields), len(part))


def _summary(function: Function, columns: list[Any]) -> Any:
    if function.iterates:
        return function.code(iter([columns[0] if len(columns) == 1 else tuple(columns)]))
    return function.by_position(function.code)(*columns)


def _aggregate(task: Task, inputs: Tables) -> Tables:
    for table in inputs:
        arguments = iter(task.arguments(table))
        row = [key.slice(0, 1) for key in task.kept_columns(table)]
        for function in task.functions:
            vectors = _vectors(task, function)
            columns = [vectors.series(*next(arguments)) for _ in function.names]
            row.append(vectors.summaries([_summary(function, columns)], function.result))
        yield task.table(row)


def _window(task: Task, inputs: Tables) -> Tables:
    [function] = task.functions
    vectors = _vectors(task, function)
    for table in inputs:
        columns = list(itertools.starmap(vectors.series, task.arguments(table)))
        columns = [column.iloc if isinstance(column, pd.Series) else column for column in columns]
        firsts, sizes = (column.fill_null(1).to_pylist() for column in table.columns[-2:])
        values: list[Any] = []
        for (first, size), rows in itertools.groupby(zip(firsts, sizes, strict=True)):
            value = _summary(function, [column[first - 1 : first - 1 + size] for column in columns])
            values.extend(value for _ in rows)
        yield task.table([*task.kept_columns(table), vectors.summaries(values, function.result)])

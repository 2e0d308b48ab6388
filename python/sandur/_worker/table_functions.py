"""UDTFs: their `analyze`, and the rows of their `eval` and `terminate`."""

from __future__ import annotations

import dataclasses
import importlib
import inspect
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import pyarrow as pa

from .arrow_values import ArrowValues
from .errors import failure, require_width
from .plain_values import fields_of
from .questions import Question, constant_of, opened, sealed
from .row_values import CoercedValues, LegacyValues, row_values_of
from .slots import Slot
from .task import Function, Tables, Task

_MOST_ROWS = 2048  # that results wait for
_udtf = importlib.import_module("pyspark.sql.udtf")  # whose attribute of that name is a function
_SKIP_REST: Any = getattr(_udtf, "SkipRestOfInputTableException", ())


def analyze(question: Question) -> dict[str, Any]:
    positional, named = [], {}
    for facts in question["arguments"]:
        kind = Slot.of("", facts["type"]).type
        value = constant_of(facts["value"], kind) if "value" in facts else None
        argument = _udtf.AnalyzeArgument(kind, value, facts["table"], "value" in facts)
        if facts["name"]:
            named[facts["name"]] = argument
        else:
            positional.append(argument)
    method = question.code.analyze
    try:
        inspect.signature(method).bind(*positional, **named)
    except TypeError as error:
        raise TypeError(f"The arguments do not fit those of 'analyze': {error}") from None
    result = method(*positional, **named)
    if not isinstance(result, _udtf.AnalyzeResult):
        raise TypeError(
            "The 'analyze' method expects a result of type pyspark.sql.udtf.AnalyzeResult, "
            f"but instead this method returned a value of type: {type(result)}"
        )
    if not Slot("", result.schema).is_struct:
        raise TypeError(f"The schema of an AnalyzeResult must be a StructType, not {result.schema!r}")
    order = [
        (
            key.name,
            not key.ascending,
            key.ascending if key.overrideNullsFirst is None else key.overrideNullsFirst,
        )
        for key in result.orderBy
    ]
    return {
        "schema": result.schema.json(),
        "result": sealed(result),
        "single": bool(result.withSinglePartition),
        "partition": [key.name for key in result.partitionBy],
        "order": [(name, bool(descending), bool(nulls_first)) for name, descending, nulls_first in order],
        "select": [(column.name, column.alias) for column in result.select],
    }


def run_udtf(task: Task, inputs: Tables) -> Tables:
    """One instance sees these rows."""
    [function] = task.functions
    instance = _instance_of(function)
    try:
        yield from (_batches if function.values == "arrow" else _rows)(
            task, inputs, _Methods(function, instance)
        )
    finally:
        if hasattr(instance, "cleanup"):
            instance.cleanup()


def _instance_of(function: Function) -> Any:
    given = []
    parameters = len(inspect.getfullargspec(function.code).args) - 1
    analysis = function.details.get("analysis")
    if parameters > (1 if analysis else 0):
        case = "IMPLEMENTS" if analysis else "NO"
        text = f"The constructor of {function.name} takes more arguments than it can be given"
        raise failure(f"UDTF_CONSTRUCTOR_INVALID_{case}_ANALYZE_METHOD", text, name=function.name)
    if analysis and parameters == 1:
        given.append(dataclasses.replace(opened(analysis)))
    instance = _guarded(function.code, "__init__")(*given)
    try:
        function.by_position(inspect.signature(instance.eval).bind)(*function.names)
    except TypeError as error:
        text = f"The arguments of {function.name} do not fit those of its 'eval': {error}"
        error_class = "UDTF_EVAL_METHOD_ARGUMENTS_DO_NOT_MATCH_SIGNATURE"
        raise failure(error_class, text, name=function.name, reason=error) from None
    return instance


def _guarded(method: Callable[..., Any], name: str) -> Callable[..., Any]:
    def call(*arguments: Any) -> Any:
        try:
            return method(*arguments)
        except _SKIP_REST:
            raise
        except Exception as error:
            text = f"The method '{name}' failed: {error}"
            raise failure("UDTF_EXEC_ERROR", text, method_name=name, error=error) from error

    return call


class _Methods:
    """Each gives what the instance's method does, as something to iterate over."""

    def __init__(self, function: Function, instance: Any):
        self._eval = _guarded(function.by_position(instance.eval), "eval")
        self._terminate = _guarded(getattr(instance, "terminate", lambda: None), "terminate")
        self.skips_rest = False

    def eval(self, arguments: Iterable[Any]) -> Iterator[Any]:
        try:
            yield from _results(self._eval(*arguments), "eval")
        except _SKIP_REST:
            self.skips_rest = True

    def terminate(self) -> Iterable[Any]:
        return _results(self._terminate(), "terminate")


def _results(result: Any, method: str) -> Iterable[Any]:
    if result is None:
        return ()
    if not isinstance(result, Iterable):
        kind = type(result).__name__
        text = f"The method '{method}' must give an iterator of rows, not {kind}"
        raise failure("UDTF_RETURN_NOT_ITERABLE", text, type=kind, func=method)
    return result


def _rows(task: Task, inputs: Tables, methods: _Methods) -> Tables:
    converter = row_values_of(task)
    slots = task.functions[0].result.fields

    def evaluated(table: pa.Table) -> Iterator[tuple[int, Sequence[Any]]]:
        fields = _row_reader(converter, slots, "eval")
        for source, arguments in enumerate(converter.arguments(table)):
            lacks_row = task.outer
            for row in () if methods.skips_rest else methods.eval(arguments):
                lacks_row = False
                yield source, fields(row)
            if lacks_row:
                yield source, (None,) * len(slots)

    def joined(table: pa.Table, results: Iterator[tuple[int, Sequence[Any]]]) -> Tables:
        """Each row after the kept columns of the row that it was given for."""
        while part := list(itertools.islice(results, _MOST_ROWS)):
            sources = pa.array([source for source, _ in part])
            kept = [column.take(sources) for column in task.kept_columns(table)]
            columns = [_column(converter, [row[i] for _, row in part], slot) for i, slot in enumerate(slots)]
            yield task.table([*kept, *(columns or [pa.nulls(len(part))])])

    table = None
    for table in inputs:
        yield from joined(table, evaluated(table))
    if table is not None:
        rows = map(_row_reader(converter, slots, "terminate"), methods.terminate())
        yield from joined(table, zip(itertools.repeat(table.num_rows - 1), rows))


def _row_reader(converter: Any, slots: list[Slot], method: str) -> Callable[[Any], Sequence[Any]]:
    """Gives a value for each column. With useArrow, one value may stand for a row of it."""
    names = [slot.name for slot in slots]
    required = [i for i, slot in enumerate(slots) if not slot.nullable]

    def is_bare(row: Any) -> bool:
        if isinstance(converter, CoercedValues):
            return len(names) == 1 and not isinstance(row, tuple)
        return isinstance(converter, LegacyValues) and not isinstance(row, tuple | list | dict | None)

    def fields(row: Any) -> Sequence[Any]:
        if type(row) is not tuple or len(row) != len(names):
            row = fields_of(checked((row,) if is_bare(row) else row), names)
        for i in required:
            if row[i] is None:
                text = f"The column {names[i]} has a None, but the schema has it as not null"
                raise failure("UDTF_EXEC_ERROR", text, method_name=method, error=text)
        return row  # type: ignore[no-any-return]

    def checked(row: Any) -> Any:
        is_object = hasattr(row, "__dict__") and not hasattr(row, "__UDT__")
        if not is_object and not isinstance(row, tuple | list | dict | None):
            kind = type(row).__name__
            text = f"A row of '{method}' must be a tuple, a list or a dict, not {kind}"
            raise failure("UDTF_INVALID_OUTPUT_ROW_TYPE", text, type=kind, func=method)
        if isinstance(row, tuple | list):
            require_width(len(row), len(names), "UDTF_RETURN_SCHEMA_MISMATCH", func=method)
        return row

    return fields


def _column(converter: Any, values: list[Any], slot: Slot) -> Any:
    try:
        return converter.array(values, slot)
    except Exception as error:
        if not isinstance(converter, CoercedValues):
            raise
        text = f"The values of {slot.name} cannot be {slot.type.simpleString()}"
        facts = {"data": values[:20], "schema": slot.type.simpleString(), "arrow_schema": slot.kind}
        raise failure("UDTF_ARROW_TYPE_CONVERSION_ERROR", text, **facts) from error


def _batches(task: Task, inputs: Tables, methods: _Methods) -> Tables:
    """Of an arrow_udtf."""
    [function] = task.functions
    vectors = ArrowValues(task)

    def argument(position: int, column: pa.Array, slot: Slot) -> Any:
        if position not in function.tables:
            return vectors.series(column, slot)
        return vectors.batch(list(zip(column.flatten(), slot.fields, strict=True)))

    def results(given: Iterable[Any], method: str) -> Tables:
        for result in given:
            yield task.rows([], _arrow_columns(vectors, result, function.result.fields, method), len(result))

    has_rows = False
    for part in (part for table in inputs for part in task.batches(table)):
        has_rows = True
        if not methods.skips_rest:
            arguments = [argument(i, *column) for i, column in enumerate(task.arguments(part))]
            yield from results(methods.eval(arguments), "eval")
    if has_rows:
        yield from results(methods.terminate(), "terminate")


def _arrow_columns(vectors: ArrowValues, result: Any, slots: list[Slot], method: str) -> list[Any]:
    if not isinstance(result, pa.RecordBatch | pa.Table):
        text = f"The method '{method}' must give pyarrow's tables or batches, not {type(result).__name__}"
        raise failure("UDTF_ARROW_TYPE_CONVERSION_ERROR", text)
    require_width(result.num_columns, len(slots), "UDTF_RETURN_SCHEMA_MISMATCH", func=method)
    if result.schema.names != (names := [slot.name for slot in slots]):
        raise TypeError(
            "Target schema's field names are not matching the record batch's field names: "
            f"{names} and {result.schema.names}"
        )
    columns = []
    for column, slot in zip(result.columns, slots, strict=True):
        try:
            columns.append(vectors.result(column, slot))
        except (pa.ArrowInvalid, pa.ArrowTypeError) as error:
            text = f"The column {slot.name} of {column.type} cannot be {slot.kind}"
            facts = {"expected": slot.kind, "actual": column.type}
            raise failure("RESULT_COLUMNS_MISMATCH_FOR_ARROW_UDTF", text, **facts) from error
    return columns

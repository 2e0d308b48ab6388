"""Python data sources, and the writers of streams (src/serve/connect/python/data_sources.h)."""

from __future__ import annotations

import datetime
import importlib
import itertools
import json
import traceback
from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql.types import Row, TimestampType

from .arrow_values import ArrowValues
from .errors import failure
from .questions import Question, constant_of, opened, sealed
from .row_values import PickledValues
from .slots import Slot
from .task import Tables, Task

_stream: Any = None  # the reader of the stream that has this worker to itself


def _api() -> Any:
    return importlib.import_module("pyspark.sql.datasource")


def _require(value: Any, *kinds: str) -> Any:
    if not isinstance(value, tuple(getattr(_api(), kind, ()) for kind in kinds)):
        wanted, found = f"an instance of {' or '.join(kinds)}", f"'{type(value).__name__}'"
        text = f"The data source must give {wanted}, not {found}"
        raise failure("DATA_SOURCE_TYPE_MISMATCH", text, expected=wanted, actual=found)
    return value


def _instance(question: Question) -> Any:
    return _require(question.code(options=_api().CaseInsensitiveDict(question["options"])), "DataSource")


def _schema(question: Question) -> Any:
    return Slot.of("", question["schema"]).type


# Reading.


def create(question: Question) -> dict[str, Any]:
    source = _instance(question)
    schema = None if question["has_schema"] else source.schema()
    return {"source": sealed(source), "schema": schema if isinstance(schema, str | None) else schema.json()}


def _reader(question: Question) -> Any:
    reader = _require(opened(question["source"]).reader(schema=_schema(question)), "DataSourceReader")
    takes_filters = getattr(type(reader), "pushFilters", None) is not getattr(
        _api().DataSourceReader, "pushFilters", None
    )
    if takes_filters and not question.settings.flag("python.filterPushdown.enabled"):
        key, name = "spark.sql.python.filterPushdown.enabled", type(reader).__name__
        raise failure(
            "DATA_SOURCE_PUSHDOWN_DISABLED", f"{name} takes filters; set {key}", type=name, conf=key
        )
    return reader


def _filter_of(described: dict[str, Any]) -> Any:
    kind = Slot.of("", described["type"]).type
    values = [constant_of(value, kind) for value in described["values"]]
    if isinstance(kind, TimestampType):
        values = [value.astimezone(datetime.UTC) for value in values]
    operands = [values] if described["name"] == "In" else values
    test = getattr(_api(), described["name"])(tuple(described["path"]), *operands)
    return _api().Not(test) if described["negated"] else test


def push_filters(question: Question) -> dict[str, Any]:
    reader = _reader(question)
    filters = [_filter_of(described) for described in question["filters"]]
    left = list(reader.pushFilters(list(filters)))
    if strange := [test for test in left if not any(test is given for given in filters)]:
        text = f"pushFilters may give back only filters that it was given, not {strange}"
        facts = {"type": type(reader).__name__, "input": filters, "extraneous": strange}
        raise failure("DATA_SOURCE_EXTRANEOUS_FILTERS", text, **facts)
    return {"reader": sealed(reader), "left": [any(test is given for test in left) for given in filters]}


def _parts(source: Any, reader: Any, partitions: Sequence[Any]) -> dict[str, Any]:
    return {"parts": sealed((source, reader, list(partitions))), "count": len(partitions)}


def partitions(question: Question) -> dict[str, Any]:
    reader = opened(question["reader"]) if "reader" in question else _reader(question)
    try:
        found = [_require(partition, "InputPartition") for partition in reader.partitions()]
    except NotImplementedError:
        found = []
    return _parts(opened(question["source"]), reader, found or [None])


def run_reader(task: Task, inputs: Tables) -> Tables:
    """Each job is the number of a partition."""
    [function] = task.functions
    task.shared = task.shared or opened(function.details["parts"])
    source, reader, parts = task.shared
    slots = function.result.fields
    planner = importlib.import_module("pyspark.sql.worker.plan_data_source_read")
    for table in inputs:
        number = table.column(0)[0].as_py()
        vars(TaskContext.get())["_partitionId"] = number
        rows = reader.read(parts[number])
        if not isinstance(rows, Iterator):
            kind = type(rows).__name__
            facts = {"type": kind, "name": function.name, "supported_types": "iterator"}
            text = f"'read' must give an iterator, not {kind}"
            raise failure("DATA_SOURCE_INVALID_RETURN_TYPE", text, **facts)
        for batch in planner.records_to_arrow_batches(rows, task.batch_rows, function.result.type, source):
            columns = [ArrowValues(task).result(batch.column(slot.name), slot) for slot in slots]
            yield task.rows([], columns, batch.num_rows)


# Reading a stream. Offsets are JSON, as text.


class _Prefetched:
    """Stands for a simple reader, which has read its rows to find the offset after them."""

    @staticmethod
    def read(rows: list[Any]) -> Iterator[Any]:
        return iter(rows)


def open_stream(question: Question) -> dict[str, Any]:
    global _stream
    internal = importlib.import_module("pyspark.sql.datasource_internal")
    _stream = internal._streamReader(opened(question["source"]), _schema(question))
    if question["offset"] is None:
        return {"offset": json.dumps(_stream.initialOffset())}
    if hasattr(_stream, "simple_reader"):
        _stream.current_offset = json.loads(question["offset"])
    return {"offset": question["offset"]}


def latest_offset(question: Question) -> dict[str, Any]:
    """Null for none but the one that it has."""
    known = json.loads(question["offset"])
    if question["commits"]:
        _stream.commit(known)
    if hasattr(_stream, "simple_reader"):
        _stream.cache.clear()
    takes_limit = _stream.latestOffset.__code__.co_argcount > 1  # from PySpark 4.2 on
    if takes_limit:
        limit = importlib.import_module("pyspark.sql.streaming.datasource").ReadAllAvailable()
        latest = _stream.latestOffset(known, limit)
    else:
        latest = _stream.latestOffset()
    text = json.dumps(latest)
    return {"offset": None if json.loads(text) == known else text}


def stream_partitions(question: Question) -> dict[str, Any]:
    start, end = json.loads(question["start"]), json.loads(question["end"])
    source = opened(question["source"])
    for entry in _stream.cache if hasattr(_stream, "simple_reader") else []:
        if json.loads(json.dumps([entry.start, entry.end])) == [start, end]:
            return _parts(source, _Prefetched, [list(entry.iterator)])
    return _parts(source, _stream, _stream.partitions(start, end))


# Writing.


def open_writer(question: Question) -> dict[str, Any]:
    source, arguments = _instance(question), (_schema(question), question["overwrite"])
    if question["streams"]:
        writer = source.streamWriter(*arguments)
        return {"writer": sealed(_require(writer, "DataSourceStreamWriter", "DataSourceStreamArrowWriter"))}
    return {"writer": sealed(_require(source.writer(*arguments), "DataSourceWriter"))}


def _rows(task: Task, inputs: Tables) -> Iterator[Row]:
    row = Row(*task.functions[0].names)
    converter = PickledValues(task)
    return (row(*values) for table in inputs for values in converter.arguments(table))


def run_writer(task: Task, inputs: Tables) -> Tables:
    """One row for the partition: the writer's message, or its failure. So `abort` hears of the others."""
    writer = opened(task.functions[0].details["writer"])
    arrow_writers = (getattr(_api(), f"DataSource{kind}ArrowWriter", ()) for kind in ("", "Stream"))
    parts = itertools.chain.from_iterable(map(task.batches, inputs))
    batches = (ArrowValues(task).batch(task.arguments(part)) for part in parts)
    message = error = None
    try:
        result = writer.write(batches if isinstance(writer, tuple(arrow_writers)) else _rows(task, inputs))
        message = sealed(_require(result, "WriterCommitMessage"))
    except Exception:
        error = traceback.format_exc().encode(errors="replace").decode()
    yield task.table([pa.array([message], pa.string()), pa.array([error], pa.string())])


def end_write(question: Question) -> dict[str, Any]:
    writer = opened(question["writer"])
    messages = [None if message is None else opened(message) for message in question["messages"]]
    end = writer.commit if question["commits"] else writer.abort
    end(messages, *([] if question["batch"] is None else [question["batch"]]))
    return {}


def run_foreach(task: Task, inputs: Tables) -> Tables:
    """PySpark has wrapped the user's writer in a function of a partition's number and rows."""
    [function] = task.functions
    context: Any = TaskContext.get()
    context._localProperties["streaming.sql.batchId"] = str(function.details["batch"])
    try:
        for _ in function.code(context.partitionId(), _rows(task, inputs)):
            pass
    except Exception as error:
        raise failure("FOREACH_USER_FUNCTION_ERROR", f"The writer of foreach failed: {error}") from error
    yield from ()

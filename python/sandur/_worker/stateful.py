"""applyInPandasWithState and transformWithState (src/session/streaming/keyed_state.h).

A job is all that there is for one key: its new rows, its rows of the initial state, and what it has stored.
The answer is the function's rows, and then one with what the key stores now and when it must be called again.
"""

from __future__ import annotations

import importlib
import itertools
from collections.abc import Iterator
from typing import Any

import pandas as pd
import pyarrow as pa
from pyspark.sql.streaming.state import GroupState, GroupStateTimeout
from pyspark.sql.types import Row

from .errors import wrong_result
from .forms import iterable, side_of
from .pandas_values import PandasValues
from .plain_values import fields_of
from .row_values import CoercedValues
from .slots import Slot
from .state_variables import Handle, dumped, loaded, require_same_type, stored_value, value_of
from .task import Tables, Task


class _Job:
    def __init__(self, task: Task, table: pa.Table):
        assert task.state is not None
        self._task = task
        self._table = table
        self._in_pandas = task.functions[0].values == "pandas"
        self._rows, self._initial, (stored, _) = task.arguments(table)
        self.stored = next(map(loaded, stored.drop_null().to_pylist()), {})
        self.has_rows = self._rows[0].null_count < table.num_rows
        self.clock: str = task.state["clock"]
        self.now: int = task.state["now"]
        self.watermark: int | None = task.state["watermark"]
        self.time = (
            self.watermark if self.clock == "event" else self.now if self.clock == "processing" else None
        )
        if self._in_pandas and task.functions[0].role == "group state":
            self.key = tuple(itertools.starmap(PandasValues(task).key, task.key_columns(table)))
        else:
            self.key = tuple(CoercedValues(task).values(*column)[0] for column in task.key_columns(table))

    def rows(self) -> Iterator[Any]:
        return self._read(*self._rows)

    def initial_rows(self) -> Iterator[Any]:
        return self._read(*self._initial) if self._initial[1].is_struct else iter(())

    def no_rows(self) -> pd.DataFrame:
        return pd.DataFrame(columns=self._rows[1].type.names)

    def _read(self, column: pa.Array, slot: Slot) -> Iterator[Any]:
        column = column.drop_null()
        if not self._in_pandas:
            return iter(CoercedValues(self._task).values(column, slot))
        size = self._task.batch_rows
        parts = (column.slice(first, size) for first in range(0, len(column), size))
        return (PandasValues(self._task).frame(side_of(part, slot)) for part in parts)

    def results(self, given: Any) -> Tables:
        task = self._task
        slots = task.functions[0].result.fields
        if isinstance(given, pd.DataFrame | Row):
            raise wrong_result("iterator", given)
        if self._in_pandas:
            for frame in iterable(given, PandasValues.BATCH):
                yield self._output(PandasValues(task).group_columns(frame, slots), len(frame))
            return
        names = [slot.name for slot in slots]
        rows = (fields_of(row.asDict(True) if hasattr(row, "__fields__") else row, names) for row in given)
        while part := list(itertools.islice(rows, task.batch_rows)):
            columns = [
                CoercedValues(task).array([row[i] for row in part], slot) for i, slot in enumerate(slots)
            ]
            yield self._output(columns, len(part))

    def store(self, stored: dict[str, Any], due: int | None) -> Tables:
        if stored:
            results = [pa.nulls(1) for _ in self._task.functions[0].result.fields]
            state = [pa.array([dumped(stored)], pa.binary()), pa.array([due], pa.int64())]
            yield self._task.table([*self._task.kept_columns(self._table.slice(0, 1)), *results, *state])

    def _output(self, columns: list[Any], count: int) -> pa.Table:
        nulls = pa.nulls(count)
        return self._task.table([*[nulls] * self._task.kept, *columns, nulls, nulls])


def run_with_group_state(task: Task, inputs: Tables) -> Tables:
    [function] = task.functions
    schema = Slot.of("", function.details["state_type"]).type
    timeouts = {
        "processing": GroupStateTimeout.ProcessingTimeTimeout,
        "event": GroupStateTimeout.EventTimeTimeout,
    }
    for job in (_Job(task, table) for table in inputs):
        value = job.stored.get("value")
        if value is not None:
            require_same_type("The state", job.stored["type"], schema.simpleString())
        state = GroupState(
            optionalValue=value and value_of(value, schema),  # type: ignore[arg-type]
            batchProcessingTimeMs=job.now,
            eventTimeWatermarkMs=GroupState.NO_TIMESTAMP if job.watermark is None else job.watermark,
            timeoutConf=timeouts.get(job.clock, GroupStateTimeout.NoTimeout),
            hasTimedOut=not job.has_rows,
            watermarkPresent=job.watermark is not None,
            defined=value is not None,
            updated=False,
            removed=False,
            timeoutTimestamp=GroupState.NO_TIMESTAMP,  # each call must set it anew
            keyAsUnsafe=b"",
            valueSchema=schema,
        )
        yield from job.results(function.code(job.key, job.rows() if job.has_rows else [job.no_rows()], state))
        stored: dict[str, Any] = {}
        if state.exists:
            stored = {"value": stored_value(state.get, schema), "type": schema.simpleString()}
        timeout = int(state._timeout_timestamp)
        if timeout != GroupState.NO_TIMESTAMP:
            stored["timeout"] = timeout
        yield from job.store(
            stored, timeout + 1 if "timeout" in stored else None
        )  # the time must have passed it


def run_processor(task: Task, inputs: Tables) -> Tables:
    api = importlib.import_module("pyspark.sql.streaming.stateful_processor")
    processor = task.functions[0].code.__self__._stateful_processor
    for job in (_Job(task, table) for table in inputs):
        if task.shared is None:
            handle = Handle(job.clock, job.now, task.parse_type)
            processor.init(handle)
            task.ending.callback(processor.close)
            task.shared = handle
        handle = task.shared
        handle.enter(job.stored)
        is_timed = job.clock != "none"
        times = api.TimerValues(
            job.now if is_timed else -1, job.watermark if is_timed and job.watermark is not None else -1
        )
        for rows in job.initial_rows():
            processor.handleInitialState(job.key, rows, times)
        if job.has_rows:
            yield from job.results(processor.handleInputRows(job.key, job.rows(), times))
        for timer in [timer for timer in handle.listTimers() if timer <= job.time] if is_timed else []:
            expired = api.ExpiredTimerInfo(timer)
            yield from job.results(
                processor.handleExpiredTimer(key=job.key, timerValues=times, expiredTimerInfo=expired)
            )
            handle.deleteTimer(timer)
        yield from job.store(*handle.leave())

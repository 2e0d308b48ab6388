"""Answers the server's requests, one at a time."""

from __future__ import annotations

import functools
import json
import os
import traceback
from collections.abc import Callable
from typing import Any

import pyarrow as pa
from pyspark import BarrierTaskContext, BarrierTaskInfo, TaskContext

from . import artifacts, client, data_sources, stateful, table_functions
from .channel import Answer, Channel, Message, Request
from .errors import failure
from .forms import run_udf
from .profiles import add_profilers, take_profile
from .questions import Question
from .slots import Slot
from .task import Tables, Task, parted

_PACKAGE = os.path.dirname(__file__)

_ROLES: dict[str, Callable[[Task, Tables], Tables]] = {
    "udf": run_udf,
    "cogroup": run_udf,
    "udtf": table_functions.run_udtf,
    "reader": data_sources.run_reader,
    "writer": data_sources.run_writer,
    "foreach": data_sources.run_foreach,
    "group state": stateful.run_with_group_state,
    "processor": stateful.run_processor,
}

_ANSWERS: dict[str, Callable[[Question], dict[str, Any]]] = {
    answer.__name__: answer
    for answer in (
        table_functions.analyze,
        data_sources.create,
        data_sources.push_filters,
        data_sources.partitions,
        data_sources.open_stream,
        data_sources.latest_offset,
        data_sources.stream_partitions,
        data_sources.open_writer,
        data_sources.end_write,
    )
}


class _Abandoned(BaseException):
    """Unwinds a function whose rows the query no longer needs."""


class _Partition:
    """The rows of one request; or for a task that streams, of all requests up to the last."""

    def __init__(self, channel: Channel, task: Task, first: Message):
        self._channel = channel
        self._task = task
        self._message = first
        self._taken = 0  # rows
        self._given = 0

    @property
    def is_forgotten(self) -> bool:
        return self._message.request == Request.FORGET

    def run(self) -> None:
        inputs = self._inputs()
        for results in _ROLES[self._task.functions[0].role](self._task, inputs):
            if self.is_forgotten:
                return
            self._send(results)
        if self._task.form != "scalar":
            for _ in inputs:  # those that the function has left unread
                pass
        elif self._given < self._taken:
            self._fail_on_length()
        elif next(inputs, None) is not None:
            text = "The function must read all of its input"
            raise failure("STOP_ITERATION_OCCURRED_FROM_SCALAR_ITER_PANDAS_UDF", text)

    def _inputs(self) -> Tables:
        task = self._task
        while True:
            rows = pa.ipc.open_stream(self._message.body).read_all()
            self._taken += rows.num_rows
            if rows.num_rows > 0:
                yield rows.combine_chunks()
            # The server waits for a scalar function's values. One that wants more rows first has a short partition.
            waits = task.form == "scalar" and self._given < self._taken
            if not task.streams or waits or self._message.request == Request.LAST_ROWS:
                return
            self._channel.send(Answer.DONE)
            self._message = self._channel.receive()
            if self.is_forgotten:
                if task.form == "scalar":
                    return
                raise _Abandoned

    def _send(self, results: pa.Table) -> None:
        self._given += results.num_rows
        if self._task.form == "scalar" and self._given > self._taken:
            self._fail_on_length()
        if results.num_rows > 0:
            sink = pa.BufferOutputStream()
            with pa.ipc.new_stream(sink, self._task.output) as writer:
                writer.write_table(results)
            self._channel.send(Answer.ROWS, sink.getvalue())

    def _fail_on_length(self) -> None:
        text = f"The result must have the length of the input, {self._taken}, but has {self._given} values"
        error_class = "RESULT_LENGTH_MISMATCH_FOR_SCALAR_ITER_PANDAS_UDF"
        raise failure(error_class, text, output_length=self._given, input_length=self._taken)


def serve(channel: Channel) -> None:
    tasks: dict[int, Task] = {}
    failures: dict[int, bytes] = {}

    @functools.cache
    def parse_type(ddl: str) -> Any:
        channel.send(Answer.PARSE, ddl.encode())
        return Slot.of("", json.loads(channel.receive().body)).type

    channel.send(Answer.DONE)
    while True:
        message = channel.receive()
        if message.request == Request.LOAD:
            try:
                task = tasks[message.task] = Task.load(*_adopted(message.body), parse_type)
                add_profilers(task)
                channel.send(Answer.DONE_ALONE if _sees_its_end(task) else Answer.DONE)
            except BaseException as error:
                # The query may have ended meanwhile, and another must not hear of this.
                failures[message.task] = _traceback_of(error)
                channel.send(Answer.DONE)
        elif message.request == Request.ASK:
            channel.send(*_answer_question(message.body))
        elif message.request == Request.FORGET:
            failures.pop(message.task, None)
            _end(tasks.pop(message.task, None))
        elif message.task in failures:
            channel.send(Answer.FAILED, failures[message.task])
        elif not _answer_rows(channel, tasks[message.task], message):
            _end(tasks.pop(message.task))


def _adopted(body: bytes) -> tuple[dict[str, Any], bytes]:
    """The parts of a request, once the modules that its code may need can be found."""
    header, rest = parted(body)
    client.adopt()
    artifacts.adopt(header.pop("artifacts"))
    return header, rest


def _sees_its_end(task: Task) -> bool:
    return task.streams and task.functions[0].role == "udtf" and hasattr(task.functions[0].code, "terminate")


def _end(task: Task | None) -> None:
    try:
        if task:
            task.ending.close()
    except Exception:
        traceback.print_exc()  # its query is over


def _answer_question(body: bytes) -> tuple[Answer, bytes]:
    try:
        question = Question(*_adopted(body))
        return Answer.DONE, json.dumps(_ANSWERS[question["asks"]](question)).encode()
    except BaseException as error:
        return Answer.FAILED, _traceback_of(error)


class _LoneBarrier(BarrierTaskContext):
    """That of the only partition, which has nobody to wait for."""

    def barrier(self) -> None:
        pass

    def allGather(self, message: str = "") -> list[str]:
        return [message]

    def getTaskInfos(self) -> list[BarrierTaskInfo]:
        return [BarrierTaskInfo("localhost")]


def _answer_rows(channel: Channel, task: Task, message: Message) -> bool:
    """False if the task was forgotten meanwhile."""
    context = object.__new__(_LoneBarrier if "barrier" in task.functions[0].details else TaskContext)
    TaskContext._setTaskContext(context)
    vars(context).update(_partitionId=message.partition, _stageId=message.task, _attemptNumber=0, _cpus=1)
    vars(context).update(
        _taskAttemptId=message.task << 32 | message.partition, _localProperties={}, _resources={}
    )
    partition = _Partition(channel, task, message)
    answer, body = Answer.DONE, b""
    try:
        partition.run()
    except BaseException as error:
        answer, body = Answer.FAILED, _traceback_of(error)
    profile = take_profile()
    if partition.is_forgotten:
        return False
    if profile:
        channel.send(Answer.PROFILE, profile)
    channel.send(answer, body)
    return True


def _traceback_of(error: BaseException) -> bytes:
    """Without the worker's own frames."""
    report = traceback.TracebackException.from_exception(error)
    part: traceback.TracebackException | None = report
    while part:
        part.stack[:] = [frame for frame in part.stack if not frame.filename.startswith(_PACKAGE)]
        part = part.__cause__ or part.__context__
    return "".join(report.format()).encode(errors="replace")

"""The driver of `sandur sql --master`. Standard input is a socket to the CLI, with a JSON object a line.

    {"lakehouse", "conf", "master"}   starts Spark           {}
    {"sql", "json"}                   runs a statement       {"columns": [[name, type, numeric]], "rows"}
    {"more"}                          goes on with its rows  {"rows"}, which are empty at the end
    {"cancel"}                        cancels its jobs       no answer

Cells are text or null. Any answer may instead be {"error"}.
"""

from __future__ import annotations

import json
import queue
import socket
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING, Any

from ._spark import spark

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

_BATCH_ROWS = 2000

Message = dict[str, Any]


class _Driver:
    def __init__(self) -> None:
        self.session: SparkSession | None = None
        self._rows: Iterator[Any] = iter(())

    def answer(self, request: Message) -> Message:
        if "master" in request:
            # Like the embedded command, this one may use any local file.
            self.session = spark(request["lakehouse"], request["conf"], allow=["/"], master=request["master"])
            return {}
        reply: Message = {}
        if "sql" in request:
            from pyspark.sql.types import NumericType

            assert self.session
            frame = self.session.sql(request["sql"])
            kinds = [(field.name, field.dataType) for field in frame.schema.fields]
            reply["columns"] = [
                (name, kind.simpleString(), isinstance(kind, NumericType)) for name, kind in kinds
            ]
            self._rows = _as_text(frame, request["json"]).toLocalIterator(True) if kinds else iter(())
        return {**reply, "rows": list(islice(self._rows, _BATCH_ROWS))}

    def cancel(self) -> None:
        if self.session:
            self.session.sparkContext.cancelAllJobs()


def _as_text(frame: DataFrame, as_json: bool) -> DataFrame:
    def spelled(column: str, kind: str) -> str:
        if as_json:
            array = f"to_json(array({column}))"
            return f"substring({array}, 2, length({array}) - 2)"
        return f"lower(hex({column}))" if kind == "binary" else f"cast({column} AS string)"

    names = [f"c{i}" for i in range(len(frame.columns))]  # the frame's own may repeat
    return frame.toDF(*names).selectExpr(*map(spelled, names, (kind for _, kind in frame.dtypes)))


def _message(error: Exception) -> str:
    """Without Java's stack, but with the first cause, which a failed job wraps."""
    thrown = getattr(error, "java_exception", None)
    if thrown is None:
        return str(error).partition("\n\tat ")[0].strip()
    while thrown.getCause() is not None:
        thrown = thrown.getCause()
    return str(thrown.toString()).partition("\n\tat ")[0].strip()


def main() -> None:
    warnings.showwarning = lambda message, *_, **__: print(message, file=sys.stderr)  # Sandur's notices
    channel = socket.socket(fileno=0)
    driver = _Driver()
    requests: queue.SimpleQueue[Message | None] = queue.SimpleQueue()

    def listen() -> None:
        try:
            with suppress(ConnectionError), channel.makefile("rb") as lines:
                for request in map(json.loads, lines):
                    if "cancel" in request:
                        driver.cancel()
                    else:
                        requests.put(request)
            driver.cancel()  # the CLI may have been killed in a statement
        finally:
            requests.put(None)

    threading.Thread(target=listen, daemon=True).start()
    for request in iter(requests.get, None):
        try:
            reply = driver.answer(request)
        except Exception as error:
            reply = {"error": _message(error)}
        with suppress(ConnectionError):
            channel.sendall(json.dumps(reply).encode() + b"\n")
    if driver.session:
        driver.session.stop()

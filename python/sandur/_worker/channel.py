"""The messages between the server and a worker.

Each is some 64-bit numbers, the last of which is the length of the body that follows. A worker says DONE when it
has started. It answers each request but FORGET with any number of ROWS or PROFILE, and then one of the other answers. Rows
are an Arrow IPC stream.
"""

from __future__ import annotations

import enum
import os
import socket
import struct
import threading
from typing import Any, NamedTuple

PROTOCOL = "2"
_REQUEST = struct.Struct("4q")
_ANSWER = struct.Struct("2q")


class Request(enum.IntEnum):
    LOAD = 0  # a task's definition
    ROWS = 1
    LAST_ROWS = 2  # of a partition
    FORGET = 3  # the task, and the partition if one is open
    ASK = 4  # a question, whose answer is JSON
    TYPE = 5  # as JSON, in reply to PARSE


class Answer(enum.IntEnum):
    ROWS = 0
    DONE = 1
    DONE_ALONE = 2  # to LOAD: the task's rows must be one partition
    FAILED = 3  # with a traceback
    PROFILE = 4  # of the rows so far, for the client
    PARSE = 5  # the DDL of a type; the request goes on after the reply


class Message(NamedTuple):
    request: Request
    task: int
    partition: int
    body: bytes


class Channel:
    def __init__(self, connection: socket.socket):
        self._socket = connection
        self._reader = connection.makefile("rb")
        self._sending = threading.Lock()  # a function may read its batches in another thread

    @classmethod
    def from_standard_input(cls) -> Channel:
        """Afterwards, a function that reads its input finds none."""
        connection = socket.socket(fileno=os.dup(0))
        connection.setblocking(True)
        with open(os.devnull) as nothing:
            os.dup2(nothing.fileno(), 0)
        return cls(connection)

    def receive(self) -> Message:
        request, task, partition, size = _REQUEST.unpack(self._read(_REQUEST.size))
        return Message(Request(request), task, partition, self._read(size))

    def send(self, answer: Answer, body: Any = b"") -> None:
        with self._sending:
            self._socket.sendall(b"".join((_ANSWER.pack(answer, len(body)), body)))

    def _read(self, size: int) -> bytes:
        data = self._reader.read(size)
        if len(data) < size:
            raise EOFError
        return data

"""The two ways to take a sample: a whole process, or a call in a warm worker."""

import multiprocessing
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, Self

from . import BUILD, ROOT, SANDUR


@dataclass
class Sample:
    seconds: float
    peak_mb: float | None = None
    answer: Any = None
    stopped: bool = False  # at its time limit, so the true time is longer


def process(
    command: Sequence[object],
    *,
    cwd: Path = ROOT,
    env: Mapping[str, str] | None = None,
    limit: float | None = None,
) -> Sample:
    """From start to exit. The answer is its standard output."""
    with tempfile.NamedTemporaryFile("r") as usage:
        launcher = [sys.executable, "-IS", ROOT / "bench/launcher.py", usage.name]
        with subprocess.Popen(
            list(map(str, [*launcher, *command])),
            cwd=cwd,
            env={**os.environ, "PYTHONPATH": str(BUILD / "python"), **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            process_group=0,
        ) as child:
            try:
                output, errors = child.communicate(timeout=limit)
            except subprocess.TimeoutExpired as expired:
                return Sample(expired.timeout, stopped=True)
            finally:
                if child.returncode is None:
                    os.killpg(child.pid, signal.SIGKILL)
        if child.returncode != 0:
            raise RuntimeError(f"{command} exited with {child.returncode}:\n{errors[-4000:]}")
        seconds, kilobytes = usage.read().split()
    return Sample(float(seconds), _megabytes(int(kilobytes)), output)


def sandur(lakehouse: Path | str, *arguments: object, env: Mapping[str, str] | None = None) -> Sample:
    """One `sandur` command."""
    return process([SANDUR, *arguments, f"--lakehouse={lakehouse}"], env=env)


class Worker:
    """A Python process that stays warm between calls. It takes functions of a module's top level.

    What they keep with functools.cache stays, as the sessions of engines.py do.
    """

    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._connection, other_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(other_end,))
        self._process.start()
        other_end.close()
        self._connection.recv()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()

    def call(self, function: Callable[..., Any], *arguments: object, limit: float | None = None) -> Sample:
        """Times the call alone. The memory is the peak so far, of the worker and what it started."""
        self._connection.send((function, arguments))
        if limit and not self._connection.poll(limit):
            self._stop()
            return Sample(limit, stopped=True)
        reply: Sample | str = self._connection.recv()
        if isinstance(reply, str):
            raise RuntimeError(reply)
        return reply

    def _stop(self) -> None:
        if self._process.pid and self._process.is_alive():
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.join()


def _serve(connection: "Connection[Any, Any]") -> None:
    os.setpgid(0, 0)
    connection.send(None)
    with suppress(EOFError):
        while True:
            function, arguments = connection.recv()
            try:
                start = time.perf_counter()
                answer = function(*arguments)
                seconds = time.perf_counter() - start
                connection.send(Sample(seconds, _megabytes(_peak_kilobytes(os.getpid())), answer))
            except Exception:
                connection.send(traceback.format_exc())


def _peak_kilobytes(pid: int) -> int:
    total = 0
    with suppress(FileNotFoundError, ProcessLookupError):
        total += sum(map(int, re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())))
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(FileNotFoundError, ProcessLookupError):
            total += sum(_peak_kilobytes(int(child)) for child in children.read_text().split())
    return total


def _megabytes(kilobytes: int) -> float:
    return kilobytes * 1024 / 1e6

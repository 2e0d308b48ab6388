"""One session of Sandur that goes on after errors, and gives rows as the spark-sql shell prints them."""

import json
import select
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from ..lake import BINARY

_HANG_SECONDS = 120


@dataclass(frozen=True)
class Outcome:
    columns: Sequence[Sequence[str]] = ()  # the name and the type of each
    rows: Sequence[Sequence[str]] = ()
    error: str = ""
    error_class: str = ""
    sql_state: str = ""
    internal: bool = False  # a fault of Sandur's own, or a crash
    refused: bool = False  # as not supported

    @property
    def schema(self) -> str:
        return f"struct<{','.join(map(':'.join, self.columns))}>"

    @property
    def lines(self) -> list[str]:
        return list(map("\t".join, self.rows))


class Replay:
    """After a crash, a new process goes on, with the statements so far that gave no rows run again."""

    def __init__(self, lakehouse: Path, threads: int | None = None):
        lakehouse.mkdir(parents=True, exist_ok=True)
        self._lakehouse = lakehouse
        self._threads = [str(threads)] if threads else []
        self._history: list[str] = []
        self._process = self._start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.communicate()
        assert self._process.returncode == 0

    def attempt(self, statement: str) -> Outcome:
        if outcome := self._ask(statement):
            if not outcome.error and (not outcome.columns or statement[:4].upper() == "SET "):
                self._history.append(statement)
            return outcome
        self._process.kill()
        self._process.communicate()
        crash = Outcome(error=f"crashed or hung, with status {self._process.returncode}", internal=True)
        self._process = self._start()
        for earlier in self._history:
            self._ask(earlier)
        return crash

    def run(self, *statements: str) -> Outcome:
        """The outcome of the last. All must succeed."""
        for statement in statements:
            outcome = self.attempt(statement)
            assert not outcome.error, f"{statement}\n{outcome.error}"
        return outcome

    def _start(self) -> subprocess.Popen[str]:
        command = [BINARY.with_name("sandur_replay"), self._lakehouse, *self._threads]
        return subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=self._lakehouse, encoding="utf-8"
        )

    def _ask(self, statement: str) -> Outcome | None:
        assert self._process.stdin
        assert self._process.stdout
        print(json.dumps(statement), file=self._process.stdin, flush=True)
        ready, _, _ = select.select([self._process.stdout], [], [], _HANG_SECONDS)
        line = self._process.stdout.readline() if ready else ""
        return Outcome(**json.loads(line)) if line else None

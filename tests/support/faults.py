"""Runs the CLI while one of its calls to storage goes wrong."""

import os
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

from .lake import ROOT
from .relay import Forward, Request, Response, spoil
from .stores import StoredLake

TEST_BINARIES = Path(os.environ.get("SANDUR_TEST_BINARIES", ROOT / "build/debug/bin")).absolute()
DISK_FAULTS = TEST_BINARIES / "libsandur_disk_faults.so"
_DISK_READS = ("open", "opendir", "pread", "stat")


@dataclass
class FaultyRun:
    status: int
    stderr: str
    writes: list[bool]  # for each call that was made, whether it changes anything
    commits: list[bool]  # and whether it publishes a version, of a table or of a shortcut


def run_with_fault(lake: StoredLake, arguments: list[str], call: int = -1, kind: str = "none") -> FaultyRun:
    """The call with that number, from 0, fails `before` or `after` it takes effect, and is not retried.

    With `lost` it takes effect, but the process gets no answer to it or to any later one: on a local disk,
    it is killed. With `full`, a local disk has no space from that call on. With `no-links`, it has no hard
    links at all.
    """
    if lake.store == "local":
        log = lake.path.with_name("calls")
        log.write_text("")
        done = _run(
            lake,
            arguments,
            LD_PRELOAD=str(DISK_FAULTS),
            DISK_FAULT_FOLDER=str(lake.path),
            DISK_FAULT_LOG=str(log),
            DISK_FAULT_CALL=str(call),
            DISK_FAULT_KIND=kind,
        )
        names = log.read_text().split()
        writes = [name not in _DISK_READS for name in names]
        commits = [name == "link" for name in names]
    else:

        def behaviour(request: Request, forward: Forward) -> Response | None:
            if request.number == call:
                return spoil(kind, forward)
            return spoil("before", forward) if kind == "lost" and request.number > call else forward()

        with lake.relayed() as relay:
            relay.behaviour = behaviour
            done = _run(lake, arguments)
        writes = [request.writes for request in relay.requests]
        commits = [request.method == "PUT" and request.path.endswith(".json") for request in relay.requests]
    killed = lake.store == "local" and kind == "lost" and done.returncode == -signal.SIGKILL
    assert done.returncode in (0, 1) or killed, f"exit status {done.returncode}\n{done.stderr}"
    return FaultyRun(done.returncode, done.stderr, writes, commits)


def _run(lake: StoredLake, arguments: list[str], **variables: str) -> subprocess.CompletedProcess[str]:
    command = lake.command(*arguments, conf={"spark.sandur.storage.attempts": "1"})
    return subprocess.run(
        command, cwd=lake.path, env={**lake.env, **variables}, capture_output=True, text=True, timeout=600
    )

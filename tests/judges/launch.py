"""Starts one of the judging Sparks. The tests start theirs once for all workers. To keep one warm between runs:

(cd tests && ../.deps/env/bin/python -m judges.launch iceberg /tmp/spark.sock) &
(cd tests && ../.deps/env/bin/python -m judges.launch delta /tmp/delta-spark.sock) &
SANDUR_TEST_SPARK=/tmp/spark.sock SANDUR_TEST_DELTA_SPARK=/tmp/delta-spark.sock .deps/env/bin/pytest
"""

import argparse
import fcntl
import os
import socket
import struct
import sys
from pathlib import Path

from support.lake import ROOT
from support.needs import can_unshare

from .recorded import judge_digest

_SPARK_4 = {
    "spark.driver.extraClassPath": str(ROOT / ".deps/spark4-jars/*"),
    "spark.sql.ansi.enabled": "false",  # as in Fabric
    # With a class loader for each session, each would compile the same code again.
    "spark.sql.artifact.isolation.enabled": "false",
    "spark.python.sql.dataFrameDebugging.enabled": "false",
    "spark.sql.timeType.enabled": "true",
}
_FABRIC = {
    **_SPARK_4,
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.sources.default": "delta",
    "spark.databricks.delta.vacuum.parallelDelete.parallelism": "1",
}
# What each adds to the settings of spark_server.py. One that opens other people's tables has no network.
KINDS = {
    "iceberg": _SPARK_4,
    "iceberg-offline": _SPARK_4,
    "delta": _FABRIC,
    "3.5": {"spark.driver.extraClassPath": str(ROOT / ".deps/jars/*")},
}
OFFLINE = ("iceberg-offline", "delta")


def leave_the_network() -> None:
    """Keeps only a loopback of its own, since it opens other people's tables, which may name any host."""
    user, group = os.getuid(), os.getgid()
    os.unshare(os.CLONE_NEWUSER | os.CLONE_NEWNET)
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
    Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    set_interface_flags, up = 0x8914, 1  # SIOCSIFFLAGS and IFF_UP
    with socket.socket() as handle:
        fcntl.ioctl(handle, set_interface_flags, struct.pack("16sH22x", b"lo", up))


def main() -> None:
    parser = argparse.ArgumentParser(description="Serves real Spark to the tests.")
    parser.add_argument("kind", choices=KINDS)
    parser.add_argument("socket", type=lambda text: Path(text).absolute())
    parser.add_argument("--until-end-of-input", action="store_true", help="stop when standard input closes")
    options = parser.parse_args()
    judge_digest()  # while it still finds the packages that the tests have
    if options.kind in OFFLINE and can_unshare():
        leave_the_network()
    if options.kind != "3.5":
        packages = [str(ROOT / ".deps/spark4"), str(ROOT / ".deps/delta-spark")]
        sys.path[:0] = packages
        os.environ.update(PYTHONPATH=os.pathsep.join(packages), SPARK_HOME=f"{packages[0]}/pyspark")

    from . import spark_server

    settings = {**spark_server.SETTINGS, **KINDS[options.kind]}
    spark_server.serve_at(options.socket, settings, until_end_of_input=options.until_end_of_input)


if __name__ == "__main__":
    main()

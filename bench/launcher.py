"""Runs a command, and writes its time and memory to a file: launcher.py FILE COMMAND...

A process inherits the peak memory of its parent, so the parent has to be as small as this.
"""

import ctypes
import os
import sys
import time

PR_SET_CHILD_SUBREAPER = 36  # to count what outlives the command, as PySpark's JVM does

ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
seconds = time.perf_counter() - start
usages = [usage]
try:
    while True:
        usages.append(os.wait4(-1, 0)[2])
except ChildProcessError:
    pass
with open(sys.argv[1], "w") as file:
    print(seconds, sum(each.ru_maxrss for each in usages), file=file)
sys.exit(os.waitstatus_to_exitcode(status))

"""The process in which the server runs a client's Python functions (src/serve/connect/python)."""

# Where to read: serve answers the messages of channel. task unpickles a call's functions. forms, table_functions,
# data_sources and stateful run them. The *_values convert as Spark does. client is what a worker takes over from the
# process that called sandur.spark(), which imports this package too: that must load neither pyarrow nor PySpark.

import faulthandler
import os
import sys

from . import client
from .channel import PROTOCOL, Answer, Channel
from .lifeline import end_with_server


def main() -> None:
    end_with_server()
    faulthandler.enable()
    channel = Channel.from_standard_input()
    try:
        if sys.argv[3] != PROTOCOL:
            raise ImportError(f"{__file__} is of another version of Sandur than the server")
        client.adopt()  # first, since it says where PySpark is
        from .serve import serve
    except ImportError as error:
        advice = "Install Sandur, PySpark and pandas in it, or name another Python in PYSPARK_PYTHON"
        channel.send(Answer.FAILED, f"in {sys.executable}: {error}. {advice}".encode())
        sys.exit(1)
    try:
        serve(channel)
    except (EOFError, ConnectionError):
        os._exit(0)  # a function's threads may still run

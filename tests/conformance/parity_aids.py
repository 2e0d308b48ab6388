"""What the parity tests of Python functions and streams need around them."""

import json
import sys
import time
import types
from pathlib import Path

from pyspark.sql.connect.streaming.query import StreamingQuery

# PySpark's package lacks the folder python/test_support. These have what the tests say that they expect.
FILES = {
    "streaming/text-test.txt": "hello\nthis\n",
    "people.json": "".join(
        json.dumps(person) + "\n"
        for person in [{"name": "Michael"}, {"name": "Andy", "age": 30}, {"name": "Justin", "age": 19}]
    ),
    "people1.json": '{"name": "Jonathan"}\n',
}


def write_data_files(home: Path) -> None:
    for name, text in FILES.items():
        path = Path(home, "python/test_support/sql", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def shorten_waits(module: str) -> None:
    """Each test of transformWithState idles for some 12 seconds, and asserts nothing of that time.

    It sleeps so that its files differ in age, and it awaits an end that never comes after processAllAvailable().
    """
    if "transform_with_state" not in module:
        return
    wait = StreamingQuery.awaitTermination
    StreamingQuery.awaitTermination = lambda query, timeout=None: wait(query, timeout and 0.05)
    for name, loaded in list(sys.modules.items()):
        if ".test_pandas_transform_with_state" in name:
            loaded.time = types.SimpleNamespace(time=time.time, sleep=lambda _: time.sleep(0.02))

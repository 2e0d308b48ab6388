"""A real SparkSession on a private server."""

from __future__ import annotations

import atexit
import os
import secrets
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from ._core import Error
from ._options import Conf, Location, location_of, settings_of

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

_PROGRAM = Path(__file__).parent / "bin/sandur"


def spark(
    lakehouse: Location = None, conf: Conf = None, *, allow: Iterable[str | os.PathLike[str]] = ()
) -> SparkSession:
    """Starts a server for this process alone, and returns a session on it. The server stops at exit.

    The session reaches the lakehouse, its catalogs, and the locations in `allow`.
    """
    token = secrets.token_urlsafe(24)
    command = [str(_PROGRAM), "serve", "--connect-port=0", "--quiet", "--until-end-of-input"]
    command += [f"--lakehouse={location_of(lakehouse)}", *(f"--allow={os.fspath(place)}" for place in allow)]
    # Settings may hold keys, which other users could read in the command line.
    with tempfile.NamedTemporaryFile("w", encoding="ascii", suffix=".conf") as properties:
        properties.writelines(
            f"{_escaped(key)}={_escaped(value)}\n" for key, value in settings_of(conf).items()
        )
        properties.flush()
        server = subprocess.Popen(
            [*command, f"--properties-file={properties.name}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "SANDUR_TOKEN": token},
            text=True,
            start_new_session=True,  # Ctrl-C is for the query
        )
        atexit.register(server.communicate)
        # The server starts while this loads.
        from pyspark.sql import SparkSession

        assert server.stdout
        address = server.stdout.readline().removeprefix("Spark Connect: ").strip()
    if not address:
        raise Error(f"the server stopped with status {server.wait()}; standard error has its message")
    os.environ["SPARK_CONNECT_MODE_ENABLED"] = "1"  # makes pyspark.sql.functions build Connect expressions
    return SparkSession.builder.remote(f"{address}/;sandur-token={token}").create()


def _escaped(text: str) -> str:
    """As in a Java properties file, with no character left that could mean anything."""
    units = text.encode("utf-16-be").hex(" ", 2).split()
    return "".join(f"\\u{unit}" for unit in units)

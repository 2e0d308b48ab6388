"""What other users of the machine get from a running Sandur: nothing."""

import os
import socket
import stat
import subprocess
import time
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from judges.browser import served
from support.connect import run_client, serve
from support.needs import require

NOBODY = 65534
MODEL = """
version: 1
name: Shop
datasets: [{name: t, source: Tables/t}]
metrics: [{name: rows, dataset: t, expression: count(*)}]
"""

# It imports while it may still read everything, and then becomes `user`.
CALLER = """
    import encodings.idna, grpc, grpc._channel, http.client, os
    from pyspark.sql.connect import proto
    os.setuid({user})

    def get(host, port, path):
        connection = http.client.HTTPConnection(host, port)
        connection.request("GET", path, headers={{"Host": "localhost"}})
        return connection.getresponse().status

    def connect(host, port):
        host = f"[{{host}}]" if ":" in host else host
        stub = proto.SparkConnectServiceStub(grpc.insecure_channel(f"{{host}}:{{port}}"))
        try:
            return stub.AnalyzePlan(proto.AnalyzePlanRequest(session_id="s", spark_version={{}})).spark_version.version
        except grpc.RpcError as error:
            return error.code().name

    print({calls})
"""

as_root = pytest.mark.usefixtures("_root")


@pytest.fixture
def _root():
    require(os.geteuid() == 0, "only root can start a process of another user")


def answers(user, calls):
    return run_client(CALLER.format(user=user, calls=", ".join(calls))).split()


def has_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        return False
    return True


@as_root
def test_without_a_token_only_the_own_user_gets_in(lake, tmp_path):
    lake.sql("CREATE TABLE t USING iceberg AS SELECT 1 AS a")
    lake.run("shortcut", "create", "t")
    (tmp_path / "model.yaml").write_text(MODEL)
    ipv6 = has_ipv6()
    with (
        serve(lake) as first,
        serve(lake, "--host=::1" if ipv6 else "--host=127.0.0.2") as second,
        serve(lake, "--host=localhost") as third,
        served(lake, tmp_path / "model.yaml") as report,
    ):
        places = [(first, "127.0.0.1"), (second, "::1" if ipv6 else "127.0.0.2"), (third, "localhost")]
        places += [(first, "::ffff:127.0.0.1")] * ipv6
        calls = [f"get('127.0.0.1', {urlsplit(report).port}, '/')"]
        for server, host in places:
            rest = urlsplit(server.rest).port
            calls += [f"connect({host!r}, {server.port})", f"get({host!r}, {rest}, '/v1/config')"]
        assert answers(os.geteuid(), calls) == ["200", *["4.1.1", "200"] * len(places)]
        assert answers(NOBODY, calls) == ["403", *["UNAUTHENTICATED", "401"] * len(places)]


@as_root
def test_a_socket_that_is_closed_already_is_nobodys(lake, tmp_path):
    # The kernel says that such a socket is root's.
    log = tmp_path / "log"
    with log.open("w") as errors, serve(lake, log=errors) as server:
        run_client(f"""
            import encodings.idna, os, signal, socket
            body = b'{{"namespace": ["intruder"]}}'
            head = b"POST /v1/namespaces HTTP/1.1\\r\\nHost: localhost\\r\\nContent-Length: %d\\r\\n\\r\\n" % len(body)
            os.kill({server.process.pid}, signal.SIGSTOP)
            try:
                os.seteuid({NOBODY})
                with socket.create_connection(("127.0.0.1", {urlsplit(server.rest).port})) as link:
                    link.sendall(head + body)
            finally:
                os.seteuid(0)
                os.kill({server.process.pid}, signal.SIGCONT)
        """)
        assert answers(0, [f"get('127.0.0.1', {urlsplit(server.rest).port}, '/v1/namespaces/intruder')"]) == [
            "404"
        ]
    assert ("intruder",) not in lake.sql("SHOW NAMESPACES")


def test_the_list_of_processes_shows_no_secret(lake):
    flags = [
        "--token",
        "sesame",
        "--conf=fs.s3a.secret.key=sesame",
        "--conf",
        "db.password=sesame",
        "--conf=a=b",
    ]
    with serve(lake, *flags) as server:
        shown = Path(f"/proc/{server.process.pid}/cmdline").read_text()
    assert "--conf=a=b" in shown
    assert "sesame" not in shown


def test_spilled_rows_are_private(lake, tmp_path):
    spill = tmp_path / "spill"
    spill.mkdir()
    conf = {
        "spark.sandur.memoryLimit": "40MB",
        "spark.sandur.spillFolder": str(spill),
        "spark.sandur.threads": "1",
    }
    query = "SELECT * FROM range(1000000000000) ORDER BY -id"
    with subprocess.Popen(lake.command("sql", "-e", query, conf=conf), env=lake.env) as process:
        while process.poll() is None and not list(spill.glob("*/*")):
            time.sleep(0.02)
        modes = [stat.S_IMODE(folder.stat().st_mode) for folder in spill.iterdir()]
        process.kill()
    assert modes == [0o700]

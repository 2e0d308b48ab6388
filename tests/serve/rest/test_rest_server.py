"""The REST catalog as a server: who may come in, its log, its end, and a store that fails."""

import re
import signal
import socket
import ssl
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPSConnection
from urllib.parse import urlsplit

from judges.rest import SCHEMA, call, commit
from support.connect import serve
from support.relay import spoil
from support.stores import StoredLake

TABLES = "namespaces/lake/tables"
NEW_TABLE = {"name": "t", "schema": SCHEMA}
CHANGE = commit({"action": "set-properties", "updates": {"k": "v"}})


def test_without_the_token_only_the_health_route_answers(lake, tmp_path):
    log = tmp_path / "log"
    with log.open("w") as errors, serve(lake, "--token=sesame", log=errors) as server:
        assert call(server.rest, "GET", "/health") == (200, {"status": "ok"})
        for shown in ("", "Bearer ", "Bearer sesam", "Basic sesame"):
            for request in (("GET", "/v1/config", None), ("POST", TABLES, NEW_TABLE)):
                reply = call(server.rest, *request, {"Authorization": shown})
                assert reply.refusal == (401, "NotAuthorizedException")
        assert (
            call(server.rest, "GET", "namespaces/a%0Ab", None, {"Authorization": "Bearer sesame"})[0] == 404
        )
    assert lake.fingerprint() == {}
    lines = log.read_text().splitlines()
    statuses = [
        re.fullmatch(r'.* UTC rest 127\.0\.0\.1:\d+ "\w+ /\S+" (\d+) \d+ ms', line)[1] for line in lines
    ]
    assert sorted(statuses) == ["200", *["401"] * 8, "404"]
    assert "sesam" not in log.read_text()


def test_web_pages_are_kept_out_and_the_port_is_not_shared(lake):
    with serve(lake) as server:
        for headers in (
            {"Origin": "https://page.example"},
            {"Origin": "null"},
            {"Host": "127.0.0.1.example"},
        ):
            assert call(server.rest, "POST", TABLES, NEW_TABLE, headers).refusal == (
                403,
                "ForbiddenException",
            )
        for host in ("localhost:1", "[::1]:1", "127.0.0.1"):
            assert call(server.rest, "GET", "/v1/config", None, {"Host": host}).status == 200
        ports = ["--connect-port=0", f"--rest-port={urlsplit(server.rest).port}"]
        assert "--rest-port" in lake.run("serve", *ports, "--until-end-of-input", status=1).stderr
    assert lake.fingerprint() == {}


def test_a_connection_goes_on_after_a_delete_and_after_a_refused_body(lake):
    with serve(lake) as server, closing(HTTPConnection(urlsplit(server.rest).netloc)) as connection:
        for method, body, headers, status in [
            ("DELETE", None, {}, 204),
            ("GET", None, {}, 200),
            ("POST", "GET /health HTTP/1.1\r\n\r\n", {"Origin": "null"}, 403),
            ("HEAD", None, {}, 204),
        ]:
            connection.request(method, "/v1/namespaces/lake", body, headers)
            response = connection.getresponse()
            response.read()
            assert response.status == status


def test_tls(lake, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -noenc -subj /CN=localhost -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    with serve(lake, "--tls-key", key, "--tls-certificate", certificate) as server:
        assert server.rest.startswith("https://")
        trust = ssl.create_default_context(cafile=certificate)
        with closing(HTTPSConnection(urlsplit(server.rest).netloc, context=trust)) as connection:
            connection.request("GET", "/v1/config")
            assert connection.getresponse().status == 200


def test_a_store_that_falls_silent_gives_the_unknown_commit_state(tmp_path):
    lake = StoredLake("s3", tmp_path)
    lake.conf["spark.sandur.storage.attempts"] = "1"
    written = threading.Event()

    def fall_silent(request, forward):
        if written.is_set():
            return spoil("before", forward)
        if not request.writes:
            return forward()
        written.set()
        return spoil("lost", forward)

    with lake.relayed() as relay, serve(lake, "--no-watch") as server:
        assert call(server.rest, "POST", TABLES, NEW_TABLE).status == 200
        relay.behaviour = fall_silent
        assert call(server.rest, "POST", f"{TABLES}/t", CHANGE).refusal == (
            500,
            "CommitStateUnknownException",
        )
        assert call(server.rest, "GET", f"{TABLES}/t").refusal == (503, "ServiceUnavailableException")
        relay.behaviour = None
        assert call(server.rest, "GET", f"{TABLES}/t").json["metadata"]["properties"]["k"] == "v"


def test_sigterm_lets_a_commit_finish(tmp_path):
    lake = StoredLake("s3", tmp_path)
    with lake.relayed() as relay, serve(lake) as server, ThreadPoolExecutor(1) as pool:
        assert call(server.rest, "POST", TABLES, NEW_TABLE).status == 200
        held, released = threading.Event(), threading.Event()

        def hold_writes(request, forward):
            if request.writes:
                held.set()
                released.wait(120)
            return forward()

        relay.behaviour = hold_writes
        reply = pool.submit(call, server.rest, "POST", f"{TABLES}/t", CHANGE)
        assert held.wait(120)
        server.process.send_signal(signal.SIGTERM)
        with suppress(ConnectionError):
            while not reply.done():
                socket.create_connection(("127.0.0.1", urlsplit(server.rest).port)).close()
                time.sleep(0.02)
        assert not reply.done()
        released.set()
        assert reply.result().status == 200
        assert server.process.wait(120) == 0
    assert lake.sql("SHOW TBLPROPERTIES t ('k')") == [("k", "v")]

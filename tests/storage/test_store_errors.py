"""What a user is told when an object store says no. No message may show a secret."""

import base64
import socket
import threading
import time
from email.utils import formatdate

import pytest

from judges.servers import BUCKET, azurite
from support.relay import Response, refusal, spoil
from support.stores import CLOUDS, STORES, StoredLake

CREATE = "CREATE TABLE t USING iceberg AS SELECT 1 AS id"
SETTING = {"azure": "AZURE_STORAGE_CONNECTION_STRING", "s3": "AWS_SECRET_ACCESS_KEY"}
WRONG_KEY = base64.b64encode(b"not the key of this account").decode()


def use_sas(lake, permission, hours):
    token = azurite().sas(permission, hours)
    lake.env["AZURE_STORAGE_CONNECTION_STRING"] = f"BlobEndpoint={azurite().endpoint()}"
    lake.env["AZURE_STORAGE_SAS_TOKEN"] = token
    return token.split("sig=")[1][:12]


@pytest.mark.parametrize("store", CLOUDS)
def test_a_wrong_key_is_not_allowed(store, tmp_path):
    lake = StoredLake(store, tmp_path)
    lake.env[SETTING[store]] = lake.env[SETTING[store]].replace(lake.server.key, WRONG_KEY)
    for statement in (CREATE, "SELECT * FROM t", "SHOW NAMESPACES"):
        message = lake.fails(statement)
        assert "not allowed" in message
        assert SETTING[store] in message
        assert WRONG_KEY not in message


def test_a_malformed_key_is_not_shown(tmp_path):
    lake = StoredLake("azure", tmp_path)
    lake.env[SETTING["azure"]] = lake.env[SETTING["azure"]].replace(lake.server.key, "hunter2!!")
    message = lake.fails(CREATE)
    assert "malformed" in message
    assert "hunter2" not in message


def test_set_shows_no_secret(lake):
    keys = ["fs.azure.account.key", "fs.azure.sas.fixed.token", "fs.azure.account.oauth2.client.secret"]
    keys += ["fs.s3a.secret.key", "fs.s3a.bucket.b.session.token"]
    shown = lake.sql("SET", conf={f"spark.hadoop.{key}": "hunter2" for key in keys})
    assert len(shown) > len(keys)
    assert "hunter2" not in str(shown)


def test_sas_tokens(tmp_path):
    lake = StoredLake("azure", tmp_path)
    signature = use_sas(lake, "racwdl", hours=1)
    lake.sql(CREATE, "CALL system.create_shortcut('t')")
    assert not any(signature.encode() in lake.read(file) for file in lake.fingerprint())

    signature = use_sas(lake, "rl", hours=1)
    message = lake.fails("SELECT * FROM t JOIN delta.t USING (id)", "INSERT INTO t VALUES (2)")
    assert "not allowed" in message
    assert signature not in message

    signature = use_sas(lake, "rl", hours=-1)
    message = lake.fails("SELECT * FROM t")
    assert "expired" in message
    assert "AZURE_STORAGE_SAS_TOKEN" in message
    assert signature not in message


@pytest.mark.parametrize(
    ("store", "answer"),
    [
        ("s3", refusal(400, "ExpiredToken", "The token hunter2 has expired.")),
        ("azure", refusal(401, "InvalidAuthenticationInfo", "The token hunter2 is expired.")),
    ],
)
def test_an_expired_token(store, answer, tmp_path):
    lake = StoredLake(store, tmp_path)
    with lake.relayed() as relay:
        relay.behaviour = lambda *_: answer
        message = lake.fails("SELECT * FROM t")
    assert "expired" in message
    assert "hunter2" not in message


def test_a_refusal_without_a_body_keeps_its_meaning(tmp_path):
    lake = StoredLake("azure", tmp_path)
    lake.sql(CREATE)
    with lake.relayed() as relay:
        relay.behaviour = lambda request, forward: (
            refusal(403, "Denied") if request.method == "HEAD" else forward()
        )
        (line,) = lake.fails("SELECT * FROM iceberg.`Files/absent`").splitlines()
    assert "not allowed" in line


@pytest.mark.parametrize("store", CLOUDS)
def test_a_missing_bucket_is_not_found(store, tmp_path):
    lake = StoredLake(store, tmp_path)
    lake.env["SANDUR_LAKEHOUSE"] = lake.location.replace(BUCKET, "absent")
    for statement in (CREATE, "SELECT * FROM t", "SHOW NAMESPACES"):
        message = lake.fails(statement)
        assert "://absent" in message
        assert "was not found" in message


@pytest.mark.parametrize("store", CLOUDS)
def test_a_closed_port_is_unreachable(store, tmp_path):
    lake = StoredLake(store, tmp_path)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        port = deaf.getsockname()[1]
        lake.env.update(lake.server.environment(port))
        message = lake.fails("SELECT * FROM t", conf={"spark.sandur.storage.attempts": "2"})
    assert "unreachable" in message
    assert f"127.0.0.1:{port}" in message
    assert lake.server.key not in message


@pytest.mark.parametrize("store", CLOUDS)
def test_retries_are_bounded_and_a_silent_server_times_out(store, tmp_path):
    lake = StoredLake(store, tmp_path)
    lake.conf.update({"spark.sandur.storage.attempts": "2", "spark.sandur.storage.timeoutSeconds": "1"})
    released = threading.Event()

    def throttle_then_hang(request, _):
        if request.number > 0:
            released.wait()
        return refusal(429, "SlowDown")

    with lake.relayed() as relay:
        relay.behaviour = throttle_then_hang
        message = lake.fails("SELECT * FROM iceberg.`t/metadata/v1.metadata.json`")
        released.set()
    assert "unreachable" in message
    assert len(relay.requests) == 2


@pytest.mark.parametrize("store", CLOUDS)
def test_statements_succeed_once_on_a_network_that_drops_every_fourth_request(store, tmp_path):
    lake = StoredLake(store, tmp_path)

    def flaky(request, forward):
        round_, place = divmod(request.number, 4)
        if place:
            return forward()
        if round_ % 2 and request.method == "GET":
            response = forward()
            return Response(response.status, response.headers, response.body, cut_short=True)
        return spoil(("before", "after", "lost")[round_ % 3], forward)

    with lake.relayed() as relay:
        relay.behaviour = flaky
        lake.sql(
            CREATE,
            "CALL system.create_shortcut('t')",
            "INSERT INTO t VALUES (2)",
            "UPDATE t SET id = id + 10",
        )
        rows = lake.sql("SELECT id FROM t UNION ALL SELECT id FROM delta.t ORDER BY id")
    assert rows.column(0) == [11, 11, 12, 12]


def test_no_commit_goes_to_a_store_that_ignores_conditions(tmp_path):
    lake = StoredLake("s3", tmp_path)
    lake.sql(CREATE)
    before = lake.fingerprint()

    def accept_anything(_, forward):
        response = forward()
        return Response(200) if response.status == 412 else response

    with lake.relayed() as relay:
        relay.behaviour = accept_anything
        assert "conditional puts" in lake.fails("SELECT * FROM t", "INSERT INTO t VALUES (2)")
    assert lake.fingerprint() == before


@pytest.mark.parametrize(("store", "as_date"), [("azure", False), ("s3", True)])
def test_no_request_is_sent_before_retry_after(store, as_date, tmp_path):
    lake = StoredLake(store, tmp_path)
    lake.sql(CREATE)
    quiet_until, early = [], []

    def throttle_the_commit(request, forward):
        if quiet_until and time.time() < quiet_until[0]:
            early.append(request)
        if quiet_until or not (request.writes and request.path.endswith("v2.metadata.json")):
            return forward()
        quiet_until.append(int(time.time()) + 2 if as_date else time.time() + 1)
        busy = refusal(503, "ServerBusy")
        busy.headers["Retry-After"] = formatdate(quiet_until[0], usegmt=True) if as_date else "1"
        return busy

    with lake.relayed() as relay:
        relay.behaviour = throttle_the_commit
        assert lake.sql("INSERT INTO t VALUES (2)", "SELECT count(*) FROM t") == [(2,)]
        assert quiet_until
        assert early == []

        relay.reset(lambda *_: Response(429, {"Retry-After": "3600"}))
        assert "a pause of 3600 s" in lake.fails("SELECT * FROM t")
        assert len(relay.requests) == 1


@pytest.mark.parametrize("store", STORES)
def test_a_mistyped_folder_is_no_empty_lakehouse_until_a_write_makes_it(store, tmp_path):
    lake = StoredLake(store, tmp_path)
    lake.env["SANDUR_LAKEHOUSE"] = typo = f"{lake.location}s"
    for failure in lake.attempt(["SHOW TABLES", "SHOW NAMESPACES", "SELECT * FROM t"]):
        assert f"The lakehouse {typo} does not exist" in failure.message
    assert len(lake.sql("DROP TABLE IF EXISTS t", CREATE, "SHOW TABLES")) == 1

"""HTTPS, and a service principal's token, with a relay that plays both Entra and OneLake."""

import json
from urllib.parse import parse_qsl

import pytest

from judges.servers import ACCOUNT, azurite
from support.onelake import DFS, OneLakeHabits
from support.relay import Relay, Response, refusal
from support.stores import StoredLake

CREATE = "CREATE TABLE t USING iceberg AS SELECT 1 AS id"
SECRET_KEY = "spark.hadoop.fs.azure.account.oauth2.client.secret"
ENTRA_ERRORS = {
    "wrong-hunter2": "AADSTS7000215: Invalid client secret provided.",
    "old-hunter2": "AADSTS7000222: The provided client secret keys are expired.",
}


def entra_and_onelake(request, forward):
    if request.path == "/tenant/oauth2/v2.0/token":
        form = dict(parse_qsl(request.body.decode()))
        if form["client_secret"] in ENTRA_ERRORS:
            return Response(
                401, {}, json.dumps({"error_description": ENTRA_ERRORS[form["client_secret"]]}).encode()
            )
        token = f"{form['client_id']}-for-{form['scope']}"
        return Response(200, {}, json.dumps({"access_token": token, "expires_in": 3600}).encode())
    if request.headers.pop("authorization", "") != "Bearer app-for-https://storage.azure.com/.default":
        return refusal(401, "InvalidAuthenticationInfo")
    if request.path.startswith(f"/{DFS}/"):
        return OneLakeHabits()(request, forward)
    request.target += ("&" if "?" in request.target else "?") + azurite().sas()
    return forward()


@pytest.fixture
def principal(tmp_path):
    """A lakehouse on OneLake, the relay before it, and a service principal in Hadoop's keys."""
    lake, relay = StoredLake("onelake", tmp_path), Relay(azurite().port)
    relay.behaviour = entra_and_onelake
    address = f"https://127.0.0.1:{relay.port}"
    lake.env["SSL_CERT_FILE"] = str(relay.use_tls(tmp_path))
    lake.env["AZURE_STORAGE_CONNECTION_STRING"] = (
        f"BlobEndpoint={address}/{ACCOUNT};DfsEndpoint={address}/{DFS}"
    )
    lake.conf |= {
        "spark.hadoop.fs.azure.account.auth.type": "OAuth",
        "spark.hadoop.fs.azure.account.oauth2.client.id": "app",
        "spark.hadoop.fs.azure.account.oauth2.client.endpoint": f"{address}/tenant/oauth2/token",
        SECRET_KEY: "right",
    }
    with relay:
        yield lake, relay


def test_a_service_principal_signs_in_once(principal):
    lake, relay = principal
    assert lake.sql(CREATE, "CALL system.create_shortcut('t')", "SELECT * FROM delta.t", "DROP TABLE t") == []
    assert any(request.path.startswith(f"/{DFS}/") for request in relay.requests)
    assert sum(request.path.endswith("/token") for request in relay.requests) == 1


@pytest.mark.parametrize(("secret", "cause"), [("wrong-hunter2", "not allowed"), ("old-hunter2", "expired")])
def test_a_refused_sign_in_gives_entras_code(principal, secret, cause):
    message = principal[0].fails(CREATE, conf={SECRET_KEY: secret})
    for part in (cause, SECRET_KEY, ENTRA_ERRORS[secret].partition(":")[0]):
        assert part in message
    assert "hunter2" not in message


@pytest.mark.parametrize(("store", "variable"), [("azure", "SSL_CERT_FILE"), ("s3", "AWS_CA_BUNDLE")])
def test_a_certificate_must_be_trusted(store, variable, tmp_path):
    lake = StoredLake(store, tmp_path)
    relay = Relay(lake.server.port)
    certificate = relay.use_tls(tmp_path)
    for name, value in lake.server.environment(relay.port).items():
        lake.env[name] = value.replace("http://", "https://")
    with relay:
        assert "certificate" in lake.fails(CREATE, conf={"spark.sandur.storage.attempts": "1"})
        assert relay.requests == []
        lake.env[variable] = str(certificate)
        assert lake.sql(CREATE, "SELECT * FROM t") == [(1,)]

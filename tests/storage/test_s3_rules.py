"""What S3's API manual demands and MinIO does not, with a relay that demands it."""

import base64
import hashlib
import re
from urllib.parse import urlsplit

from botocore.auth import S3SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

from judges.servers import ACCOUNT, BUCKET, minio
from support.relay import Response, refusal
from support.stores import StoredLake

MIB = 1 << 20
CREATE = "CREATE TABLE t USING iceberg AS SELECT 1 AS id"


def test_a_large_file_is_copied_in_parts(tmp_path):
    lake = StoredLake("s3", tmp_path)
    lake.sql(CREATE)
    large = b"".join(bytes([n]) * MIB for n in range(129))
    lake.write("Files/iceberg/lake/t/data/a b+.parquet", large)
    with lake.relayed() as relay:
        lake.sql("DROP TABLE t")
    copies = [
        r.headers
        for r in relay.requests
        if r.path.endswith("b+.parquet") and "x-amz-copy-source" in r.headers
    ]
    assert [headers["x-amz-copy-source-range"] for headers in copies] == [
        f"bytes=0-{128 * MIB - 1}",
        f"bytes={128 * MIB}-{129 * MIB - 1}",
    ]
    (kept,) = (file for file in lake.fingerprint() if file.endswith("b+.parquet"))
    assert ".dropped/" in kept
    assert hashlib.sha256(lake.read(kept)).digest() == hashlib.sha256(large).digest()
    lake.write(kept, None)


def test_a_bucket_with_object_lock(tmp_path):
    def demand_checksums(request, forward):
        uploads = request.method == "PUT" and "x-amz-copy-source" not in request.headers
        if uploads or "delete" in request.query:
            digest = base64.b64encode(hashlib.md5(request.body).digest()).decode()
            if request.headers.get("content-md5") != digest:
                return refusal(400, "InvalidRequest")
        return forward()

    lake = StoredLake("s3", tmp_path)
    with lake.relayed() as relay:
        relay.behaviour = demand_checksums
        *_, count, _ = lake.queries(
            [
                "CREATE TABLE t USING iceberg AS SELECT xxhash64(id) AS n FROM range(1200000)",
                "CALL system.create_shortcut('t')",
                "SELECT count(*) FROM delta.t",
                "DROP TABLE t",
            ]
        )
    assert count == [(1_200_000,)]
    assert any("partNumber" in request.query for request in relay.requests)


def as_a_directory_bucket(request, forward):
    if "session" in request.query:
        keys = "".join(f"<{name}>x</{name}>" for name in ("SessionToken", "SecretAccessKey", "AccessKeyId"))
        credentials = f"<Credentials>{keys}<Expiration>2999-01-01T00:00:00Z</Expiration></Credentials>"
        return Response(200, {}, f"<CreateSessionResult>{credentials}</CreateSessionResult>".encode())
    prefix = request.query.get("prefix", "/")
    if "start-after" in request.query or "content-md5" in request.headers or prefix[-1:] not in "/":
        return refusal(400, "InvalidRequest")

    # MinIO knows neither the bucket nor the session.
    request.target = re.sub("^/[^/?]*", f"/{BUCKET}", request.target)
    kept = {
        name: request.headers[name]
        for name in ("range", "if-match", "if-none-match")
        if name in request.headers
    }
    signed = AWSRequest(request.method, minio().endpoint() + request.target, kept, request.body)
    S3SigV4Auth(Credentials(ACCOUNT, minio().key), "s3", "us-east-1").add_auth(signed)
    request.headers = {**signed.headers, "host": urlsplit(minio().endpoint()).netloc}
    response = forward()
    if "list-type" in request.query:
        entries = re.findall(rb"<Contents>.*?</Contents>", response.body)
        response.body = re.sub(rb"<Contents>.*?</Contents>", lambda _: entries.pop(), response.body)
    return response


def test_a_directory_bucket(tmp_path):
    lake = StoredLake("s3", tmp_path)
    lake.env["SANDUR_LAKEHOUSE"] = lake.location.replace(BUCKET, "lakes--use1-az4--x-s3")
    with lake.relayed() as relay:
        relay.behaviour = as_a_directory_bucket
        inserts = [f"INSERT INTO t VALUES ({n})" for n in range(2, 13)]
        totals = "SELECT sum(id) FROM t UNION ALL SELECT sum(id) FROM delta.t"
        assert lake.sql(CREATE, *inserts, "CALL system.create_shortcut('t')", totals) == [(78,), (78,)]
    assert any(file.endswith("_last_checkpoint") for file in lake.fingerprint())

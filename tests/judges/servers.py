"""Azurite and MinIO on loopback. Each starts when first needed and ends with the tests."""

import atexit
import base64
import functools
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from support.lake import ROOT

BIN = ROOT / ".deps/env/bin"
ACCOUNT = "sandurtest"
BUCKET = "lakes"


@dataclass(frozen=True)
class Azurite:
    port: int
    key: str

    def endpoint(self, port: int | None = None) -> str:
        return f"http://127.0.0.1:{port or self.port}/{ACCOUNT}"

    def environment(self, port: int | None = None) -> dict[str, str]:
        fields = f"AccountName={ACCOUNT};AccountKey={self.key};BlobEndpoint={self.endpoint(port)}"
        return {"AZURE_STORAGE_CONNECTION_STRING": fields}

    @functools.cached_property
    def container(self) -> Any:
        from azure.storage.blob import ContainerClient

        credential = {"account_name": ACCOUNT, "account_key": self.key}
        return ContainerClient(self.endpoint(), BUCKET, credential, api_version="2025-11-05")

    def sas(self, permission: str = "racwdl", hours: int = 1) -> str:
        from azure.storage.blob import generate_container_sas

        expiry = datetime.now(UTC) + timedelta(hours=hours)
        return str(generate_container_sas(ACCOUNT, BUCKET, self.key, permission=permission, expiry=expiry))

    def digests(self, prefix: str) -> dict[str, str]:
        """Of the objects that are not empty, as those that stand for folders are."""
        blobs = self.container.list_blobs(prefix)
        return {blob.name: blob.content_settings.content_md5.hex() for blob in blobs if blob.size}

    def read(self, key: str) -> bytes:
        return bytes(self.container.download_blob(key).readall())

    def write(self, key: str, data: bytes | None) -> None:
        if data is None:
            self.container.delete_blob(key)
        else:
            self.container.upload_blob(key, data, overwrite=True)


@dataclass(frozen=True)
class Minio:
    port: int
    key: str

    def endpoint(self, port: int | None = None) -> str:
        return f"http://127.0.0.1:{port or self.port}"

    def environment(self, port: int | None = None) -> dict[str, str]:
        return {
            "AWS_ENDPOINT_URL": self.endpoint(port),
            "AWS_ACCESS_KEY_ID": ACCOUNT,
            "AWS_SECRET_ACCESS_KEY": self.key,
            "AWS_REGION": "us-east-1",
        }

    def hadoop_settings(self) -> dict[str, str]:
        return {
            "fs.s3a.endpoint": self.endpoint(),
            "fs.s3a.endpoint.region": "us-east-1",
            "fs.s3a.access.key": ACCOUNT,
            "fs.s3a.secret.key": self.key,
            "fs.s3a.path.style.access": "true",
        }

    @functools.cached_property
    def client(self) -> Any:
        import boto3

        return boto3.client(
            "s3",
            endpoint_url=self.endpoint(),
            aws_access_key_id=ACCOUNT,
            aws_secret_access_key=self.key,
            region_name="us-east-1",
        )

    def digests(self, prefix: str) -> dict[str, str]:
        pages = self.client.get_paginator("list_objects_v2").paginate(Bucket=BUCKET, Prefix=prefix)
        return {
            item["Key"]: item["ETag"] for page in pages for item in page.get("Contents", []) if item["Size"]
        }

    def read(self, key: str) -> bytes:
        return bytes(self.client.get_object(Bucket=BUCKET, Key=key)["Body"].read())

    def write(self, key: str, data: bytes | None) -> None:
        if data is None:
            self.client.delete_object(Bucket=BUCKET, Key=key)
        else:
            self.client.put_object(Bucket=BUCKET, Key=key, Body=data)


@functools.cache
def azurite() -> Azurite:
    server = Azurite(_free_port(), base64.b64encode(secrets.token_bytes(32)).decode())
    program = [BIN / "node", ROOT / ".deps/node/node_modules/.bin/azurite-blob"]
    options = ["--inMemoryPersistence", "--disableTelemetry", "--silent"]
    address = ["--blobHost", "127.0.0.1", "--blobPort", server.port]
    _start([*program, *options, *address], {"AZURITE_ACCOUNTS": f"{ACCOUNT}:{server.key}"}, server.port)
    server.container.create_container()
    return server


@functools.cache
def minio() -> Minio:
    server = Minio(_free_port(), secrets.token_hex(20))
    environment = {
        "MINIO_ROOT_USER": ACCOUNT,
        "MINIO_ROOT_PASSWORD": server.key,
        "MINIO_UPDATE": "off",
        "MINIO_BROWSER": "off",
        "MINIO_CI_CD": "on",  # no large buffers in advance
    }
    _start(
        [BIN / "minio", "server", "data", "--address", f"127.0.0.1:{server.port}"], environment, server.port
    )
    server.client.create_bucket(Bucket=BUCKET)
    return server


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def _start(command: list[object], environment: dict[str, str], port: int) -> None:
    folder = Path(tempfile.mkdtemp(prefix="sandur-server-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    log = folder / "log"
    with log.open("w") as output:
        process = subprocess.Popen(
            list(map(str, command)),
            cwd=folder,
            env={"HOME": str(folder), **environment},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    atexit.register(process.wait)
    atexit.register(process.kill)
    deadline = time.monotonic() + 120
    while process.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)
    raise RuntimeError(f"{command} did not start:\n{log.read_text()}")

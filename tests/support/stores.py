"""An empty lakehouse on any kind of store: local, azure, s3 or onelake."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .lake import Lake
from .onelake import OneLakeHabits
from .relay import Relay
from .servers import ACCOUNT, BUCKET, Azurite, Minio, azurite, minio

CLOUDS = ("azure", "s3")
STORES = ("local", *CLOUDS)


class StoredLake(Lake):
    """A lakehouse at `location`, with the keys of the test server and no others."""

    def __init__(self, store: str, folder: Path):
        self.store = store
        self.prefix = f"{uuid.uuid4().hex}/lake"
        if store == "onelake":
            self.prefix = f"lake{uuid.uuid4().hex}.Lakehouse"
            for managed in ("", "/Files", "/Tables"):
                azurite().container().upload_blob(
                    self.prefix + managed, b"", metadata={"hdi_isfolder": "true"}
                )
        self.location = {
            "local": str(folder / "lake"),
            "azure": f"abfss://{BUCKET}@{ACCOUNT}.dfs.core.windows.net/{self.prefix}",
            "onelake": f"abfss://{BUCKET}@onelake.dfs.fabric.microsoft.com/{self.prefix}",
            "s3": f"s3://{BUCKET}/{self.prefix}",
        }[store]
        super().__init__(folder / "lake", self.location)
        self.env = {
            name: value for name, value in self.env.items() if not name.startswith(("AWS_", "AZURE_"))
        }
        self.env.update(
            AWS_EC2_METADATA_DISABLED="true",
            AWS_CONFIG_FILE=os.devnull,
            AWS_SHARED_CREDENTIALS_FILE=os.devnull,
            no_proxy="127.0.0.1",
        )
        if store != "local":
            self.env.update(self.server.environment())

    @property
    def server(self) -> Azurite | Minio:
        return minio() if self.store == "s3" else azurite()

    @contextmanager
    def relayed(self) -> Iterator[Relay]:
        """Sends the requests of this block through a relay."""
        with Relay(self.server.port) as relay:
            relay.behaviour = OneLakeHabits() if self.store == "onelake" else None
            self.env.update(self.server.environment(relay.port))
            yield relay
        self.env.update(self.server.environment())

    def files(self, folder: str = "") -> list[str]:
        """The files below a folder of the lakehouse, relative to it, as the store's own client sees them."""
        if self.store == "local":
            start = self.path / folder
            return sorted(str(path.relative_to(start)) for path in start.rglob("*") if path.is_file())
        prefix = f"{self.prefix}/{folder}".rstrip("/") + "/"
        if self.store == "s3":
            pages = minio().client().get_paginator("list_objects_v2").paginate(Bucket=BUCKET, Prefix=prefix)
            keys = [item["Key"] for page in pages for item in page.get("Contents", []) if item["Size"]]
        else:
            keys = [blob.name for blob in azurite().container().list_blobs(prefix) if blob.size]
        return sorted(key.removeprefix(prefix) for key in keys)

    def read(self, file: str) -> bytes:
        if self.store == "local":
            return (self.path / file).read_bytes()
        key = f"{self.prefix}/{file}"
        if self.store == "s3":
            return bytes(minio().client().get_object(Bucket=BUCKET, Key=key)["Body"].read())
        return bytes(azurite().container().download_blob(key).readall())

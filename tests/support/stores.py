"""An empty lakehouse on any kind of store: local, azure, s3 or onelake."""

import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from judges.servers import ACCOUNT, BUCKET, Azurite, Minio, azurite, minio

from .lake import Lake, fingerprint
from .onelake import DFS, OneLakeHabits
from .relay import Relay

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
                azurite().container.upload_blob(self.prefix + managed, b"", metadata={"hdi_isfolder": "true"})
        self.location = {
            "local": str(folder / "lake"),
            "azure": f"abfss://{BUCKET}@{ACCOUNT}.dfs.core.windows.net/{self.prefix}",
            "onelake": f"abfss://{BUCKET}@onelake.dfs.fabric.microsoft.com/{self.prefix}",
            "s3": f"s3://{BUCKET}/{self.prefix}",
        }[store]
        super().__init__(folder / "lake", self.location)
        self.env["no_proxy"] = "127.0.0.1"
        if store != "local":
            self.env.update(self.server.environment())

    @property
    def server(self) -> Azurite | Minio:
        return minio() if self.store == "s3" else azurite()

    @contextmanager
    def relayed(self) -> Iterator[Relay]:
        """Sends the requests of this block through a relay."""
        with Relay(self.server.port) as relay:
            self.env.update(self.server.environment(relay.port))
            if self.store == "onelake":
                relay.behaviour = OneLakeHabits()
                self.env["AZURE_STORAGE_CONNECTION_STRING"] += (
                    f";DfsEndpoint=http://127.0.0.1:{relay.port}/{DFS}"
                )
            yield relay
        self.env.update(self.server.environment())

    def fingerprint(self) -> dict[str, str]:
        """The digest of every file, as the store's own client sees them."""
        if self.store == "local":
            return fingerprint(self.path)
        return {
            key.removeprefix(f"{self.prefix}/"): md5
            for key, md5 in self.server.digests(f"{self.prefix}/").items()
        }

    def read(self, file: str) -> bytes:
        if self.store == "local":
            return (self.path / file).read_bytes()
        return self.server.read(f"{self.prefix}/{file}")

    def write(self, file: str, data: bytes | None) -> None:
        """Replaces a file on an object store, or with None removes it."""
        self.server.write(f"{self.prefix}/{file}", data)

    def save(self) -> Callable[[], None]:
        """Gives a function that puts the lakehouse back as it is now. Table metadata pins it to its place."""
        if self.store == "local":
            copy = shutil.copytree(self.path, self.path.with_name("saved"), symlinks=True)

            def copy_back() -> None:
                shutil.rmtree(self.path)
                shutil.copytree(copy, self.path, symlinks=True)

            return copy_back

        digests = self.fingerprint()
        contents = {file: self.read(file) for file in digests}

        def write_back() -> None:
            for file in {file for file, _ in self.fingerprint().items() ^ digests.items()}:
                self.write(file, contents.get(file))

        return write_back

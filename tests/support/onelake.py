"""What OneLake does and Azurite does not, by its manuals and users' reports, as a relay's behaviour."""

from pathlib import PurePosixPath
from xml.etree import ElementTree

from .relay import Forward, Request, Response, refusal

_PAGE_SIZE = 7
_TIME = "Mon, 01 Jan 2024 00:00:00 GMT"


class OneLakeHabits:
    def __init__(self) -> None:
        self._keys: set[str] = set()

    def __call__(self, request: Request, forward: Forward) -> Response:
        key = "/".join(request.path.split("/")[3:])
        if key.endswith("/") or (request.writes and key.count("/") < 2):
            return refusal(403, "Forbidden")  # items, and their Files and Tables, are managed by Fabric
        if request.method == "DELETE":
            if any(other.startswith(f"{key}/") for other in self._keys.copy()):
                return refusal(409, "DirectoryIsNotEmpty")
            self._keys.discard(key)
        if request.method == "PUT":
            self._keys.add(key)
        response = forward()
        if request.query.get("comp") == "list" and response.status == 200:
            response.body = _with_folders(response.body, request.query.get("prefix", ""))
        return response


def _with_folders(listing: bytes, prefix: str) -> bytes:
    """Cuts the listing into short pages, and lists each folder as an empty blob too."""
    root = ElementTree.fromstring(listing)
    blobs, marker = root.find("Blobs"), root.find("NextMarker")
    assert blobs is not None
    assert marker is not None
    if blobs.find("BlobPrefix") is None and len(blobs) > _PAGE_SIZE:
        del blobs[_PAGE_SIZE:]
        marker.text = blobs[-1].findtext("Name")
    names = {entry.findtext("Name", "") for entry in blobs}
    folders = {str(folder) for name in names for folder in PurePosixPath(name + "x").parents[:-1]}
    for folder in sorted(folders - names):
        if folder.startswith(prefix):
            entry = ElementTree.fromstring(
                f"<Blob><Name/><Properties><Last-Modified>{_TIME}</Last-Modified><Content-Length>0</Content-Length>"
                "<ResourceType>directory</ResourceType><BlobType>BlockBlob</BlobType></Properties></Blob>"
            )
            entry[0].text = folder
            blobs.append(entry)
    return bytes(ElementTree.tostring(root, encoding="utf-8"))

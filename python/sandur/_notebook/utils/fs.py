"""notebookutils.fs. A path means what it means to Spark, and copying and moving follow Hadoop's rules."""

from __future__ import annotations

import os
import shutil
import sys
import threading
from dataclasses import dataclass

from ..._error import Error
from ..._options import is_remote, without_scheme
from .. import lakehouses
from ..mount import places
from . import store
from .store import Entry, child, find, locate, opened

__all__ = [
    "append",
    "cp",
    "exists",
    "fastcp",
    "getMountPath",
    "head",
    "ls",
    "mkdirs",
    "mount",
    "mounts",
    "mv",
    "put",
    "rm",
    "unmount",
]

_DEFAULT_POINT = "/default"
_NAME_RECORD = "_sandur.json"
_OWN_IN_FILES = {
    _NAME_RECORD,
    "_clones",
    "_functions",
    "_schemas",
    "_shortcuts",
    "_tables",
    "_views",
    "iceberg",
}
_appending = threading.Lock()
_sources: dict[str, str] = {}  # of each mount point, as it was given


@dataclass(frozen=True)
class FileInfo:
    path: str
    name: str
    size: int
    isDir: bool
    isFile: bool
    modifyTime: int


@dataclass(frozen=True)
class MountPointInfo:
    mountPoint: str
    source: str
    localPath: str
    scope: str = "job"


def ls(dir: str = "", *, path: str = "") -> list[FileInfo]:
    """Lists a folder, or one file."""
    given = dir or path or "."
    found = _existing(given)
    # An address stays one, though it is mapped to a folder: programs take such paths apart.
    spelled = given.rstrip("/") if is_remote(given) else found.location
    entries = store.children(found.location) if found.is_folder else [found]
    # Notebooks load, move or remove all that Files lists, which in Fabric takes no table or view.
    if found.name == "Files" and any(entry.name == _NAME_RECORD for entry in entries):
        entries = [entry for entry in entries if entry.name not in _OWN_IN_FILES]
    return [
        FileInfo(
            child(spelled, entry.name) if found.is_folder else spelled,
            entry.name,
            0 if entry.is_folder else entry.size,
            entry.is_folder,
            not entry.is_folder,
            entry.modified_millis,
        )
        for entry in entries
    ]


def exists(file: str = "", *, path: str = "") -> bool:
    """Whether there is such a file or folder."""
    return find(locate(file or path)) is not None


def mkdirs(dir: str = "", *, path: str = "") -> bool:
    """Makes a folder, and those above it."""
    opened().make_folder(locate(dir or path))
    return True


def put(file: str, content: str, overwrite: bool = False) -> bool:
    """Writes text in UTF-8. The file appears whole."""
    location = locate(file)
    found = find(location)
    if found and found.is_folder:
        raise IsADirectoryError(f"{file} is a folder")
    if (found and not overwrite) or not opened().put(location, content.encode(), bool(overwrite)):
        raise FileExistsError(f"{file} already exists; pass overwrite=True to replace it")
    return True


def append(file: str, content: str, createFileIfNotExists: bool = False) -> bool:
    """Adds text in UTF-8 to the end of a file."""
    with _appending:
        location = locate(file)
        old = (
            b""
            if createFileIfNotExists and not find(location)
            else opened().read(_file(file).location, sys.maxsize)
        )
        return opened().put(location, old + content.encode(), True)


def head(file: str, max_bytes: int = 1024 * 100, *, maxBytes: int | None = None) -> str:
    """The start of a file, as text in UTF-8."""
    most = max_bytes if maxBytes is None else maxBytes
    return opened().read(_file(file).location, max(most, 0)).decode(errors="replace")


def cp(src: str, dest: str, recurse: bool = False) -> bool:
    """Copies a file, or with recurse a folder. If dest is a folder, the copy goes into it."""
    source = _existing(src)
    if source.is_folder and not recurse:
        raise IsADirectoryError(f"{src} is a folder; pass recurse=True to copy all of it")
    _copy(source, _target(source, dest))
    return True


def fastcp(src: str, dest: str, recurse: bool = True, extraConfigs: object = None) -> bool:
    """As cp, but a folder needs no recurse."""
    return cp(src, dest, recurse)


def mv(src: str, dest: str, create_path: bool = False, overwrite: bool = False) -> bool:
    """Moves a file or a folder. If dest is a folder, or ends in a slash, it goes into it."""
    source = _existing(src)
    _keep_lakehouse(source)
    target = _target(source, dest)
    parent, replaced = target.rpartition("/")[0], find(target)
    if replaced and not overwrite:
        raise FileExistsError(f"{target} already exists; pass overwrite=True to replace it")
    if replaced and (replaced.is_folder != source.is_folder or _is_within(target, source.location)):
        raise FileExistsError(f"{src} cannot take the place of {target}")
    if not replaced and not find(parent):
        if not create_path:
            raise FileNotFoundError(f"the folder {parent} does not exist; pass create_path=True to make it")
        opened().make_folder(parent)
    if replaced and replaced.is_folder:
        _remove(replaced)
    if is_remote(source.location) or is_remote(target):
        _copy(source, target)
        _remove(source)
    else:
        shutil.move(without_scheme(source.location), without_scheme(target))
    return True


def rm(dir: str = "", recurse: bool = False, *, path: str = "") -> bool:
    """Removes a file or an empty folder, or with recurse any folder. False if there is none."""
    found = find(locate(dir or path))
    if found is None:
        return False
    if found.is_folder and not recurse and store.children(found.location):
        raise OSError(f"the folder {dir or path} is not empty; pass recurse=True to remove all of it")
    _remove(found)
    return True


def mount(source: str, mountPoint: str, extraConfigs: object = None) -> bool:
    """Gives a folder a local path, which getMountPath tells. The session's credentials are used."""
    point, location = _point(mountPoint), without_scheme(_existing(source).location)
    if point == _DEFAULT_POINT or places.mounts.setdefault(point, location) != location:
        raise Error(f"{point} is mounted already; unmount it first")
    _sources[point] = source
    return True


def unmount(mountPoint: str, extraConfigs: object = None) -> bool:
    """Forgets a mount point. False if there is none."""
    return places.mounts.pop(_point(mountPoint), None) is not None


def mounts(extraOptions: object = None) -> list[MountPointInfo]:
    """All mount points, and that of the default lakehouse."""
    default = MountPointInfo(_DEFAULT_POINT, store.start().root, places.DEFAULT, "default_lh")
    return [
        default,
        *(MountPointInfo(point, _sources[point], getMountPath(point)) for point in places.mounts),
    ]


def getMountPath(mountPoint: str, scope: str = "") -> str:
    """The local path of a mount point, or of a path below it. For a local folder, that is its real path."""
    path = _point(mountPoint)
    known = {_DEFAULT_POINT: store.start().root, **places.mounts}
    point = max((point for point in known if _is_within(point, path)), key=len, default=None)
    if point is None:
        raise Error(f"{mountPoint} is not mounted; notebookutils.fs.mounts() lists what is")
    remote = places.DEFAULT if point == _DEFAULT_POINT else places.REMOTE_MOUNTS + point
    return (remote if is_remote(known[point]) else known[point]) + path[len(point) :]


def _point(text: str) -> str:
    return "/" + text.strip("/")


def _existing(path: str) -> Entry:
    found = find(locate(path))
    if found is None:  # programs look for Java's word in the message
        raise FileNotFoundError(f"{path} does not exist (java.io.FileNotFoundException)")
    return found


def _file(path: str) -> Entry:
    found = _existing(path)
    if found.is_folder:
        raise IsADirectoryError(f"{path} is a folder")
    return found


def _is_within(folder: str, location: str) -> bool:
    outer, inner = (
        place if is_remote(place) else os.path.realpath(without_scheme(place)) for place in (folder, location)
    )
    return f"{inner}/".startswith(child(outer, ""))


def _target(source: Entry, dest: str) -> str:
    location = locate(dest)
    found = find(location)
    is_into = found.is_folder if found else dest.endswith("/") and not source.is_folder
    target = child(location, source.name) if is_into else location
    if _is_within(source.location, target):
        raise Error(f"{source.location} cannot be copied or moved to {target}, which is itself or lies in it")
    return target


def _copy(source: Entry, target: str) -> None:
    if not source.is_folder:
        return opened().copy(source.location, target)
    opened().make_folder(target)
    for entry in store.children(source.location):
        _copy(entry, child(target, entry.name))


def _keep_lakehouse(entry: Entry) -> None:
    if not entry.is_folder:
        return
    for root in {opened().locate("."), *(known.root for known in lakehouses.all_of(store.start()))}:
        if _is_within(entry.location, root):
            raise Error(f"{entry.location} holds a whole lakehouse, which notebookutils does not remove")
        if any(_is_within(entry.location, child(root, area)) for area in ("Files", "Tables")):
            raise Error(f"{entry.location} is part of the lakehouse itself; move or remove what it lists")


def _remove(entry: Entry) -> None:
    _keep_lakehouse(entry)
    (opened().remove_folder if entry.is_folder else opened().remove)(entry.location)

"""The arguments that name a lakehouse and its settings."""

import os
from collections.abc import Mapping

Location = str | os.PathLike[str] | None
Conf = Mapping[str, object] | None


def location_of(lakehouse: Location) -> str:
    return os.environ.get("SANDUR_LAKEHOUSE", ".") if lakehouse is None else os.fspath(lakehouse)


def settings_of(conf: Conf) -> dict[str, str]:
    return {
        key: str(value).lower() if isinstance(value, bool) else str(value)
        for key, value in (conf or {}).items()
    }

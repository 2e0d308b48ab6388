"""Each module here that has a CASE is a case, by the module's name.

A Worker imports the module too, so a peer's library is imported in the function that uses it.
"""

import importlib
import pkgutil

from ..case import Case


def registry() -> dict[str, Case]:
    names = [module.name for module in pkgutil.iter_modules(__path__)]
    modules = {name: importlib.import_module(f"{__name__}.{name}") for name in names}
    return {name: module.CASE for name, module in modules.items() if hasattr(module, "CASE")}

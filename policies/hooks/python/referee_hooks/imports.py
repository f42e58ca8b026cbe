"""Defers each hook until the author's code imports its library.

Every Python process imports this module, so it imports almost nothing: a standard module that is already
loaded would take precedence over an author's module of the same name.
"""

from __future__ import annotations

import os
import sys
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

PACKAGE_DIRECTORY = os.path.dirname(__file__)

actions_by_module: dict[str, list[Callable[[ModuleType], None]]] = {}
unloaded_libraries: set[str] = set()


def run_after_import(module_name: str, action: Callable[[ModuleType], None]) -> None:
    """Call `action(module)` when the module, which must not be imported yet, has been executed."""
    actions_by_module.setdefault(module_name, []).append(action)


class HookFinder:
    """A meta path finder that loads the files of libraries/ and runs the actions of run_after_import()."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None = None, target: object = None) -> ModuleSpec | None:
        library = name.partition(".")[0]
        if library in unloaded_libraries:
            unloaded_libraries.remove(library)
            import_module(f"referee_hooks.libraries.{library}")

        spec = PathFinder.find_spec(name, path) if name in actions_by_module else None
        if spec is None or spec.loader is None:
            return None
        execute_module = spec.loader.exec_module

        def execute_module_and_actions(module: ModuleType) -> None:
            execute_module(module)
            for action in actions_by_module[name]:
                action(module)

        vars(spec.loader)["exec_module"] = execute_module_and_actions
        return spec


def install_finder() -> None:
    if os.path.isdir("/capture"):
        file_names = os.listdir(os.path.join(PACKAGE_DIRECTORY, "libraries"))
        unloaded_libraries.update(os.path.splitext(name)[0] for name in file_names if name[0] != "_")
    sys.meta_path.insert(0, HookFinder())

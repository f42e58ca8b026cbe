"""Runs pip so that it can start no process.

pip runs a source archive's build code in a child process. `--only-binary` does not stop that for an archive
that a wheel's metadata names by URL.
"""

from __future__ import annotations

import runpy
import sys


def reject_processes(event: str, arguments: tuple[object, ...]) -> None:
    if event in ("subprocess.Popen", "os.exec", "os.fork", "os.posix_spawn", "os.spawn", "os.system"):
        raise PermissionError(f"{event} is not allowed while dependencies are resolved")


sys.addaudithook(reject_processes)
runpy.run_module("pip", run_name="__main__", alter_sys=True)

"""Entry point of the Python hooks. Python imports it through PYTHONPATH.

This directory is on the author's sys.path, so all other code is in the package referee_hooks. The code must
run on Python 3.8.
"""

from __future__ import annotations

import os
import sys
from types import TracebackType

from referee_hooks import imports, unseeded

ERROR_PATH = "/capture/error"


def record_error(error_type: type[BaseException], error: BaseException, stack: TracebackType | None) -> None:
    """Write the run's first uncaught exception to ERROR_PATH, since a shell script may ignore the status."""
    sys.__excepthook__(error_type, error, stack)
    if os.path.isdir("/capture") and not os.path.exists(ERROR_PATH):
        with open(ERROR_PATH, "w", encoding="utf-8", errors="replace") as file:
            file.write(f"{error_type.__name__}: {error}")


imports.install_finder()
if os.path.isdir("/capture"):
    unseeded.install_hooks()

if "REFEREE_RESEED" in os.environ:
    from referee_hooks import reseed

    reseed.install_hooks()

is_package_script = os.path.isfile(sys.argv[0]) and os.path.realpath(sys.argv[0]).startswith("/work/")
if is_package_script:
    sys.excepthook = record_error

if "REFEREE_STATEMENT" in os.environ:
    if is_package_script:
        tracer_path = os.path.join(imports.PACKAGE_DIRECTORY, "tracing.py")
        os.execv(sys.executable, [sys.executable, tracer_path, *sys.argv])
    from referee_hooks import tracing

    tracing.install_hooks()

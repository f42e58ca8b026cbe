"""tracing.py SCRIPT ARGUMENTS: runs a script statement by statement, and continues after an exception.

It does the same for the package's modules, and writes the events that run-case's trace.hpp defines.
"""

from __future__ import annotations

import ast
import builtins
import itertools
import json
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Iterable
from importlib.machinery import SourceFileLoader
from types import CodeType, ModuleType, TracebackType
from typing import Any

from referee_hooks.effects import MAX_STRING_LENGTH, find_effects

TRACE_DIRECTORY = "/capture/trace"
STATEMENT_VARIABLE = "REFEREE_STATEMENT"
SESSION = f"python {os.environ.get(STATEMENT_VARIABLE)} {os.getpid()}"
MAX_PATH_COUNT = 50

begin_events: list[dict[str, Any]] = []
last_event_number = 0


def write_event(kind: str, fields: dict[str, Any]) -> int:
    """Return the event's number. A child process may have used the numbers after this process's last."""
    global last_event_number
    for stream in (sys.stdout, sys.stderr):
        if not getattr(stream, "closed", True):
            stream.flush()
    offsets = [os.path.getsize(f"{TRACE_DIRECTORY}/{name}") for name in ("stdout", "stderr")]
    last_event_number = max(last_event_number, int(os.environ[STATEMENT_VARIABLE])) + 1
    while os.path.exists(f"{TRACE_DIRECTORY}/{last_event_number}"):
        last_event_number += 1
    with open(f"{TRACE_DIRECTORY}/{last_event_number}", "w", encoding="utf-8", errors="replace") as file:
        json.dump({kind: fields, "output_offsets": offsets}, file, ensure_ascii=False)
    return last_event_number


def list_possible_paths(value: object) -> list[str]:
    """Return `value`, or the first items of a dict, list or tuple, as far as they are strings or paths."""
    items: Iterable[object] = [value]
    if isinstance(value, dict):
        items = value.values()
    elif isinstance(value, (list, tuple)):
        items = value
    first_items = itertools.islice(items, MAX_PATH_COUNT)
    return [str(item)[:MAX_STRING_LENGTH] for item in first_items if isinstance(item, (str, os.PathLike))]


def describe_variables(writes: list[str], variables: dict[str, Any]) -> dict[str, Any]:
    """Return the fields of StatementEnd for a failed statement that was to assign `writes`."""
    mutable_targets = [variables[name] for name in writes if hasattr(variables.get(name), "__setitem__")]
    return {
        "unbound": [name for name in writes if name not in variables],
        "assigned": [
            name for name, value in variables.items() if any(value is target for target in mutable_targets)
        ],
        "variables": {
            name: paths
            for name, value in variables.items()
            if not name.startswith("__") and (paths := list_possible_paths(value))
        },
    }


def raise_timeout(signal_number: int, frame: object) -> None:
    raise TimeoutError("it used half of the time that was left (--timeout)")


def set_statement_timeout(is_enabled: bool) -> None:
    """Limit a statement to half of the remaining time, so that it leaves time for the others."""
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGALRM, raise_timeout)
        seconds = min(1e8, max(1, (float(os.environ["REFEREE_DEADLINE"]) - time.time()) / 2))
        signal.setitimer(signal.ITIMER_REAL, seconds if is_enabled else 0)


class TracedStatement:
    """The context manager around one statement. It records and suppresses the statement's exception."""

    def __init__(self, index: int) -> None:
        self.begin = begin_events[index]
        # The analysis is deferred until now, because it depends on the classes of the imported modules.
        if "syntax" in self.begin:
            self.begin["effects"] = find_effects(self.begin.pop("syntax"))

    def __enter__(self) -> None:
        self.parent_id = os.environ[STATEMENT_VARIABLE]
        self.id = write_event("begin", {**self.begin, "parent": int(self.parent_id), "session": SESSION})
        os.environ[STATEMENT_VARIABLE] = str(self.id)
        set_statement_timeout(is_enabled=True)

    def __exit__(self, error_type: object, error: BaseException | None, stack: TracebackType | None) -> bool:
        set_statement_timeout(is_enabled=False)
        end: dict[str, Any] = {"statement": self.id}
        has_failed = isinstance(error, Exception) or (isinstance(error, SystemExit) and bool(error.code))
        if has_failed and error is not None and stack is not None:
            frames = [frame for frame in traceback.extract_tb(stack) if frame.filename.startswith("/work/")]
            frame = stack.tb_frame
            writes = self.begin.get("effects", {}).get("writes", [])
            end.update(describe_variables(writes, {**frame.f_globals, **frame.f_locals}))
            end["error"] = f"{type(error).__name__}: {error}"
            if frames:
                end.update(file=frames[-1].filename, line=frames[-1].lineno)
            traceback.print_exception(type(error), error, stack, file=sys.__stderr__)
        write_event("end", end)
        os.environ[STATEMENT_VARIABLE] = self.parent_id
        return has_failed


def register_statement(begin: dict[str, Any]) -> int:
    begin_events.append(begin)
    return len(begin_events) - 1


def split_imports(statement: ast.stmt) -> list[ast.stmt]:
    """Return one statement for each imported name, so that a missing one does not prevent the others."""
    parts: list[ast.stmt] = [statement]
    if isinstance(statement, ast.Import):
        parts = [ast.Import([alias]) for alias in statement.names]
    elif isinstance(statement, ast.ImportFrom):
        parts = [ast.ImportFrom(statement.module, [alias], statement.level) for alias in statement.names]
    return [ast.copy_location(part, statement) for part in parts]


def wrap_statements(body: list[ast.stmt], location: dict[str, Any]) -> list[ast.stmt]:
    """Wrap each statement of `body`, and those directly within main() and the `__name__` guard."""
    wrapped: list[ast.stmt] = []
    for statement in (part for item in body for part in split_imports(item)):
        is_docstring = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
        if isinstance(statement, ast.If) and "'__name__'" in ast.dump(statement.test):
            statement.body = wrap_statements(statement.body, location)
        elif isinstance(statement, ast.FunctionDef) and statement.name == "main":
            main_location = {**location, "scope": f"{location['scope']} main"}
            statement.body = wrap_statements(statement.body, main_location)
        elif not is_docstring and getattr(statement, "module", "") != "__future__":
            index = register_statement({**location, "line": statement.lineno, "syntax": statement})
            manager = ast.Call(ast.Name("__traced_statement__", ast.Load()), [ast.Constant(index)], [])
            with_statement = ast.With([ast.withitem(manager, None)], [statement], None)
            statement = ast.copy_location(with_statement, statement)
        wrapped.append(statement)
    return wrapped


def compile_traced(tree: ast.Module, name: str, location: dict[str, Any]) -> CodeType:
    tree.body = wrap_statements(tree.body, {"scope": os.path.basename(location["file"]), **location})
    code: CodeType = compile(ast.fix_missing_locations(tree), name, "exec", dont_inherit=True)
    return code


def record_syntax_error(error: SyntaxError, text: str, location: dict[str, Any]) -> None:
    with TracedStatement(register_statement({**location, "line": error.lineno, "text": text})):
        raise error


def compile_file(path: str) -> CodeType:
    location = {"file": os.path.realpath(path)}
    with open(path, "rb") as file:
        source = file.read()
    try:
        return compile_traced(ast.parse(source, path), location["file"], location)
    except SyntaxError as error:
        record_syntax_error(error, source.decode(errors="replace"), location)
        return compile_traced(ast.Module([], []), path, location)


def install_hooks() -> None:
    get_untraced_code = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        if os.path.realpath(loader.path).startswith("/work/") and "/site-packages/" not in loader.path:
            return compile_file(loader.path)
        return get_untraced_code(loader, name)

    SourceFileLoader.get_code = get_code  # type: ignore[assignment]
    vars(builtins)["__traced_statement__"] = TracedStatement


def run_script() -> None:
    del sys.argv[0]
    path = os.path.abspath(sys.argv[0])
    sys.path[0] = os.path.dirname(os.path.realpath(path))
    script = sys.modules["__main__"] = ModuleType("__main__")
    script.__file__ = path
    exec(compile_file(path), vars(script))


if __name__ == "__main__":
    # sitecustomize has imported this file as a module, and that copy holds the registered statements.
    sys.modules["referee_hooks.tracing"].run_script()

"""Wraps library functions, and writes the rows of the models that they fit to /capture, for a refit.

The layout is the one that run-case's captured.cpp reads: N/model.json and N/rows.frame for model N, and
N/K.json for its Kth set of standard errors, with N/K.frame if that set adds cluster columns.
"""

from __future__ import annotations

import dataclasses
import functools
import inspect
import json
import math
import os
import re
import shutil
import struct
import sys
import traceback
import warnings
from collections.abc import Callable, Iterable
from types import FrameType, ModuleType
from typing import TYPE_CHECKING, Any

from referee_hooks.imports import run_after_import

if TYPE_CHECKING:
    Arguments = dict[str, Any]  # of a hooked call, by parameter name, without the defaults
    Columns = dict[str, Any]  # one-dimensional arrays of one length, by name
    Hook = Callable[[Any, Arguments], Any]

CAPTURE_DIRECTORY = "/capture"
INTERCEPT = "(Intercept)"
MAX_MODEL_COUNT = 500
MAX_MODELS_PER_CALL_SITE = 60
MAX_CONSECUTIVE_DROP_COUNT = 100
MAX_CELL_COUNT = 50_000_000
MAX_ROW_NAME_COUNT = 100_000


class ModuleProxy:
    """Forwards attribute access to a module that the captured library will have imported by then."""

    def __init__(self, module_name: str) -> None:
        self.module_name = module_name

    def __getattr__(self, name: str) -> Any:
        return getattr(sys.modules[self.module_name], name)


np = ModuleProxy("numpy")
get_signature = functools.lru_cache(maxsize=None)(inspect.signature)
call_sites: dict[object, CallSite] = {}
current_site: CallSite
model_number = 0
is_in_hooked_call = False


@dataclasses.dataclass
class CallSite:
    """The calls that have one stack of line numbers, and the counts that limit what they store."""

    file: str | None
    line: int | None
    is_direct: bool  # the package's own code called the hooked function
    is_auxiliary: bool  # statsmodels did, as for a null model
    model_count: int = 0
    result_count: int = 0
    table_count: int = 0
    consecutive_drop_count: int = 0
    # By signature: the state of the random number generators at the latest result, and how often it changed.
    replicates: dict[str, tuple[object, int]] = dataclasses.field(default_factory=dict)


def find_script_path(frame: FrameType) -> str | None:
    """Return the path of the package's script or notebook that `frame` runs, or None for any other code."""
    name = frame.f_code.co_filename
    if name.startswith("<cell "):
        return os.path.realpath(sys.argv[-1])
    path = os.path.abspath(name)
    return path if path.startswith("/work/") and name[0] != "<" and "/site-packages/" not in path else None


def find_call_site(caller: FrameType) -> CallSite:
    frames = [frame for frame, _ in traceback.walk_stack(caller)]
    key = tuple((frame.f_code.co_filename, frame.f_lineno) for frame in frames)
    if key not in call_sites:
        script_frame = next(filter(find_script_path, frames), None)
        is_in_file = script_frame is not None and not script_frame.f_code.co_filename.startswith("<")
        call_sites[key] = CallSite(
            file=find_script_path(script_frame) if script_frame else None,
            line=script_frame.f_lineno if script_frame and is_in_file else None,
            is_direct=script_frame is caller,
            is_auxiliary="/statsmodels/" in caller.f_code.co_filename,
        )
    return call_sites[key]


def get_call_site() -> CallSite:
    """Return the call site of the hook that is running."""
    return current_site


def increment_counter(name: str) -> None:
    with open(f"{CAPTURE_DIRECTORY}/{name}", "ab", buffering=0) as file:
        file.write(b".")


def run_hook(call_hook: Callable[[], Any], caller: FrameType) -> Any:
    """Return the value of `call_hook()`, or None if it fails or its call site is past the limits."""
    global current_site
    # Unlike catch_warnings(), this does not reset the record of the warnings that were already shown.
    filters: Any = warnings.filters
    filters.insert(0, ("ignore", None, Warning, None, 0))
    try:
        current_site = find_call_site(caller)
        if current_site.is_auxiliary:
            return None
        if current_site.consecutive_drop_count >= MAX_CONSECUTIVE_DROP_COUNT:
            return increment_counter("skipped")
        with np.errstate(all="ignore"):
            return call_hook()
    except Exception:
        pass  # A model that cannot be captured must not change the outcome of the script.
    finally:
        del filters[0]


def wrap_function(original: Callable[..., Any], hook: Hook) -> Callable[..., Any]:
    @functools.wraps(original)
    def call_and_capture(*args: Any, **kwargs: Any) -> Any:
        global is_in_hooked_call
        # A fit may run auxiliary fits, which are not the author's models.
        is_nested, is_in_hooked_call = is_in_hooked_call, True
        try:
            result = original(*args, **kwargs)
            if is_nested:
                return result
            replacement = run_hook(
                lambda: hook(result, dict(get_signature(original).bind(*args, **kwargs).arguments)),
                sys._getframe(1),
            )
            return result if replacement is None else replacement
        finally:
            is_in_hooked_call = is_nested

    return call_and_capture


def add_hook(module_name: str, function_name: str, hook: Hook) -> None:
    """Call `hook(result, arguments)` after each call of `function_name`, which may be "Class.method".

    If the hook returns a value, that replaces the result. Its exceptions and warnings are discarded. Does
    nothing if the module has no such function.
    """

    def attach_hook(module: ModuleType) -> None:
        class_name, _, name = function_name.rpartition(".")
        owner = getattr(module, class_name, None) if class_name else module
        if callable(getattr(owner, name, None)):
            setattr(owner, name, wrap_function(getattr(owner, name), hook))

    run_after_import(module_name, attach_hook)


def to_json_numbers(values: Any) -> list[float | None]:
    """Flatten a scalar or an array. A value that is not finite becomes None, and None an empty list."""
    flattened = [] if values is None else np.asarray(values, float).ravel().tolist()
    return [value if math.isfinite(value) else None for value in flattened]


def split_columns(names: Iterable[object], matrix: Any) -> Columns:
    """Return the columns of `matrix`, with names that are valid between backticks, or INTERCEPT for ones."""
    return {
        INTERCEPT if (column == 1).all() else re.sub(r"[`\\]", "'", str(name)): column
        for name, column in zip(names, np.asarray(matrix).T)
    }


def format_terms(columns: Columns) -> str:
    """Return the right-hand side of an R formula that has these columns."""
    terms = [f"`{name}`" for name in columns if name != INTERCEPT]
    return " + ".join(["1" if INTERCEPT in columns else "0", *terms])


def encode_strings(items: Iterable[object]) -> bytes:
    encoded = [str(item).replace("\0", "").encode() + b"\0" for item in items]
    return struct.pack("d", len(encoded)) + b"".join(encoded)


def get_row_count(columns: Columns) -> int:
    return len(next(iter(columns.values())))


def append_columns(path: str, columns: Columns, row_names: Iterable[object] = ()) -> None:
    """Append `columns` to the frame file at `path`. A new file starts with the row count and `row_names`."""
    with open(path, "ab") as file:
        if file.tell() == 0:
            file.write(struct.pack("d", get_row_count(columns)) + encode_strings(row_names))
        for name, values in columns.items():
            file.write(encode_strings([name]) + encode_strings(["double"]))
            file.write(np.asarray(values, float).tobytes())


def write_record(path: str, record: dict[str, Any]) -> None:
    statement_id = os.environ.get("REFEREE_STATEMENT")
    with open(path, "w", encoding="utf-8") as file:
        json.dump({**record, "traced_statement": statement_id and int(statement_id)}, file)


def create_model_directory() -> str | None:
    """Return the directory for the next model.

    Return None, and count the model in /capture/dropped, if there are too many in total or from this call
    site, as in a bootstrap.
    """
    global model_number
    current_site.model_count += 1
    while current_site.model_count <= MAX_MODELS_PER_CALL_SITE and model_number < MAX_MODEL_COUNT:
        model_number += 1
        directory = f"{CAPTURE_DIRECTORY}/{model_number}"
        try:
            os.mkdir(directory)
        except FileExistsError:
            continue  # Another process took this number.
        return directory
    increment_counter("dropped")
    return None


def write_model(directory: str, model: dict[str, Any], columns: Columns, row_names: Any = None) -> None:
    """Write `model`, which has the fields of CapturedModel, and the `columns` that its formula names."""
    if columns and len(columns) * model["n"] <= MAX_CELL_COUNT:
        has_row_names = row_names is not None and len(row_names) < MAX_ROW_NAME_COUNT
        append_columns(f"{directory}/rows.frame", columns, row_names if has_row_names else ())
    write_record(f"{directory}/model.json", {"formula": "", "errors": [], **model})


def write_error_set(directory: str | None, source: str, clusters: Any = None, **values: Any) -> None:
    """Add a set of standard errors, computed by the call `source`, to the model in `directory`.

    `values` may have std_error, statistic, p, df and df2, each with one element for each term. `clusters` has
    a row for each observation and a column for each cluster dimension.
    """
    if directory is None:
        return
    number = 1 + sum(re.fullmatch(r"\d+\.json", name) is not None for name in os.listdir(directory))
    error_set: dict[str, Any] = {"source": source}
    for key in ("std_error", "statistic", "p", "df", "df2"):
        error_set[key] = to_json_numbers(values.get(key))
    if clusters is not None and os.path.exists(f"{directory}/rows.frame"):
        dimensions = np.asarray(clusters).reshape(len(clusters), -1).T
        columns = {
            f"cluster{index}": np.unique(cluster_ids, return_inverse=True)[1]
            for index, cluster_ids in enumerate(dimensions, 1)
        }
        append_columns(shutil.copy(f"{directory}/rows.frame", f"{directory}/{number}.frame"), columns)
        error_set["cluster"] = " + ".join(columns)
    write_record(f"{directory}/{number}.json", error_set)

"""In a canary run, changes the data of binary files as they are read.

The changes are those that plan-canary's editable_table.cpp makes to text files. run-case's read_changes.cpp
writes the request to /canary, and reads the report in /capture/changes.
"""

from __future__ import annotations

import functools
import json
import os
import re
from typing import Any

from referee_hooks import tables
from referee_hooks.capture import CAPTURE_DIRECTORY, np

REQUEST_DIRECTORY = "/canary"
MAX_SAMPLED_ROW_COUNT = 20_000
MIN_DATA_ROW_COUNT = 8
MAX_PROTECTED_ROW_COUNT = 200
# working_copy.cpp gives every file of the package this modification time.
SOURCE_MODIFICATION_TIME = 946_684_800
KEY_COLUMN_PATTERN = r"(?i)^(?:|\.\.\.1|index|key|name)$|(?:^|[_. ])id$|(?-i:[a-z](?:Id|ID))$"


@functools.lru_cache
def read_request_lines(name: str) -> list[list[str]]:
    """Return the tab-separated fields of each line of /canary/NAME, or no lines outside a canary run."""
    if not os.path.isdir(REQUEST_DIRECTORY):
        return []
    with open(f"{REQUEST_DIRECTORY}/{name}", encoding="utf-8") as file:
        return [line.rstrip("\n").split("\t") for line in file]


def find_requested_path(source: Any) -> str | None:
    """Return the absolute path of `source`, a path, a file or an ExcelFile, if its data are to be changed."""
    for attribute in ("_io", "io", "name"):
        if not isinstance(source, (str, os.PathLike)) or hasattr(source, "sheet_names"):
            source = getattr(source, attribute, source)
    if not isinstance(source, (str, os.PathLike)):
        return None
    path = os.path.realpath(source)
    is_requested = [path] in read_request_lines("files") and os.path.getmtime(
        path
    ) == SOURCE_MODIFICATION_TIME
    return str(path) if is_requested else None


def plan_column_change(column: Any, changes_extremes: bool) -> tuple[Any, int]:
    """Return the positions of the rows to change, and the position of the row that has their new value."""
    is_numeric = getattr(column.dtype, "kind", "O") in "iuf"
    if is_numeric:
        values = column.to_numpy(float, na_value=np.nan)
    else:
        values = np.where(column.isna(), np.nan, column.factorize(sort=True)[0])
    is_present = ~np.isnan(values)
    sampled_rows = np.flatnonzero(is_present[:MAX_SAMPLED_ROW_COUNT])
    sampled_rows = sampled_rows[np.argsort(values[sampled_rows], kind="stable")]
    sample, count = values[sampled_rows], len(sampled_rows)
    if count == 0:
        return sampled_rows, 0
    ranks = [(count - 1) * 3 // 4] * changes_extremes + [(count - 1) * 9 // 10]
    rank = next((rank for rank in ranks if sample[rank] != sample[count // 2]), count - 1)
    is_selected = (np.arange(len(values)) + 2) * 0.6180339887 % 1 < 0.36
    tail_count = count // 10 + 1
    if changes_extremes and is_numeric and count > 2 * tail_count:
        is_selected |= (values < sample[tail_count]) | (values > sample[count - 1 - tail_count])
    if is_numeric and len(values) <= MAX_PROTECTED_ROW_COUNT:
        for low, high in read_request_lines("protected"):
            is_selected &= (abs(values) < float(low)) | (abs(values) > float(high))
    return np.flatnonzero(is_selected & is_present & (values != sample[rank])), sampled_rows[rank]


def select_changed_columns(data: Any, names: list[str]) -> list[int]:
    """Return the position of the first variable of each list that `data` has.

    Without lists, return the positions of all columns except keys.
    """
    variable_lists = read_request_lines("variables")
    if variable_lists:
        present_lists = ([name for name in variables if name in names] for variables in variable_lists)
        return sorted({names.index(variables[0]) for variables in present_lists if variables})
    return [
        index
        for index, name in enumerate(names)
        if not (re.search(KEY_COLUMN_PATTERN, name) and data.iloc[:, index].is_unique)
    ]


def change_columns(data: Any, path: str) -> Any:
    """Return a changed copy of the DataFrame `data`, or `data` itself if it may hold stored results."""
    names = [str(name) for name in data.columns]
    result_pattern = read_request_lines("result_column_pattern")[0][0]
    if len(data) < MIN_DATA_ROW_COUNT or any(re.search(result_pattern, name) for name in names):
        return data
    changed = data.copy()
    for index in select_changed_columns(data, names):
        try:
            rows, source_row = plan_column_change(data.iloc[:, index], not read_request_lines("variables"))
        except TypeError:
            continue  # Its values cannot be hashed or sorted.
        if len(rows) == 0:
            continue
        changed.iloc[rows, index] = data.iloc[source_row, index]
        change = {"file": os.path.relpath(path, "/work"), "column": names[index], "rows": len(rows)}
        with open(f"{CAPTURE_DIRECTORY}/changes", "ab", buffering=0) as file:
            file.write(json.dumps(change).encode() + b"\n")
    return changed


def process_value(value: Any, path: str | None) -> Any:
    """Process a DataFrame, or those in a dict or tuple. `path` is None if they are not to be changed."""
    if hasattr(value, "iloc") and value.ndim == 2:
        tables.input_column_names.update(map(str, value.columns))
        return value if path is None else change_columns(value, path)
    if type(value) is tuple:
        return tuple(process_value(item, path) for item in value)
    if isinstance(value, dict):
        value.update({key: process_value(item, path) for key, item in value.items() if hasattr(item, "iloc")})
    return value


def process_input(result: Any, arguments: dict[str, Any]) -> Any:
    """A hook for a function whose first argument is a file and which returns its data."""
    path = find_requested_path(next(iter(arguments.values()))) if read_request_lines("files") else None
    processed = process_value(result, path)
    return None if path is None else processed

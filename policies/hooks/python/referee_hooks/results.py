"""Appends the results of models, tests and tables to /capture/results.

Each line is one JSON object, as run-case's captured_results.cpp reads them. Each process has its own file,
named by its start time.
"""

from __future__ import annotations

import json
import operator
import os
import time
from collections.abc import Iterable
from typing import Any

from referee_hooks import unseeded
from referee_hooks.capture import CAPTURE_DIRECTORY, get_call_site, increment_counter, np, to_json_numbers

MAX_RESULT_COUNT = 10_000
MAX_RESULTS_PER_CALL_SITE = 2_000
MAX_REPLICATE_COUNT = 20
MAX_ROW_COUNT = 500

paths_by_process_id: dict[int, str] = {}
result_count = 0


def count_replicates(signature: Iterable[object]) -> int:
    """Return how many results with `signature` the call site has computed with random draws between them."""
    replicates = get_call_site().replicates
    key, state = str(signature), unseeded.get_generator_states()
    previous_state, count = replicates.get(key, (state, 0))
    count += previous_state != state
    replicates[key] = (state, count)
    return count


def reserve_result(signature: Iterable[object], is_counted: bool = True) -> bool:
    """Return True if the running hook may write a result whose outcome and labels are `signature`.

    Otherwise, if `is_counted` is True, count the result in /capture/dropped_results.
    """
    global result_count
    site = get_call_site()
    has_capacity = result_count < MAX_RESULT_COUNT and site.result_count < MAX_RESULTS_PER_CALL_SITE
    if has_capacity and count_replicates(signature) < MAX_REPLICATE_COUNT:
        site.consecutive_drop_count = 0
        site.result_count += 1
        result_count += 1
        return True
    if is_counted:
        site.consecutive_drop_count += 1
        increment_counter("dropped_results")
    return False


def make_value_key(values: Any) -> str:
    """Return a checksum of the numbers `values`, which ignores rounding errors in their last digits."""
    numbers = [number for number in to_json_numbers(values) if number is not None]
    return f"{sum(numbers):.10g} {sum(abs(number) / rank for rank, number in enumerate(numbers, 1)):.10g}"


def collect_attributes(source: Any, attributes_by_name: dict[str, str]) -> dict[str, Any]:
    """Return the attributes of `source` by their new names, except those that are None or raise an error."""
    values = {}
    for name, attribute in attributes_by_name.items():
        try:
            value = operator.attrgetter(attribute)(source)
        except Exception:
            continue
        if value is not None:
            values[name] = value
    return values


def describe_outcome(outcomes: Any) -> dict[str, Any]:
    values = np.squeeze(np.asarray(outcomes))
    if values.ndim != 1 or values.dtype.kind not in "biuf":
        return {}
    return {"outcome_mean": values.mean(), "outcome_sd": values.std(ddof=1)}


def format_label(label: object) -> str:
    """Join the levels of a MultiIndex label with spaces."""
    return " ".join(map(str, label)).strip() if isinstance(label, tuple) else str(label)


def write_result(kind: str, labels: Iterable[object], columns: Any, description: dict[str, Any]) -> None:
    """Write a table. `columns` is a dict, or a list of pairs, of a heading and a number for each of `labels`.

    `description` has further fields of ResultLine, with `statistics` as a dict.
    """
    pairs = list(columns.items() if isinstance(columns, dict) else columns)
    statistics = {
        name: value for name, value in description.get("statistics", {}).items() if np.size(value) == 1
    }
    site = get_call_site()
    statement_id = os.environ.get("REFEREE_STATEMENT")
    record = {
        "is_fit": False,
        "fit_key": "",
        **description,
        "kind": kind,
        "file": site.file,
        "line": site.line,
        "traced_statement": int(statement_id) if statement_id else None,
        "labels": [format_label(label) for label in labels][:MAX_ROW_COUNT],
        "columns": [format_label(heading) for heading, _ in pairs],
        "values": [number for _, values in pairs for number in to_json_numbers(values)[:MAX_ROW_COUNT]],
        "statistic_names": list(statistics),
        "statistics": [to_json_numbers(value)[0] for value in statistics.values()],
    }
    process_id = os.getpid()
    if process_id not in paths_by_process_id:
        paths_by_process_id[process_id] = f"{CAPTURE_DIRECTORY}/results/{time.time_ns() // 1000}-{process_id}"
    with open(paths_by_process_id[process_id], "ab", buffering=0) as file:
        file.write(json.dumps(record).encode() + b"\n")
    # A worker process exits without running the handlers of atexit.
    unseeded.check_draws()


def list_numeric_columns(table: Any) -> list[tuple[object, Any]]:
    """Return the heading and the values of each numeric column of the pandas DataFrame `table`."""
    return [
        (heading, column.to_numpy(float, na_value=np.nan))
        for heading, column in table.items()
        if getattr(column.dtype, "kind", "O") in "iuf"
    ]


def write_data_frame(kind: str, table: Any, description: dict[str, Any]) -> None:
    if reserve_result(list(table.index), is_counted=False):
        write_result(kind, table.index, list_numeric_columns(table), description)

"""Records small pandas tables at full precision, when they are printed or written."""

from __future__ import annotations

import re
from typing import Any

from referee_hooks.capture import get_call_site
from referee_hooks.results import format_label, list_numeric_columns, make_value_key, write_result

MAX_ROW_COUNT = 100
MAX_COLUMN_COUNT = 40
MAX_TABLE_COUNT = 2_000
MAX_TABLES_PER_CALL_SITE = 200
IDENTIFIER_PATTERN = (
    r"(?i)(^|[_. ])(id|e?mail|phone|address|ssn|dob|ip|(first|last|full|sur|user)[_. ]?name|birth\w*)$"
    r"|(?-i:[a-z](Id|ID))$"
)
STATISTIC_LABELS = ("mean", "median", "sd", "std")

# The names of the columns of the data that the process has read.
input_column_names: set[str] = set()
written_keys: set[str] = set()


def may_be_raw_data(table: Any, numeric_names: list[str]) -> bool:
    """Whether the rows of `table` may be observations: it has an identifier, or the columns of an input.

    A correlation matrix and a table of descriptive statistics have those columns too.
    """
    names = [format_label(heading) for heading in table.columns]
    labels = [format_label(label) for label in table.index]
    if names == labels or any(label.lower() in STATISTIC_LABELS for label in labels):
        return False
    if any(re.search(IDENTIFIER_PATTERN, str(name)) for name in (*names, *table.index.names)):
        return True
    input_count = len(input_column_names.intersection(numeric_names))
    return (
        input_count > 1
        or input_count == len(numeric_names)
        or len(input_column_names.intersection(names)) > 3
    )


def make_row_labels(table: Any) -> list[str]:
    """Return each row's index label, unless that is its position, and its text cells, joined by spaces."""
    has_labels = table.index.dtype.kind not in "iu" or table.index.name is not None
    parts = [table.index] if has_labels else []
    parts += [column for _, column in table.items() if getattr(column.dtype, "kind", "O") in "ObU"]
    rows = zip(*parts) if parts else [()] * len(table)
    return [" ".join(format_label(cell) for cell in row)[:200] for row in rows]


def record_table(table: Any, name: str) -> None:
    """Record the DataFrame or Series `table`, which was passed to the method `name`."""
    site = get_call_site()
    site.table_count += 1
    is_over_limit = site.table_count > MAX_TABLES_PER_CALL_SITE or len(written_keys) >= MAX_TABLE_COUNT
    if is_over_limit or not 0 < len(table) <= MAX_ROW_COUNT:
        return
    if table.ndim == 1:
        # An unlabelled Series holds observations, such as residuals.
        if table.index.dtype.kind in "iu" and table.index.name is None:
            return
        table = table.to_frame("" if table.name is None else table.name)
    columns = list_numeric_columns(table) if table.shape[1] <= MAX_COLUMN_COUNT else []
    if not columns or may_be_raw_data(table, [format_label(heading) for heading, _ in columns]):
        return
    key = make_value_key([values for _, values in columns])
    if key not in written_keys:
        written_keys.add(key)
        write_result("table", make_row_labels(table), columns, {"name": name})

"""Hooks the functions of pandas that print, write or read a table."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from referee_hooks.capture import add_hook
from referee_hooks.readers import process_input
from referee_hooks.tables import record_table

if TYPE_CHECKING:
    from referee_hooks.capture import Arguments

OUTPUT_METHODS = ("__repr__", "to_csv", "to_excel", "to_html", "to_latex", "to_markdown", "to_string")
READERS = (
    "ExcelFile.parse",
    "read_csv",
    "read_excel",
    "read_feather",
    "read_parquet",
    "read_pickle",
    "read_sas",
    "read_spss",
    "read_stata",
    "read_table",
)


def capture_table(method_name: str, result: Any, arguments: Arguments) -> None:
    record_table(arguments["self"], method_name)


def capture_styled_table(method_name: str, result: Any, arguments: Arguments) -> None:
    record_table(arguments["self"].data, method_name)


for name in OUTPUT_METHODS:
    add_hook("pandas", f"DataFrame.{name}", partial(capture_table, name))
    add_hook("pandas", f"Series.{name}", partial(capture_table, name))
for name in ("to_excel", "to_html", "to_latex"):
    add_hook("pandas.io.formats.style", f"Styler.{name}", partial(capture_styled_table, name))
for name in READERS:
    add_hook("pandas", name, process_input)

"""export_xls.py WORKBOOK OUTPUT_DIRECTORY: write each sheet as CSV, for common/data/formats/xls.cpp.

A sheet's file is named by its index and has one line for each row. sheets.json lists the sheet names.
"""

import importlib
import json
import re
import sys
from pathlib import Path
from typing import Any

MISSING_LIBRARY_STATUS = 69

try:
    xlrd = importlib.import_module("xlrd")  # It has no type stubs, so mypy rejects an import statement.
except ImportError:
    sys.exit(MISSING_LIBRARY_STATUS)


def format_cell(cell: Any) -> str:
    """Return the cell as a CSV field. A formula gives its stored result, and a date its serial number."""
    if cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
        # Three decimals get a fourth, so that the point cannot be read as a thousands separator.
        return re.sub(r"(\.\d{3})$", r"\g<1>0", repr(cell.value).removesuffix(".0"))
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return "TRUE" if cell.value else "FALSE"
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return str(xlrd.error_text_from_code[cell.value])
    text = re.sub(r"[\t-\r]", " ", cell.value).replace('"', '""')
    return f'"{text}"' if text else ""


def export_workbook(workbook_path: str, output_directory: Path) -> None:
    workbook = xlrd.open_workbook(workbook_path)
    (output_directory / "sheets.json").write_text(json.dumps(workbook.sheet_names()))
    for index, sheet in enumerate(workbook.sheets()):
        with (output_directory / str(index)).open("w", encoding="utf-8") as output:
            output.writelines(",".join(map(format_cell, row)) + "\n" for row in sheet.get_rows())


export_workbook(sys.argv[1], Path(sys.argv[2]))

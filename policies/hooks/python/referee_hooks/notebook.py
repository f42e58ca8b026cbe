"""notebook.py FILE: runs the cells of a notebook or Quarto document, and prints their output.

The outputs stored in the file are never read. Magics and shell escapes are skipped unless they run a script.
"""

from __future__ import annotations

import ast
import json
import os
import re
import shlex
import subprocess
import sys
from types import ModuleType


def display(*values: object, **options: object) -> None:
    for value in values:
        if value is not None:
            print(getattr(value, "data", value) if type(value).__module__.startswith("IPython") else value)


def read_cells(path: str) -> list[tuple[int, str]]:
    """Return the number and the source of each code cell."""
    with open(path, encoding="utf-8-sig") as file:
        text = file.read()
    if not path.lower().endswith(".ipynb"):
        chunks = enumerate(re.findall(r"(?ms)^```+ *\{python.*?\n(.*?)^```", text), 1)
        return [chunk for chunk in chunks if not re.search(r"(?m)^#\| *eval: *false", chunk[1])]
    document = json.loads(text)
    worksheets = document.get("worksheets", [document])  # Only nbformat 3 has worksheets.
    cells = enumerate((cell for worksheet in worksheets for cell in worksheet["cells"]), 1)
    return [
        (number, "".join(cell.get("source", cell.get("input", ""))))
        for number, cell in cells
        if cell["cell_type"] == "code"
    ]


def replace_magics(source: str) -> str:
    """Replace %run and the shell escapes that run a script by calls, and other IPython syntax by `pass`."""
    source = re.sub(
        r"(?m)^([ \t]*)%run +(?:-i +)?(.*)",
        lambda match: f"{match[1]}__run__({match[2]!r})",
        source,
    )
    source = re.sub(
        r"(?m)^([ \t]*)! *((?:python3?|Rscript) +[\w./-]+\.(?:py|[Rr])\b.*)",
        lambda match: f"{match[1]}__run_command__({match[2]!r})",
        source,
    )
    return re.sub(r"(?m)^([ \t]*)(?:%time (.*)|[%!].*|[\w.]+\?+$)", r"\1pass;\2", source)


def parse_cell(source: str, title: str) -> ast.Module:
    """Parse `source`, and pass its final expression, if it has one, to display()."""
    try:
        tree = ast.parse(source, title)
    except SyntaxError:
        tree = ast.parse(replace_magics(source), title)
    if tree.body and isinstance(last_statement := tree.body[-1], ast.Expr):
        last_statement.value = ast.Call(ast.Name("__display__", ast.Load()), [last_statement.value], [])
    return ast.fix_missing_locations(tree)


def run_command(command: str) -> None:
    subprocess.run(re.sub(r"^python\b", "python3", command), shell=True, check=True)


def run_file(command: str) -> None:
    """Implement %run: execute the file in the notebook's namespace."""
    sys.argv = shlex.split(command)
    path = os.path.realpath(sys.argv[0])
    if path.endswith(".ipynb"):
        return run_notebook(path)
    path += "" if path.endswith(".py") else ".py"
    if tracer is None:
        with open(path, "rb") as file:
            code = compile(file.read(), path, "exec", dont_inherit=True)
    else:
        code = tracer.compile_file(path)
    exec(code, vars(notebook))


def run_notebook(path: str) -> None:
    for number, source in read_cells(path):
        if re.match(r"%%(?!time|capture)", source):
            continue
        title = f"<cell {number}>"
        if tracer is None:
            exec(compile(parse_cell(source, title), title, "exec", dont_inherit=True), vars(notebook))
            continue
        location = {"file": path, "cell": number}
        try:
            exec(tracer.compile_traced(parse_cell(source, title), title, location), vars(notebook))
        except SyntaxError as error:
            tracer.record_syntax_error(error, source, location)


# sitecustomize imports it only in a run that skips failed statements.
tracer = sys.modules.get("referee_hooks.tracing")
sys.path[0] = os.getcwd()
notebook = sys.modules["__main__"] = ModuleType("__main__")
vars(notebook).update(display=display, __display__=display, __run__=run_file, __run_command__=run_command)
run_notebook(os.path.realpath(sys.argv[1]))

"""Finds what a statement may read, write and call, from its syntax alone.

StatementEffects in run-case's trace.hpp defines the fields.
"""

from __future__ import annotations

import ast
from typing import Any

DEFINITION_NODES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
MUTATING_METHODS = set("add append clear extend insert pop remove setdefault sort update write".split())
MAX_STRING_LENGTH = 400

# The methods of the classes that the package has defined so far. Any of them may modify its object.
package_method_names: set[str] = set()


def get_base_name(node: ast.AST) -> str | None:
    """Return "x" for x, x.a, x[i] and x.loc[i].b; None for f().a."""
    while isinstance(node, (ast.Attribute, ast.Subscript)):
        node = node.value
    return node.id if isinstance(node, ast.Name) else None


def has_write_mode(call: ast.Call) -> bool:
    # The mode is the second argument of open(), and the first of Path.open().
    positional_arguments = call.args[1:] if isinstance(call.func, ast.Name) else call.args
    modes = [*positional_arguments, *(keyword.value for keyword in call.keywords if keyword.arg == "mode")]
    return any(
        isinstance(mode, ast.Constant) and str(mode.value).strip("bt+") in ("w", "a", "x") for mode in modes
    )


def get_function_name(call: ast.Call) -> str:
    """Return "f" for f() and x.f(), and "open_for_writing" for open() with a mode that writes."""
    name = str(getattr(call.func, "attr", getattr(call.func, "id", "")))
    return "open_for_writing" if name == "open" and has_write_mode(call) else name


class EffectFinder(ast.NodeVisitor):
    def __init__(self) -> None:
        self.reads: set[str] = set()
        self.writes: set[str] = set()
        self.attributes: set[str] = set()
        self.arguments: set[str] = set()
        self.modified: set[str | None] = set()
        self.calls: set[str] = set()
        self.strings: list[str] = []
        self.string_calls: list[str] = []
        self.enclosing_calls: list[str] = []
        self.bound: set[str] = set()  # the names that are certainly assigned at this point
        self.parameters: set[str] | None = None  # of the enclosing function
        self.global_names: set[str] = set()
        self.modifies_arguments = False

    def record_assignment(self, name: str) -> None:
        if self.parameters is None or name in self.global_names:
            self.writes.add(name)
        self.bound.add(name)

    def record_modification(self, node: ast.AST) -> None:
        name = get_base_name(node)
        self.modified.add(name)
        if self.parameters is not None and name in self.parameters - {"self"}:
            self.modifies_arguments = True
        elif name is not None and (self.parameters is None or name not in self.bound):
            self.writes.add(name)

    def visit_conditionally(self, *nodes: ast.AST | None) -> None:
        """Visit `nodes`, which may not be executed, so the names that they bind are discarded."""
        bound = set(self.bound)
        for node in filter(None, nodes):
            self.visit(node)
        self.bound = bound

    def visit_Name(self, node: ast.Name) -> None:
        if not isinstance(node.ctx, ast.Load):
            self.record_assignment(node.id)
        elif node.id not in self.bound:
            self.reads.add(node.id)

    def visit_Attribute(self, node: ast.Attribute | ast.Subscript) -> None:
        if not isinstance(node.ctx, ast.Load):
            self.record_modification(node)
        elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            self.attributes.add(node.attr)
        self.generic_visit(node)

    visit_Subscript = visit_Attribute

    def visit_Constant(self, node: ast.Constant) -> None:
        if isinstance(node.value, str) and len(node.value) < MAX_STRING_LENGTH:
            self.strings.append(node.value)
            self.string_calls.append(" ".join(self.enclosing_calls))

    def visit_Assign(self, node: ast.Assign) -> None:
        for child in (node.value, *node.targets):
            self.visit(child)

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        if isinstance(node.target, ast.Name) and node.target.id not in self.bound:
            self.reads.add(node.target.id)
        self.visit(node.value)
        self.visit(node.target)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> None:
        if node.value is not None:
            self.visit(node.value)
            self.visit(node.target)

    def visit_Call(self, node: ast.Call) -> None:
        name = get_function_name(node)
        self.calls.add(name)
        has_inplace_keyword = any(keyword.arg == "inplace" for keyword in node.keywords)
        may_modify_object = has_inplace_keyword or name in package_method_names or name in MUTATING_METHODS
        if isinstance(node.func, ast.Attribute) and may_modify_object:
            self.record_modification(node.func)
        self.visit(node.func)
        self.enclosing_calls.append(name)
        for argument in (*node.args, *node.keywords):
            self.visit(argument)
        self.enclosing_calls.pop()
        values = (*node.args, *(keyword.value for keyword in node.keywords))
        self.arguments.update(value.id for value in values if isinstance(value, ast.Name))

    def visit_Expr(self, node: ast.Expr) -> None:
        # `model.fit()` changes `model`; `result = ols(...).fit()` does not change `ols`.
        call = node.value
        if isinstance(call, ast.Call) and get_function_name(call).startswith(("fit", "set_params")):
            self.record_modification(call.func)
        self.generic_visit(node)

    def visit_Import(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            if isinstance(node, ast.ImportFrom):
                self.attributes.add(alias.name)
            self.record_assignment(alias.asname or alias.name.partition(".")[0])

    visit_ImportFrom = visit_Import

    def visit_Global(self, node: ast.Global) -> None:
        self.global_names.update(node.names)

    def visit_If(self, node: ast.If | ast.While) -> None:
        self.visit(node.test)
        self.visit_conditionally(*node.body)
        self.visit_conditionally(*node.orelse)

    visit_While = visit_If

    def visit_For(self, node: ast.For) -> None:
        self.visit_conditionally(node.iter, node.target, *node.body, *node.orelse)
        # Modifying the loop variable modifies an element of the iterable.
        if any(get_base_name(target) in self.modified - {None} for target in ast.walk(node.target)):
            for child in ast.walk(node.iter):
                if isinstance(child, ast.Name):
                    self.record_modification(child)

    def visit_Try(self, node: ast.Try) -> None:
        self.calls.add("try")
        self.visit_conditionally(*node.body, *node.orelse)
        self.visit_conditionally(*node.handlers)
        self.visit_conditionally(*node.finalbody)

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.Lambda) -> None:
        outer_scope = self.parameters, set(self.bound)
        self.visit(node.args)
        self.parameters = {child.arg for child in ast.walk(node.args) if isinstance(child, ast.arg)}
        self.bound |= self.parameters
        body: Any = node.body
        self.visit_conditionally(*(body if isinstance(body, list) else [body]))
        self.parameters, self.bound = outer_scope
        if isinstance(node, ast.FunctionDef):
            self.record_assignment(node.name)

    visit_Lambda = visit_FunctionDef

    def visit_ClassDef(self, node: ast.ClassDef) -> None:
        package_method_names.update(child.name for child in node.body if isinstance(child, ast.FunctionDef))
        outer_parameters, self.parameters = self.parameters, set()
        self.visit_conditionally(*node.bases, *node.body)
        self.parameters = outer_parameters
        self.record_assignment(node.name)

    def visit_ListComp(self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp) -> None:
        outer_parameters, self.parameters = self.parameters, self.parameters or set()
        parts = [part for clause in node.generators for part in (clause.iter, clause.target, *clause.ifs)]
        elements = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        self.visit_conditionally(*parts, *elements)
        self.parameters = outer_parameters

    visit_SetComp = visit_GeneratorExp = visit_DictComp = visit_ListComp


def find_effects(statement: ast.stmt) -> dict[str, Any]:
    finder = EffectFinder()
    finder.visit(statement)
    is_lambda = isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Lambda)
    is_import = isinstance(statement, (ast.Import, ast.ImportFrom))
    return {
        "attributes": sorted(finder.attributes),
        "arguments": sorted(finder.arguments),
        "reads": sorted(finder.reads),
        "writes": sorted(finder.writes),
        "overwrites": sorted(finder.bound),
        "calls": sorted(finder.calls),
        "strings": finder.strings,
        "string_calls": finder.string_calls,
        "is_definition": is_lambda or is_import or isinstance(statement, DEFINITION_NODES),
        "is_import": is_import,
        "has_unknown_writes": bool(finder.calls & {"exec", "globals", "__run__"}),
        "modifies_arguments": finder.modifies_arguments,
    }

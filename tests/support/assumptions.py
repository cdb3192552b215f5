"""The numbers in the code that judges kernels: those in named constants, and those in functions."""

import ast
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
PACKAGES = [ROOT / "ncutui/analysis" / name for name in ("findings", "hardware", "workload")]
FACTS = ROOT / "ncutui/analysis/hardware/architectures.py"
# None, one, a pair or a half, percentages, and the conversions between units.
_PLAIN = {0, 1, 2, 100, 1e3, 1e6, 1e9, 1e-3, 1e-6, 1e-9, 1024}


class Number(NamedTuple):
    path: Path
    owner: str  # the constant or function that holds it
    node: ast.Constant

    def __str__(self):
        return f"{self.path.relative_to(ROOT)}:{self.node.lineno}: {self.owner} {self.node.value}"


def modules(paths=PACKAGES):
    return sorted(file for path in paths for file in [*path.rglob("*.py"), path] if file.is_file())


def _numbers_in(tree):
    """An index, the base of `int`, the bits of a byte and a cache's size assume nothing."""
    children = ast.iter_child_nodes(tree)
    match tree:
        case ast.Constant(value) if type(value) in (int, float):
            yield tree
        case ast.Call(ast.Name("lru_cache")):
            children = []
        case ast.Subscript(first) | ast.Call(ast.Name("int"), [first, _]):
            children = [first]
        case ast.BinOp(ast.Constant(8), ast.Mult(), size) if ast.unparse(size).endswith("bytes"):
            children = [size]
    for child in children:
        yield from _numbers_in(child)


def _statements(path):
    return ast.parse(path.read_text(encoding="utf-8")).body


def _is_constant(statement):
    return isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value is not None


def _named_in(path, statement):
    target = statement.targets[0] if isinstance(statement, ast.Assign) else statement.target
    pairs = [(target, statement.value)]
    if isinstance(target, ast.Tuple) and isinstance(statement.value, ast.Tuple):
        pairs = zip(target.elts, statement.value.elts, strict=True)
    return [
        Number(path, ast.unparse(name), node)
        for name, value in pairs
        for node in _numbers_in(value)
        if node.value
    ]


def named_numbers(path):
    """Those in the module's constants, also inside tuples and tables. Zeros have no half."""
    constants = filter(_is_constant, _statements(path))
    return [number for statement in constants for number in _named_in(path, statement)]


def unnamed_numbers(path):
    return [
        Number(path, statement.name, node)
        for statement in _statements(path)
        if isinstance(statement, ast.FunctionDef | ast.ClassDef)
        for node in _numbers_in(statement)
        if node.value not in _PLAIN
    ]


def unexplained_numbers(path):
    """Those with no comment above their constant, or above the run of constants that it is in."""
    lines = path.read_text(encoding="utf-8").splitlines()
    unexplained, explained_until = [], None
    for statement in filter(_is_constant, _statements(path)):
        above = statement.lineno - 1
        numbers = _named_in(path, statement)
        if lines[above - 1].startswith("#") or explained_until == above:
            explained_until = statement.end_lineno
        else:
            unexplained += numbers[:1]
    return unexplained

"""What the text of a Python file says of the frames and the kernels that a report has of it."""

import ast
import warnings
from collections.abc import Iterable, Iterator
from functools import lru_cache

from ncutui.model.stacks import PYTHON, StackFrame

_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
# CuPy's makers of kernels, each with the position of its argument `name`, and that one's default.
_GENERATING = {"ElementwiseKernel": (3, "kernel"), "ReductionKernel": (6, "reduce_kernel")}
_RAW = {"RawKernel": (1, ""), "get_function": (0, "")}


def _nodes(lines: tuple[str, ...]) -> list[ast.AST]:
    """Lists the nodes of a file. One that this Python cannot parse has none."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return list(ast.walk(ast.parse("\n".join(lines))))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []


@lru_cache(maxsize=16)
def _definitions(lines: tuple[str, ...]) -> list[tuple[str, range]] | None:
    """Lists each function and class with its lines, or gives None if that cannot be told."""
    nodes = _nodes(lines)
    found = [
        (node.name, range(min(it.lineno for it in (node, *node.decorator_list)), last + 1))
        for node in nodes
        if isinstance(node, _Definition) and (last := node.end_lineno)
    ]
    return found if nodes else None


def misplaced_frame(frames: Iterable[StackFrame], lines: tuple[str, ...]) -> StackFrame | None:
    """Finds a frame that cannot be of this text: its line is no code of its function."""
    for frame in (each for each in frames if each.language == PYTHON and each.line):
        if "".join(lines[frame.line - 1 : frame.line]).strip()[:1] in ("", "#"):
            return frame
        # A module, a lambda and a comprehension have names such as `<module>`.
        if (name := frame.function.rpartition(".")[2]).isidentifier():
            known = _definitions(lines)
            if known is not None and not any(name == it and frame.line in at for it, at in known):
                return frame
    return None


def _called(node: ast.AST) -> str:
    """Gives the last name of what is called: `fuse` for `cp.fuse` and for `fuse()`."""
    callee = node.func if isinstance(node, ast.Call) else node
    return str(getattr(callee, "attr", getattr(callee, "id", "")))


def _name_in(node: ast.AST, keyword: str, position: int | None, default: str) -> str:
    """Reads a call's argument that names a kernel. One that is worked out at run time is blank."""
    if not isinstance(node, ast.Call):
        return default
    given = [each.value for each in node.keywords if each.arg == keyword]
    given += [] if position is None else node.args[position : position + 1]
    return str(getattr(given[0], "value", "")) if given else default


def _made(nodes: Iterable[ast.AST], makers: dict[str, tuple[int, str]]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.Call) and (maker := makers.get(_called(node))):
            yield _name_in(node, "name", *maker)


@lru_cache(maxsize=64)
def cupy_kernels(lines: tuple[str, ...]) -> frozenset[str]:
    """Names the kernels that a file has CuPy generate: elementwise, reducing and fused ones."""
    nodes = _nodes(lines) if any("cupy" in line for line in lines) else []
    fused = (
        _name_in(decorator, "kernel_name", None, node.name)
        for node in nodes
        if isinstance(node, ast.FunctionDef)
        for decorator in node.decorator_list
        if _called(decorator) == "fuse"
    )
    return frozenset({*_made(nodes, _GENERATING), *fused} - {*_made(nodes, _RAW)})

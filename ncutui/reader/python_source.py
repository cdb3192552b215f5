"""Checking a Python file against the frames that a report has of it."""

import ast
import warnings
from collections.abc import Iterable
from functools import lru_cache

from ncutui.model.stacks import PYTHON, StackFrame

_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


@lru_cache(maxsize=16)
def _definitions(lines: tuple[str, ...]) -> list[tuple[str, range]] | None:
    """Lists each function and class with its lines, or gives None if this Python cannot tell."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse("\n".join(lines))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    return [
        (node.name, range(min(it.lineno for it in (node, *node.decorator_list)), last + 1))
        for node in ast.walk(tree)
        if isinstance(node, _Definition) and (last := node.end_lineno)
    ]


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

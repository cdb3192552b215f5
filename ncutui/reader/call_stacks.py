"""The host's call stacks at a launch, and the one frame that says where it was launched."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from ncutui.model.libraries import portable
from ncutui.model.names import short_name
from ncutui.model.origins import OriginRules
from ncutui.model.report import StackFrame
from ncutui.model.text import decode, file_name
from ncutui.reader.format.record import Record

# Python's own modules, installed packages, and code that a framework generated.
_INSTALLED = re.compile(r"/(site|dist)-packages/|/lib/python[\d.]*/|/torchinductor_[^/]*/|^<frozen")
# The driver, the runtime, the profiler, and the stubs that nvcc writes around a launch.
_RUNTIME_MODULE = re.compile(r"(lib)?(cuda|cudart|nvcuda|nvoptix|nvperf)(64|[-._])")
_RUNTIME_FUNCTION = re.compile(r"_*(cuda|cu|optix)[A-Z]|_*(lib)?cudart|__(wrapper__)?device_stub")


def read_stack(record: Record) -> list[StackFrame]:
    """The Python frames and then the native ones, each from the innermost."""
    stacks = {"Python": record.message.python_stack, "native": record.message.native_stack}
    return [
        StackFrame(language, decode(frame.function), decode(frame.file or frame.module), frame.line)
        for language, stack in stacks.items()
        for frame in stack.frames
    ]


def call_site(record: Record, kernel: str, rules: OriginRules) -> str:
    """The innermost frame that is most surely the user's, as "function file:line"."""
    frame = next(_candidates(record.message, kernel, rules), None)
    if frame is None:
        return ""
    where = file_name(decode(frame.file or frame.module)) + (f":{frame.line}" if frame.line else "")
    return f"{short_name(decode(frame.function))} {where}".strip()


def _candidates(message: Any, kernel: str, rules: OriginRules) -> Iterator[Any]:
    python = message.python_stack.frames
    yield from (frame for frame in python if _is_users(frame.file, rules, installed=False))
    yield from (frame for frame in python if _is_users(frame.file, rules, installed=True))
    native = [frame for frame in message.native_stack.frames if _is_caller(frame, kernel)]
    for frame in native:
        if frame.file and not rules.file_is_library(decode(frame.file)):
            yield frame
    yield from native


@lru_cache(maxsize=1024)
def _is_users(recorded: bytes, rules: OriginRules, installed: bool) -> bool:
    path = decode(recorded)
    return not rules.file_is_library(path) and (
        installed or bool(rules.for_file(path)) or not _INSTALLED.search(portable(path))
    )


def _is_caller(frame: Any, kernel: str) -> bool:
    """The host has a stub of the kernel's own name, which all of its launches pass through."""
    function = short_name(decode(frame.function))
    return bool(function) and not (
        _RUNTIME_MODULE.match(file_name(decode(frame.module)))
        or _RUNTIME_FUNCTION.match(function)
        or function == short_name(kernel)
    )

"""The host's call stacks at a launch."""

from functools import lru_cache
from typing import Any

from ncutui.model.origins import OriginRules
from ncutui.model.stacks import NATIVE, PYTHON, StackFrame, users_frames
from ncutui.model.text import decode
from ncutui.reader.format.record import Record
from ncutui.reader.format.schema import parse


def _frames(language: str, stack: Any) -> list[StackFrame]:
    return [
        StackFrame(
            language,
            decode(frame.function),
            decode(frame.file or frame.module),
            frame.line if frame.file else 0,
            decode(frame.module),
        )
        for frame in stack.frames
    ]


def read_stack(record: Record) -> list[StackFrame]:
    """Reads the Python frames and then the native ones, each from the innermost."""
    message = record.message
    return _frames(PYTHON, message.python_stack) + _frames(NATIVE, message.native_stack)


def read_callers(record: Record, kernel: str, rules: OriginRules) -> tuple[StackFrame, ...]:
    """Reads the frames that are the user's, the innermost first."""
    python, native = record.message.python_stack, record.message.native_stack
    if not (python.frames or native.frames):
        return ()
    return _callers(python.SerializeToString(), native.SerializeToString(), kernel, rules)


@lru_cache(maxsize=1024)
def _callers(
    python: bytes, native: bytes, kernel: str, rules: OriginRules
) -> tuple[StackFrame, ...]:
    """A loop launches from the same stack many times, so each is judged once."""
    stack = _frames(PYTHON, parse("Stack", python)) + _frames(NATIVE, parse("Stack", native))
    return users_frames(stack, kernel, rules)

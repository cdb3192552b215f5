"""Data goes to stdout, and everything else to stderr."""

import os
import shutil
import sys

from ncutui.model.errors import WriteError
from ncutui.model.text import visible

_MAX_WARNINGS = 20


def say(message: str) -> None:
    print(visible(message), file=sys.stderr)


class Warnings:
    """Says each warning once, however many results it applies to."""

    def __init__(self) -> None:
        self._said: set[str] = set()

    def __call__(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            if len(self._said) <= _MAX_WARNINGS:
                say(f"ncutui: warning: {message}")
            elif len(self._said) == _MAX_WARNINGS + 1:
                say("ncutui: further warnings are left out; `ncutui check` lists what is missing")


def terminal_width() -> int | None:
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else None


def write(data: bytes) -> None:
    try:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    except OSError as error:
        # Python flushes again at exit, which must not fail a second time.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise WriteError(f"cannot write to stdout: {error.strerror}") from None


def write_text(text: str, ascii_only: bool) -> None:
    write(text.encode("ascii" if ascii_only else "utf-8", errors="replace"))

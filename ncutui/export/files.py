"""Writing an export so that a failure loses nothing."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterable
from pathlib import Path

from ncutui.model.errors import WriteError
from ncutui.model.formats import FORMAT_BY_SUFFIX, REPORT_SUFFIXES
from ncutui.model.text import visible


def format_for(path: Path) -> str:
    return FORMAT_BY_SUFFIX.get(path.suffix.lower(), "csv")


def write(path: Path, data: bytes, reports: Iterable[Path]) -> None:
    """The file is replaced whole or not at all, and never if it is a report."""
    try:
        exists = path.exists()
        named_like_report = path.resolve().suffix.lower() in REPORT_SUFFIXES
        if named_like_report or (exists and any(map(path.samefile, filter(Path.exists, reports)))):
            raise WriteError(visible(f"will not write to {path}: ncutui never modifies a report"))
        if exists and not path.is_file():
            path.write_bytes(data)  # a pipe or a device cannot be replaced
        else:
            _replace(path.resolve(), data, exists)
    except BrokenPipeError:
        raise
    except (OSError, ValueError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise WriteError(visible(f"cannot write {path}: {cause}")) from None


def _replace(target: Path, data: bytes, exists: bool) -> None:
    if exists and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    draft = target.with_name(f".ncutui-{secrets.token_hex(8)}")
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if exists:
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)

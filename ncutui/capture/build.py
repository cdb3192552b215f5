"""Running the user's build command, the only one that goes through a shell."""

import re
import sys
import tempfile
from contextlib import suppress

from ncutui.capture import processes
from ncutui.model.errors import CaptureError
from ncutui.model.text import decode

_COLOUR = re.compile(rb"\x1b\[[0-9;]*[mK]")


def build(command: str) -> None:
    """Runs the build. Its output goes to stderr as it comes, and into the error if it fails."""
    printed = bytearray()
    with tempfile.NamedTemporaryFile("ab") as output, open(output.name, "rb") as reader:  # noqa: PTH123

        def pass_on() -> None:
            data = reader.read()
            printed.extend(data)
            with suppress(OSError, AttributeError):  # stderr can be closed
                sys.stderr.buffer.write(data)
                sys.stderr.buffer.flush()

        code = processes.run(["/bin/sh", "-c", command], pass_on, output)
    if code:
        lines = [decode(line) for line in _COLOUR.sub(b"", printed).splitlines()]
        raise CaptureError(f"the build failed with code {code}, so nothing was captured.", lines)

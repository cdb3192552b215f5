"""What to tell the user when a temporary file cannot be written."""

import errno
import tempfile


def why_unwritable(error: OSError) -> str:
    """The folder, the cause and the cure, to follow words such as "cannot write into"."""
    # `gettempdir` would raise again if it has found no folder that takes a file.
    folder = tempfile.tempdir or "a temporary folder"
    too_large = error.errno == errno.EFBIG
    cure = "raise `ulimit -f`" if too_large else "set TMPDIR to a folder with more room"
    return f"{folder}: {error.strerror}; {cure}"

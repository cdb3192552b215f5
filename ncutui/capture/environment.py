"""The settings that make compilers inside the program keep its source, lines and tuning.

None of them changes the code that is compiled.
"""

import os
from pathlib import Path

# Triton then runs in the capture the configuration that won in the survey, and tries no others.
_UNLESS_SET = dict.fromkeys(
    ("CUPY_CACHE_SAVE_CUDA_SOURCE", "CUTE_DSL_LINEINFO", "TRITON_CACHE_AUTOTUNING"), "1"
)


def cupy_sources() -> Path:
    """Names the folder in which CuPy saves the source of what it compiles during a recording.

    CuPy saves none for a kernel that it finds in its cache, so recordings have a cache of their own
    inside the usual one. Only CuPy creates it.
    """
    usual = Path(os.path.expanduser(os.getenv("CUPY_CACHE_DIR") or "~/.cupy/kernel_cache"))
    is_read_only = os.path.exists(usual) and not os.access(usual, os.W_OK)
    return usual if is_read_only else usual / "with_source"


def settings() -> dict[str, str]:
    """Returns what the program's environment gets. The user's own values stay."""
    unset = {name: value for name, value in _UNLESS_SET.items() if name not in os.environ}
    return unset | {"CUPY_CACHE_DIR": str(cupy_sources())}

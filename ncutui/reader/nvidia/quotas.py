"""How many workers fit the CPU and memory that a container or a batch job is allowed."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import polars as pl

from ncutui.reader.nvidia.pool import MAX_WORKER_BYTES

_MOST_WORKERS = 8
# The rest is for ncutui itself, and for whatever else runs under the same limit.
_WORKERS_SHARE_OF_MEMORY = 0.5


def _memory_limits(root: Path) -> Iterator[int]:
    """The limits of this process's control groups, and of the groups above them."""
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            # Version 2 has one tree, which names no controller. Version 1 has one for each.
            name = "memory.limit_in_bytes" if controllers else "memory.max"
            own = Path(group.lstrip("/"))
            for folder in (own, *own.parents):
                # A group without a limit has no such file, or has "max" in it.
                with suppress(OSError, ValueError):
                    yield int((root / "sys/fs/cgroup" / controllers / folder / name).read_text())


def affordable_workers(root: Path = Path("/")) -> int:
    """The size of polars's thread pool follows the CPU affinity and the CPU quota."""
    fitting = (
        int(limit * _WORKERS_SHARE_OF_MEMORY) // MAX_WORKER_BYTES for limit in _memory_limits(root)
    )
    return max(1, min(_MOST_WORKERS, pl.thread_pool_size(), *fitting))

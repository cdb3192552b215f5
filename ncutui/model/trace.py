"""What a trace holds besides its launches: when the GPU worked, and what the host did meanwhile."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True, eq=False)
class Trace:
    """Frames of events, each in the order of `start`. That and `end` are in nanoseconds.

    Work on the GPU has the `correlation` of the call that asked for it.
    """

    kernels: pl.DataFrame  # with `correlation`; a row's number is its launch's ID
    copies: pl.DataFrame  # and fills, with `name`, `correlation` and `bytes`
    calls: pl.DataFrame  # to CUDA, with `name`, `correlation` and `thread`
    ranges: pl.DataFrame  # with `name` and `thread`
    operators: pl.DataFrame  # of a framework, with `name` and `thread`
    python_calls: pl.DataFrame  # which torch.profiler records with `with_stack=True`
    host: str
    compute_major: int  # of the GPU's compute capability, or 0
    sms: int = 0  # how many the GPU has, or 0
    was_stopped: bool = False  # whether the program was ended before its time
    launches_left_out: int = 0  # of a run so long that only stretches of it were kept

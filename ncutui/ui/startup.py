"""What the command line hands to the explorer."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from ncutui.model.report import Report, Result
from ncutui.model.view_options import ViewOptions

# Builds and runs the program, and returns the new launches of the result's kernel.
RecordAgain = Callable[[Result], list[Result]]


@dataclass(frozen=True)
class Startup:
    # Opening imports polars, so it is left until the first frame is on screen.
    reports: Mapping[str, Callable[[], Report]]
    reopen: Callable[[Report], Report]
    release: Callable[[Report], None]
    record_again: RecordAgain | None = None  # only `ncutui record` knows what to run
    ask_which: bool = False
    baseline: Callable[[], Report] | None = None
    pairs: Sequence[tuple[str, str]] = ()
    selector: str | None = None
    nvtx: str | None = None
    options: ViewOptions = field(default_factory=ViewOptions)
    warnings: Sequence[str] = ()
    theme: str = "auto"
    ascii: bool = False
    keys: Mapping[str, str] = field(default_factory=dict)

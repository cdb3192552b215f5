"""Errors whose message is fit to show to the user as it is."""

from collections.abc import Sequence

# A program that a signal ends exits with this plus the signal's number.
EXIT_BY_SIGNAL = 128


class NcutuiError(Exception):
    """The base of every expected failure."""


class ReportError(NcutuiError):
    """A report, or a part of one, cannot be read."""


class WriteError(NcutuiError):
    """An export cannot be written."""


class UsageError(NcutuiError):
    """A request makes no sense: a bad selector, setting or combination of options."""


class CaptureError(NcutuiError):
    """A program cannot be built or profiled. `output` is what the failed tool printed."""

    def __init__(self, message: str, output: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.output = output


class InterruptError(NcutuiError):
    """A signal ended a capture."""

    def __init__(self, signal_number: int, kept: str = "") -> None:
        super().__init__(f"interrupted. {kept}" if kept else "interrupted")
        self.signal_number = signal_number

"""Errors whose message is fit to show to the user as it is."""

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

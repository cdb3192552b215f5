"""Errors whose message is fit to show to the user as it is."""


class NcutuiError(Exception):
    """The base of every expected failure."""


class ReportError(NcutuiError):
    """A report, or a part of one, cannot be read."""


class WriteError(NcutuiError):
    """An export cannot be written."""


class UsageError(NcutuiError):
    """A request makes no sense: a bad selector, setting or combination of options."""

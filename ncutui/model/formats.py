"""The kinds of file that ncutui reads and writes."""

from pathlib import Path

REPORT_SUFFIXES = (".ncu-rep", ".ncu-repz", ".nsight-cuprof-report")

FORMATS = ("csv", "json", "markdown", "table", "parquet", "pprof", "folded")
BINARY_FORMATS = ("parquet", "pprof")
STACK_FORMATS = ("pprof", "folded")
FORMAT_BY_SUFFIX = {
    ".csv": "csv",
    ".json": "json",
    ".md": "markdown",
    ".markdown": "markdown",
    ".txt": "table",
    ".parquet": "parquet",
    ".pprof": "pprof",
    ".folded": "folded",
}


def is_trace(path: Path) -> bool:
    """Whether a file is named like a trace. Much else is JSON too, so no folder lists these."""
    name = path.name.lower().removesuffix(".failed")
    return name.endswith(".json") or (name.endswith(".gz") and ".json" in name)

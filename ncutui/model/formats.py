"""The kinds of file that ncutui reads and writes."""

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

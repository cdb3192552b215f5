"""The names of the views and formats, which are part of the command line's contract."""

VIEWS = ("kernel", "origin", "function", "line", "instruction", "inline", "metric", "rule")
DIFF_VIEWS = ("kernel", "function", "line", "metric")

REPORT_SUFFIXES = (".ncu-rep", ".ncu-repz", ".nsight-cuprof-report")

FORMATS = ("csv", "json", "markdown", "table", "parquet")
FORMAT_BY_SUFFIX = {
    ".csv": "csv",
    ".json": "json",
    ".md": "markdown",
    ".markdown": "markdown",
    ".txt": "table",
    ".parquet": "parquet",
}

"""Halve each named number in the code that judges kernels, and list those no test notices.

    python -m tests.benchmarks.assumptions [PATH...]

It works in a scratch copy, and runs only the tests on constructed evidence, which open no report.
"""

import argparse
import importlib.util
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

# Each run is a fork, and so these are imported only once.
import hypothesis.strategies  # noqa: F401
import polars  # noqa: F401
import pytest

from tests.support.assumptions import FACTS, PACKAGES, ROOT, modules, named_numbers

# What a test file has that opens reports or runs `ncu`.
_SLOW = re.compile(
    r"(support\.reports|tests\.benchmarks|subprocess)\b|def test_\w+\([^)]*\b(reports|ncutui)\b"
)
_OPTIONS = ["-x", "-q", "-n0", "--assert=plain", "-p", "no:cacheprovider"]


def _quick_tests():
    folders = [ROOT / "tests" / package.relative_to(ROOT / "ncutui") for package in PACKAGES]
    return [
        path.relative_to(ROOT)
        for path in modules(folders)
        if path.name.startswith("test_") and not _SLOW.search(path.read_text("utf-8"))
    ]


def _passes(scratch, tests, mutated=True):
    sys.stdout.flush()
    if child := os.fork():
        return os.waitpid(child, 0)[1] == 0
    try:
        os.chdir(scratch)
        sys.path.insert(0, str(scratch))
        sys.dont_write_bytecode = mutated
        for name in [name for name in sys.modules if name.partition(".")[0] == "tests"]:
            del sys.modules[name]
        if mutated:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        code = pytest.main([*_OPTIONS, *map(str, tests)])
        sys.stdout.flush()
        os._exit(code)
    finally:
        os._exit(1)


def _halved(source, node):
    """A whole number stays whole, so that a test fails for its value and not for its type."""
    half = node.value // 2 if isinstance(node.value, int) else node.value / 2
    lines = source.splitlines(keepends=True)
    line = lines[node.lineno - 1]
    lines[node.lineno - 1] = b"%s%a%s" % (
        line[: node.col_offset],
        half,
        line[node.end_col_offset :],
    )
    return b"".join(lines)


def _survives(scratch, number, tests):
    copy = scratch / number.path.relative_to(ROOT)
    source, saved = copy.read_bytes(), copy.with_suffix(".saved")
    own = [test for test in tests if test.name == f"test_{copy.name}"]
    others = [test for test in tests if test not in own]
    copy.rename(saved)
    Path(importlib.util.cache_from_source(copy)).unlink(missing_ok=True)
    copy.write_bytes(_halved(source, number.node))
    survives = all(_passes(scratch, group) for group in (own, others) if group)
    saved.replace(copy)
    return survives


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("paths", nargs="*", type=Path, default=PACKAGES, help="modules or folders")
    chosen = modules([path.resolve() for path in parser.parse_args().paths])
    numbers = [number for path in chosen for number in named_numbers(path)]
    assumptions = [number for number in numbers if number.path != FACTS]
    tests, survivors = _quick_tests(), 0
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for name in ("ncutui", "tests"):
            shutil.copytree(ROOT / name, scratch / name)
        shutil.copy(ROOT / "pyproject.toml", scratch)
        if not _passes(scratch, tests, mutated=False):
            sys.exit("The tests fail with nothing halved.")
        for number in assumptions:
            if _survives(scratch, number, tests):
                survivors += 1
                print(number)
    print(f"{survivors} of {len(assumptions)} assumptions survive being halved.")
    if facts := len(numbers) - len(assumptions):
        print(f"Not halved: {facts} facts in {FACTS.name}.")
    sys.exit(bool(survivors))


if __name__ == "__main__":
    main()

"""Holding our disassembly against what ncu_report prints for the untouched file."""

from pathlib import Path

import polars as pl

from tests.support.reference import ncu_report_code
from tests.support.reports import unpacked


def sass_agrees_with_ncu_report(path, results, ptx=True):
    """Returns how many instructions were compared."""
    plain = Path("plain.ncu-rep")
    plain.write_bytes(unpacked(path))
    ours = {
        str(result.id): pl.concat(map(result.report.disassemble, routines))
        for result in results
        if (routines := result.report.profile(result).routines)
    }
    theirs = ncu_report_code(plain, {key: code["address"].to_list() for key, code in ours.items()})
    for key, code in ours.items():
        texts = [[" ".join(text.split()) for text in pair] for pair in theirs[key]]
        assert code["sass"].fill_null("").to_list() == [sass for sass, _ in texts]
        if ptx:
            assert code["ptx"].fill_null("").to_list() == [x.removeprefix("{") for _, x in texts]
    return sum(map(len, ours.values()))

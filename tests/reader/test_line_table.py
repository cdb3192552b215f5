import struct
from contextlib import suppress

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ncutui.analysis.findings import gaps as diagnosis
from ncutui.model.errors import ReportError
from ncutui.model.origins import OriginRules
from ncutui.reader.binary.cubin import Cubin
from ncutui.reader.binary.dwarf_lines import parse_line_table
from ncutui.reader.binary.function_ranges import FunctionRange
from ncutui.reader.binary.line_map import LineMap
from ncutui.reader.binary.module import Module
from tests.support.builder import varint
from tests.support.reports import by, unpacked


def signed(number):
    out = bytearray()
    while not -64 <= number < 64:
        out.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes([*out, number & 0x7F])


def extended(opcode, operands=b""):
    return b"\0" + varint(1 + len(operands)) + bytes([opcode]) + operands


def table(rows, folder=b"/src", names_base=b""):
    """`rows` are (bytes after the row before, line, calling row, callee's offset)."""
    header = b"\1\1\xfb\x0e\x0a\0\1\1\1\1\0\0\0\1" + folder + b"\0\0a.cu\0\1\0\x2a\0" + names_base
    program, line = extended(2, bytes(8)), 1
    for step, number, caller, callee in rows:
        program += extended(144, varint(caller) + varint(callee))
        program += b"\2" + varint(step) + b"\3" + signed(number - line) + b"\1"
        line = number
    body = struct.pack("<HI", 2, len(header)) + header + program + b"\2\x10" + extended(1)
    return struct.pack("<I", len(body)) + body


@st.composite
def rows(draw):
    steps = draw(st.lists(st.tuples(st.integers(0, 5000), st.integers(0, 100_000)), max_size=20))
    return [
        (*step, draw(st.integers(0, n)), draw(st.integers(0, 999))) for n, step in enumerate(steps)
    ]


@given(rows())
def test_rows_survive_a_round_trip(expected):
    parsed = parse_line_table(table(expected))
    (sequence,) = parsed.sequences
    offsets = [0, *(row[0] for row in sequence.rows)]
    found = [(row[0] - offsets[n], *row[2:]) for n, row in enumerate(sequence.rows)]
    assert found == expected
    assert parsed.file_sizes == {"/src/a.cu": 42}


def test_names_base_and_windows_folders():
    data = table([(0, 3, 0, 0), (0, 9, 1, 5)], rb"C:\work", struct.pack("<I", 100))
    assert parse_line_table(data).sequences[0].rows[1] == (0, r"C:\work\a.cu", 9, 1, 105)


@settings(max_examples=400)
@given(rows(), st.data())
def test_any_mutation_parses_or_is_a_clear_error(valid, data):
    mutated = bytearray(table(valid))
    for _ in range(data.draw(st.integers(1, 4))):
        mutated[data.draw(st.integers(0, len(mutated) - 1))] = data.draw(st.integers(0, 255))
    with suppress(ReportError):
        for sequence in parse_line_table(bytes(mutated)).sequences:
            assert all(
                caller <= n and line >= 0 for n, (_, _, line, caller, _) in enumerate(sequence.rows)
            )


def test_a_cut_table_is_an_error():
    with pytest.raises(ReportError, match="longer than the section"):
        parse_line_table(table([(0, 1, 0, 0)])[:-3])


def test_calls_of_one_helper_on_consecutive_lines_stay_apart():
    """nvdisasm prints no new heading here, because the innermost line does not change."""
    calls = [(0, 8, 0, 0), (0, 2, 1, 0), (16, 9, 0, 0), (0, 2, 3, 0), (16, 8, 0, 0), (0, 2, 5, 0)]
    module = Module([])
    module.cubin = Cubin(sequences={1: [(0, parse_line_table(table(calls)).sequences[0])]})
    lines = LineMap(OriginRules())
    lines.add_cubins([FunctionRange("k", 0, 48, module, 1)])
    frame = pl.DataFrame({"address": pl.Series([0, 16, 32], dtype=pl.UInt64), "function": "k"})
    located = lines.locate(frame)
    assert [chain[0]["line"] for chain in located["calls"]] == [8, 9, 8]
    assert located["line"].to_list() == [2, 2, 2]


def test_a_malformed_table_costs_only_the_lines(tmp_path, reports):
    data = unpacked("stalls")
    header = b"\x02\x00\xac\x00\x00\x00\x01\x01\xfb\x0e"
    assert data.count(header) == 1
    (path := tmp_path / "r").write_bytes(data.replace(header, header[:-1] + b"\0"))
    analysis = reports.analysis(path, 5, blame=True)
    assert analysis.located_lines().is_empty()
    assert by(analysis.functions(), "function")["collatz"] == 23_590
    assert analysis.total()["blamed"] > 0
    assert any("line table is malformed" in gap.advice for gap in diagnosis.gaps(analysis.profile))

"""Our reading of a cubin's tables, against pyelftools."""

import io

import pytest
from elftools.elf.elffile import ELFFile
from hypothesis import given
from hypothesis import strategies as st

from ncutui.reader.binary.cubin import read_cubin
from ncutui.reader.binary.elf import Elf
from tests.support.reports import Reports


def cubin_of(name):
    with Reports() as reports:
        report = reports.results(name)[0].report
        return report._modules.of(report._record(0))[0].binary


@pytest.mark.parametrize("name", ["stalls", "stalls_debug"])
def test_tables_equal_pyelftools(name):
    binary = cubin_of(name)
    ours, theirs = Elf(binary), ELFFile(io.BytesIO(binary))
    functions = {
        index: (symbol.name, symbol["st_value"], symbol["st_size"], symbol["st_shndx"])
        for index, symbol in enumerate(theirs.get_section_by_name(".symtab").iter_symbols())
        if symbol["st_info"]["type"] == "STT_FUNC" and isinstance(symbol["st_shndx"], int)
    }
    assert {index: each for index, each in ours.symbols().items() if each.name} == functions
    lines = ours.index[b".debug_line"]
    assert ours.data(lines) == theirs.get_section_by_name(".debug_line").data()
    relocations = theirs.get_section_by_name(".rela.debug_line").iter_relocations()
    expected = [(each["r_offset"], each["r_info_sym"], each["r_addend"]) for each in relocations]
    assert list(ours.relocations(lines)) == expected != []


@pytest.fixture(scope="module")
def small_cubin():
    return cubin_of("odd_text")


@given(st.data())
def test_any_damage_to_the_tables_is_survived(small_cubin, data):
    damaged = bytearray(small_cubin)
    # The file header comes first, and the section headers near the end.
    places = st.integers(4, 63) | st.integers(len(damaged) - 1500, len(damaged) - 1)
    for place in data.draw(st.lists(places, min_size=1, max_size=6)):
        damaged[place] = data.draw(st.integers(0, 255))
    cubin = read_cubin(bytes(damaged))
    assert all(cubin.fingerprint(symbol.section) for symbol in cubin.functions.values())

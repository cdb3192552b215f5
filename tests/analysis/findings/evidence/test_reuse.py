import pytest

from ncutui.analysis.findings.evidence import reuse
from tests.support.evidence import kernel, launch
from tests.support.products import naive_product


def reading(from_dram, allocated=None):
    counters = {
        "dram__bytes_read.sum": from_dram,
        "l1tex__m_xbar2l1tex_read_bytes.sum": 900e6,
        "device__attribute_l2_cache_size": 40e6,
        "profiler__replayer_bytes_mem_accessible.avg": allocated,
    }
    return kernel(None, launch({}, more=counters))


@pytest.mark.parametrize(
    ("from_dram", "allocated", "distinct"),
    [(0.5e6, None, 0.5e6), (0.3e6, None, 40.3e6), (300e6, 100e6, 100e6)],
)
def test_the_data_is_what_dram_delivers_unless_it_was_in_l2_or_came_twice(
    from_dram, allocated, distinct
):
    assert reuse.distinct_bytes(reading(from_dram, allocated)) == pytest.approx(distinct)


def is_product(listing, dram_pct=5):
    return reuse.matrix_product(kernel(listing, launch({"DRAM": dram_pct}))) is not None


@pytest.mark.parametrize(("trips", "found"), [(128, True), (121, False)])
def test_the_sums_of_a_small_filter_are_too_short_for_a_matrix_product(trips, found):
    assert is_product(naive_product(trips=trips)) is found


@pytest.mark.parametrize(("dram_pct", "found"), [(50, True), (53, False)])
def test_a_matrix_product_makes_four_products_of_each_byte(dram_pct, found):
    assert is_product(naive_product(), dram_pct) is found


@pytest.mark.parametrize(("others", "found"), [(2, True), (3, False)])
def test_a_few_products_of_loaded_numbers_among_many_others_are_none(others, found):
    assert is_product(naive_product(more="FMUL R8, R8, R8\n" * others)) is found


def test_addresses_do_not_count_as_other_products():
    assert is_product(naive_product("dp4a", more="IMAD.X R7, R9, 0x1, R7, P2\n" * 8))


def test_the_scores_of_attention_need_registers_beside_its_results():
    listing = "HMMA.16816.F32 R4, R20, R24, RZ\nHMMA.16816.F32 R8, R4, R26, R8"
    assert reuse.accumulators(kernel(listing, launch({}))) == 8

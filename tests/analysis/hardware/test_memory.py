from ncutui.analysis.hardware.memory import memory_table, missing_memory
from ncutui.analysis.hardware.readings import Readings
from tests.support.counters import loads

SHARED = "l1tex__data_pipe_lsu_wavefronts_mem_shared"
# A launch of 1 ms.
COUNTS = {
    "gpu__time_duration.sum": 1_000_000,
    "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum": 1000,
    "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum": 8000,
    "l1tex__t_sectors_pipe_lsu_mem_global_op_ld_lookup_hit.sum": 2000,
    "l1tex__t_requests_pipe_lsu_mem_local_op_ld.sum": 500,
    "l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum": 2000,
    "l1tex__m_xbar2l1tex_read_bytes.sum": 192_000,
    "sass__inst_executed_shared_loads": 100,
    "smsp__inst_executed_op_ldsm.sum": 100,
    f"{SHARED}.sum": 1000,
    f"{SHARED}_op_ld.sum": 800,
    f"{SHARED}_op_st.sum": 150,
    f"{SHARED}_op_atom.sum": 0,
}


def figures(values, *columns, **where):
    return memory_table(Readings(values)).filter(**where).select(columns).rows()


def test_a_kind_of_access_has_its_bytes_rate_waste_and_hits():
    columns = ("bytes", "bytes_per_second", "sectors_per_request", "hit_pct")
    assert figures(COUNTS, *columns, access="global load") == [(256_000, 256e6, 8, 25)]


def test_a_link_is_the_sum_of_its_accesses():
    assert figures(COUNTS, "access", "bytes", "requests", source="l1", target="kernel") == [
        (None, 320_000, 1500),
        ("global load", 256_000, 1000),
        ("local load", 64_000, 500),
    ]


def test_shared_loads_include_matrix_loads_and_no_wavefront_is_lost():
    assert figures(COUNTS, "wavefronts_per_request", access="shared load") == [(4,)]
    assert figures(COUNTS, "wavefronts", access="shared other") == [(50,)]


def test_dram_has_a_link_only_where_it_is_measured():
    assert figures(COUNTS, "bytes", source="dram") == []
    measured = COUNTS | {"dram__bytes_op_read.sum": 96_000} | loads(gpu__dram_throughput=40)
    assert figures(measured, "bytes", "busy_pct", source="dram") == [(96_000, 40)]


def test_throughputs_alone_make_no_table():
    readings = Readings(loads(gpu__dram_throughput=40, lts__throughput=20))
    assert memory_table(readings).is_empty()
    assert "MemoryWorkloadAnalysis" in missing_memory(readings)
    assert missing_memory(Readings(COUNTS)) is None

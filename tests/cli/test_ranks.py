"""Reports that are the ranks of one run, beside those that only look alike."""

import json
from pathlib import Path

import pytest

from tests.support.builder import Builder
from tests.support.explorer import explore

BY_RANK = "ncu -o ranks/r%q{OMPI_COMM_WORLD_RANK} ./app"


def write_ranks(process=lambda rank: {"command": BY_RANK}, bus=lambda rank: 0):
    """Rank 1 computes longest, and the others wait for it in a longer collective."""
    paths = []
    for rank, (solving, waiting) in enumerate(
        [(2000.0, 9000.0), (5000.0, 500.0), (3000.0, 8000.0)]
    ):
        gpu = {"device__attribute_pci_bus_id": bus(rank)}
        builder = Builder().process(**{"pid": 10 + rank, **process(rank)})
        builder.kernel("solve", gpu, duration=solving)
        builder.kernel("ncclDevKernel_AllReduce", gpu, duration=waiting)
        paths.append(builder.save(Path(f"r{rank}.ncu-rep").absolute()))
    return paths


def slowest(ncutui):
    data = json.loads(ncutui("summary", ".", "--format", "json").out)
    return [each["report"] for each in data["reports"] if each["slowest_rank"]]


@pytest.mark.parametrize(
    "run",
    [
        {},
        {"process": lambda rank: {"command": "ncu --export=r%q{SLURM_PROCID} ./app"}},
        {"process": lambda rank: {"command": f"ncu -fo rank_{rank} ./app"}},
        {"process": lambda rank: {"pid": 7, "host": f"node{rank}"}},
        {"process": lambda rank: {}, "bus": lambda rank: rank},
    ],
)
def test_ranks_are_recognised(run, ncutui):
    write_ranks(**run)
    assert slowest(ncutui) == ["r1.ncu-rep"]


@pytest.mark.parametrize(
    "run",
    [
        {"process": lambda rank: {"command": f"ncu -o app-0{rank} ./app --rank8"}},
        {"process": lambda rank: {"command": f"ncu -o v{rank}/rank0 ./app"}},
        {"process": lambda rank: {"command": BY_RANK, "started": 1_700_000_000 + 100 * rank}},
        {"process": lambda rank: {"command": BY_RANK, "started": 0}},
        {"process": lambda rank: {"command": BY_RANK, "program": f"./app {rank}"}},
        {"process": lambda rank: {"command": BY_RANK, "pid": 7}},
    ],
)
def test_runs_that_only_look_alike_are_not(run, ncutui):
    write_ranks(**run)
    assert slowest(ncutui) == []


def test_the_summary_tells_of_the_slowest_rank(ncutui):
    write_ranks()
    opening, _, rest = ncutui("summary", ".").out.partition("\n\n")
    assert opening == (
        "These look like 3 ranks of one run. The slowest is r1.ncu-rep, with 5.00 us in kernels "
        "that compute; the median is 3.00 us, and the least 2.00 us."
    )
    assert rest == ncutui("summary", "r1.ncu-rep").out


async def test_the_explorer_opens_on_the_slowest_rank_and_groups_across_ranks():
    async with explore(*write_ranks(), selector="solve") as ui:
        assert "3 ranks slowest r1.ncu-rep" in ui.words
        assert "▶ 0 r1 solve 5.00 us 90.9%" in ui.words
        await ui.press("1", "x", "z")
        assert "3x ▸ solve 10.0 us 36.4%" in ui.words


async def test_the_explorer_keeps_unrelated_runs_apart():
    async with explore(*write_ranks(lambda rank: {})) as ui:
        assert "3 reports" in ui.words and "slowest" not in ui.words
        assert "0 r0 solve 2.00 us 18.2%" in ui.words
        await ui.press("1", "x", "z")
        assert "1x r0 ▸ solve 2.00 us 18.2%" in ui.words
        assert "1x r1 ▸ solve 5.00 us 90.9%" in ui.words

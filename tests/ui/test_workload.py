import pytest

from tests.support.explorer import explore
from tests.support.traces import TRACES
from tests.support.workloads import PLANAR, saved_report


@pytest.fixture
def eager(tmp_path):
    return saved_report(tmp_path / "eager.ncu-rep", PLANAR)


@pytest.mark.parametrize(
    ("size", "shares"),
    [
        ((160, 45), "Time: elementwise and copies 60% matrix products 40% 2 findings: A then w"),
        ((60, 24), "Time: elementwise 60% matmul 40% 2 findings: A then w"),
    ],
)
async def test_the_explorer_begins_with_where_the_time_goes(eager, size, shares):
    async with explore(eager, size=size) as ui:
        await ui.until(lambda: " ".join(ui.lines[1].split()) == shares)


async def test_w_visits_the_workloads_findings_after_merging_all(eager):
    async with explore(eager, size=(80, 24)) as ui:
        await ui.until("2 findings")
        await ui.press("w")
        assert "could be fused" not in ui.text
        await ui.press("A", "w")
        assert "① Small kernels that could be fused Could save about 35%" in ui.words
        assert "torch.compile" in ui.text
        assert "sees no gaps" in ui.words
        await ui.loaded()
        assert "─ functions ─" not in ui.text, "the lower pane's rows need the room of its details"
        await ui.press("w")
        assert "② Convolutions on channels-first images" in ui.text
        await ui.press("W")
        assert "1 of 2" in ui.text
        await ui.press("escape")
        assert "could be fused" not in ui.text
        assert "─ functions ─" in ui.text
        await ui.press("w", "A")
        assert "could be fused" not in ui.text


async def test_a_filter_by_name_leaves_no_workload(eager):
    async with explore(eager) as ui:
        await ui.until("2 findings")
        await ui.press("1", "/", *"sgemm", "enter")
        await ui.until(lambda: "Time:" not in ui.text)


async def test_a_few_kernels_have_no_such_line():
    async with explore("cases_before") as ui:
        assert "1 Kernels" in ui.lines[1]


async def test_a_trace_begins_with_its_step_and_the_findings_about_the_host():
    async with explore(TRACES / "download.json.gz", size=(80, 24)) as ui:
        await ui.until("Kernels run 33% of a 4.18 ms step")
        await ui.until("Program")
        assert "Saving" not in ui.text
        await ui.press("A", "w")
        assert "① Copies of memory that is not pinned" in ui.words
        assert "without tracing" in ui.words

"""The step's time, and the findings about the host."""

import pytest

from ncutui.analysis.findings.remedies.calls import COMPILE
from ncutui.analysis.workload.pace import pace_of
from ncutui.analysis.workload.stretch import Change, Stretch
from tests.support.traces import TRACES, Recording, timed_savings
from tests.support.workloads import launches as made_up

TIMED = timed_savings()


@pytest.fixture
def pace(reports, tmp_path):
    def of_steps(step, steps=12, first=lambda _: None):
        recording = Recording()
        first(recording)
        for _ in range(steps):
            step(recording)
        return pace_of(reports.results(recording.save(tmp_path / "run.json"))[0].report.survey)

    return of_steps


def savings(pace):
    return {each.finding.kind: each.finding.saving_pct for each in pace.findings}


@pytest.mark.parametrize("name", TIMED)
def test_the_first_finding_is_the_timed_cure_and_has_about_its_saving(name, reports):
    kind, measured = TIMED[name]
    found = savings(pace_of(reports.results(TRACES / f"{name}.json.gz")[0].report.survey))
    assert list(found)[:1] == [kind] * (measured >= 10)
    assert found.get(kind, 0) == pytest.approx(measured, abs=20)


def launching(us, count=6, then=lambda _: None, host_us=0):
    def step(run):
        run.now += host_us
        for number in range(count):
            run.launch(f"kernel{number}", us)
        then(run)

    return step


def test_a_step_has_its_time_and_the_share_in_which_kernels_run(pace):
    found = pace(launching(2, host_us=46))
    assert (found.step_ns, found.kernels_pct) == (100_000, pytest.approx(12))


def test_kernels_that_run_at_once_count_once(pace):
    def step(run):
        for stream in (1, 2):
            run.event("kernel", f"kernel{stream}", run.now + stream, 49, stream=stream)
        run.now += 100

    assert pace(step).kernels_pct == pytest.approx(50)


def test_a_pause_is_no_part_of_a_steps_time(pace):
    pauses = iter([0] * 8 + [1e6] + [0] * 3)

    def pausing(run):
        run.now += next(pauses)

    assert pace(launching(2, then=pausing)).step_ns == 54_000


def test_tiny_launches_count_only_where_the_gpu_waits_for_them(pace):
    assert list(savings(pace(launching(1)))) == ["tiny_launches"]
    assert not pace(launching(1, then=lambda run: run.launch("large", 500))).findings


@pytest.mark.parametrize("name", ["kernel", "at::native::vectorized_elementwise_kernel<4>()"])
@pytest.mark.parametrize("growth", [0, 1])
def test_a_step_whose_shapes_change_is_told_to_fix_them_before_it_makes_a_graph(name, growth, pace):
    sizes = iter(range(100))

    def step(run):
        launching(1)(run)
        run.launch(name, 1, blocks=1 + growth * next(sizes))

    (found,) = pace(step).findings
    assert ("change from step to step" in found.finding.advice) == bool(growth)
    assert ("cache_implementation" in found.finding.advice) == bool(growth and "native" in name)


def test_a_graph_does_not_save_the_programs_own_work(pace):
    assert not pace(launching(1, host_us=2000)).findings


def test_a_wait_counts_only_if_the_gpu_then_runs_dry_for_long(pace):
    def read_back(run):
        run.copy(4, 1)

    assert not pace(launching(500, then=read_back)).findings
    (found,) = pace(launching(500, then=read_back, host_us=3000)).findings
    assert (found.finding.kind, found.finding.saving_pct) == (
        "host_waits",
        pytest.approx(50, abs=2),
    )
    assert found.finding.saving_ns == pytest.approx(3e6, rel=0.02)
    # A host that is far slower than the GPU finds its work done.
    assert not pace(launching(2, then=read_back, host_us=3000)).findings


def test_a_kernel_that_came_with_a_copy_is_not_saved_with_the_wait(pace):
    def optix_launch(run):
        call = {"device": 0, "stream": 7, "correlation": len(run.events) + 2}
        run.event("gpu_memcpy", "Memcpy DtoD (Device -> Device)", run.now + 12, 1, bytes=48, **call)
        run.event("kernel", "optixLaunch", run.now + 20, 450, **call)
        run.gpu_free = run.now + 470
        run.call("cuMemcpyDtoDAsync_v2", 12)
        run.call("cudaDeviceSynchronize", 5, waits=True)
        run.now += 40

    found = pace(optix_launch)
    assert savings(found) == {"host_waits": pytest.approx(100 - found.kernels_pct, abs=2)}


def test_a_wait_for_an_earlier_step_leaves_the_gpu_busy(pace):
    def step(run):
        earlier = run.gpu_free
        launching(500, host_us=1000)(run)
        run.call("cudaEventSynchronize", max(0, earlier - run.now) + 2)

    assert not pace(step).findings


@pytest.mark.parametrize(
    ("calls", "kinds"),
    [
        (["cudaMalloc", "cudaFree"], ["allocation"]),
        (["cuMemAlloc_v2", "cuMemFree_v2"], ["allocation"]),
        (["cudaHostAlloc", "cudaFreeHost"], ["allocation"]),
        (["cudaMalloc"], []),
        (["cudaMallocAsync", "cudaFreeAsync"], []),
    ],
)
def test_memory_must_be_allocated_and_freed_in_each_step(calls, kinds, pace):
    def allocate(run):
        for name in calls:
            run.call(name, 300, waits=name in ("cudaFree", "cuMemFree_v2", "cudaFreeHost"))

    assert list(savings(pace(launching(50, then=allocate)))) == kinds


@pytest.mark.parametrize(
    ("memory", "us", "kinds"),
    [("Pageable", 5000, ["pageable_copies"]), ("Pinned", 5000, []), ("Pageable", 1000, [])],
)
def test_a_copy_counts_if_pinned_memory_would_be_faster(memory, us, kinds, pace):
    step = launching(200, then=lambda run: run.copy(50_000_000, us, memory))
    assert list(savings(pace(step))) == kinds


def test_a_finding_names_its_call_its_operator_and_its_range(reports):
    (found,) = pace_of(reports.results(TRACES / "read_medium.json.gz")[0].report.survey).findings
    assert found.nvtx == "log"
    assert "`cudaStreamSynchronize` under `aten::item` in the range `log`" in found.finding.evidence


def test_the_drivers_calls_within_the_runtimes_and_a_watchdog_change_nothing(pace):
    def with_others(run):
        call = run.events[-1]
        run.event("cuda_driver", "cuLaunchKernel", call["ts"] + 1, 5, correlation=-len(run.events))
        run.events.append({**call, "name": "cudaEventSynchronize", "tid": 9, "dur": 40, "args": {}})

    assert savings(pace(launching(1, then=with_others))) == savings(pace(launching(1)))


@pytest.mark.parametrize(("us", "is_told"), [(400_000, True), (50_000, False)])
def test_a_slow_first_step_is_told_with_the_call_in_which_it_waits(us, is_told, pace):
    def loading(run):
        run.call("cudaMalloc", 900_000)
        run.call("cuModuleLoadData", us)

    first = pace(launching(100), first=loading).first_step
    assert bool(first) is is_told
    assert not first or (first.wait_ns, first.place) == (1000 * us, "in `cuModuleLoadData`")


def test_a_first_step_that_waits_outside_cuda_is_told_by_its_operator(reports):
    first = pace_of(reports.results(TRACES / "cold_start.json.gz")[0].report.survey).first_step
    assert first.place.startswith("in one pause under `aten::conv2d` before")
    assert 0.9 * first.total_ns < first.wait_ns < first.total_ns


def test_a_launch_that_waits_for_room_in_the_queue_is_no_work_of_the_host(pace):
    def step(run):
        for number in range(40):
            run.launch(f"kernel{number}", 100)
            # The call returns only when the GPU has at most 200 launches to go.
            wait_us = max(0, run.gpu_free - 200 * 101 - run.now)
            run.events[-1]["dur"] += wait_us * (number % 4 == 0)
            run.now += wait_us * (number % 4 == 0)

    found = pace(step, steps=100)
    launches = made_up([("kernel", 100)] * 4000)
    halved = dict.fromkeys(range(4000), 50_000)
    change = Change("", "", launches, "", COMPILE, "", halved)
    assert found.model.saving_pct(change, Stretch(launches)) == pytest.approx(50, abs=3)

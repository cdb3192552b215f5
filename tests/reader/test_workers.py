"""The processes that run ncu_report, and the disassembly that they share."""

import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import psutil
import pytest

from ncutui.model.errors import ReportError
from ncutui.model.instructions import DISASSEMBLY
from ncutui.model.selector import select
from ncutui.reader.cache import Cache
from ncutui.reader.nvidia import disassembler, pool
from ncutui.reader.nvidia.worker import Worker
from tests.support.disassembly import sass_agrees_with_ncu_report
from tests.support.explorer import PATIENCE_SECONDS
from tests.support.opening import open_reports
from tests.support.reports import sample, unpacked
from tests.support.workers import kill_every_worker, sabotage

pytestmark = pytest.mark.own_workers


def workers():
    children = psutil.Process().children()
    return [each for each in children if "worker_main" in "".join(each.cmdline())]


def sass_of(result, **options):
    report = result.report
    return [report.disassemble(each, **options) for each in report.profile(result).routines]


@pytest.fixture
def requests(monkeypatch):
    """Each request's worker and name."""
    seen, ask = [], Worker.ask

    def noted(self, excerpt, *request):
        seen.append((self, request[0]))
        return ask(self, excerpt, *request)

    monkeypatch.setattr(Worker, "ask", noted)
    return seen


@pytest.mark.parametrize("name", ["stalls", "lookup_debug"])
def test_sass_and_ptx_equal_ncu_reports(name, reports):
    assert sass_agrees_with_ncu_report(sample(name), reports.results(name)) > 200


def test_launches_share_their_disassembly_and_one_worker(reports, requests):
    results = reports.results("launches")
    for result in results:
        assert sass_of(result)[0].schema == DISASSEMBLY
        assert result.report.describe(result)
    assert sorted(name for _, name in requests) == ["code", "code", "describe"]
    assert len({worker for worker, _ in requests}) == 1


def test_the_same_code_at_another_address_is_not_disassembled_again(reports, requests):
    opened = open_reports(reports)
    sass_of(next(opened.open(sample("launches")).scan()))
    elsewhere = next(opened.open(sample("two_processes")).scan())
    assert sass_agrees_with_ncu_report(sample("two_processes"), [elsewhere])
    assert len(requests) == 1


def test_ptx_can_be_left_out(reports):
    result = reports.results("odd_text")[0]
    (without,), (whole,) = sass_of(result, ptx=False), sass_of(result)
    assert without["sass"].equals(whole["sass"])
    assert (without["ptx"].count(), whole["ptx"].count() > 0) == (0, True)


def test_sass_that_came_with_its_ptx_is_not_fetched_again_without(reports, requests, monkeypatch):
    result = reports.results("odd_text")[0]
    routines = result.report.profile(result).routines
    with monkeypatch.context() as patch:
        patch.setattr(disassembler, "LOOK_AHEAD_INSTRUCTIONS", 0)
        result.report.prefetch(routines, ptx=False)
        sass_of(result)
    sass_of(result, ptx=False)
    assert sass_of(result)[0]["ptx"].count()
    assert [name for _, name in requests] == ["code"]


def test_prefetching_looks_only_so_far_ahead(reports, requests, monkeypatch):
    monkeypatch.setattr(disassembler, "LOOK_AHEAD_INSTRUCTIONS", 1)
    results = reports.results("stalls")
    results[0].report.prefetch(results)

    def rest():
        for thread in threading.enumerate():
            if thread.name == "disassembler":
                thread.join()

    rest()
    assert len(requests) == 1
    sass_of(results[0])
    rest()
    assert len(requests) == 2


def test_a_large_job_uses_several_workers_and_leaves_few(reports, requests, monkeypatch):
    monkeypatch.setattr(disassembler, "MAX_WORKERS", 2)
    monkeypatch.setattr(disassembler, "INSTRUCTIONS_WORTH_A_WORKER", 10)
    results = reports.results("stalls")
    results[0].report.prefetch(results)
    assert sass_agrees_with_ncu_report(sample("stalls"), results)
    assert len({worker for worker, _ in requests}) == 2
    assert len(workers()) <= pool.MAX_IDLE_WORKERS
    reports.close()
    assert not workers()


def test_a_worker_that_has_grown_is_replaced(reports, requests, monkeypatch):
    monkeypatch.setattr(pool, "MAX_WORKER_BYTES", 1)
    for result in reports.results("launches")[:3]:
        assert result.report.sections(result)
    assert len({worker for worker, _ in requests}) == 3
    assert len(workers()) == 1


def test_protected_modules_get_a_process_of_their_own(reports, requests):
    results = reports.results("optix_pathtracer")
    results[0].report.sections(results[0])
    assert results[3].report.profile(results[3]).frame["line"].count()
    lines = {worker for worker, name in requests if name == "lines"}
    assert [worker.loads for worker in lines] == [1]


@pytest.mark.parametrize(
    ("number", "cause"), [(signal.SIGSEGV, "crashed"), (signal.SIGSTOP, "no answer")]
)
def test_a_worker_that_crashes_or_hangs_is_replaced(number, cause, reports, monkeypatch):
    result = reports.results("odd_text")[0]
    with monkeypatch.context() as patch:
        patch.setattr("ncutui.reader.nvidia.worker.BASE_SECONDS", 1)
        sabotage(patch, lambda worker, _: worker._process.send_signal(number))
        with pytest.raises(ReportError, match=cause):
            sass_of(result)
    assert sass_of(result)[0]["sass"].count() == 32


def test_a_crash_after_other_results_is_tried_again_in_a_new_worker(reports, monkeypatch):
    first, second = reports.results("launches")[:2]
    sections = first.report.sections(first)
    sabotage(monkeypatch, lambda worker, _: worker.loads > 1 and worker.kill())
    assert second.report.sections(second) == sections


def test_lines_that_a_failure_cost_come_with_the_next_try(reports, monkeypatch):
    launch = reports.results("optix_pathtracer")[3]
    with monkeypatch.context() as patch:
        kill_every_worker(patch)
        assert "crashed" in launch.report.profile(launch).problems[0]
    again = launch.report.profile(launch)
    assert not again.problems
    assert again.frame["line"].count()


def test_an_interrupted_request_leaves_no_reply_behind(reports, monkeypatch):
    result = reports.results("odd_text")[0]
    sections = result.report.sections(result)

    def interrupt(worker, request):
        worker._requests.write(request)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        sabotage(patch, interrupt)
        with pytest.raises(KeyboardInterrupt):
            result.report.describe(result)
    assert result.report.sections(result) == sections


def test_interrupting_the_wait_for_sass_loses_nothing(reports, monkeypatch):
    first, second = reports.results("stalls")[4:]

    def interrupt(_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(disassembler.Future, "result", interrupt)
        with pytest.raises(KeyboardInterrupt):
            sass_of(second)
    assert sass_agrees_with_ncu_report(sample("stalls"), [first, second])


def test_threads_that_want_one_value_compute_it_once():
    computed, everyone = [], threading.Barrier(4)
    cache = Cache(size=2)

    def get(key):
        everyone.wait()
        return cache.get(key, lambda key: computed.append(key) or [key])

    with ThreadPoolExecutor(4) as threads:
        values = list(threads.map(get, [1, 1, 2, 2]))
    assert (values, sorted(computed)) == ([[1], [1], [2], [2]], [1, 2])
    cache.get(3, lambda key: [key])
    assert [cache.peek(key) for key in (1, 2)].count(None) == 1


def test_some_instructions_read_as_they_do_in_the_whole_routine(reports):
    result = reports.results("stalls")[0]
    routine = result.report.profile(result).routines[0]
    some = result.report.disassemble(replace(routine, only=(0, 16, 160, 176)))
    assert some.equals(result.report.disassemble(routine)[[0, 1, 10, 11]])


@pytest.mark.parametrize("hurry", [True, False])
@pytest.mark.parametrize(("name", "selector"), [("stalls", "gather"), ("optix_marble_after", None)])
def test_the_worker_that_warmed_up_is_the_one_that_disassembles(
    name, selector, hurry, reports, requests, monkeypatch
):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: {0, 1})
    begun = threading.Event()
    sabotage(monkeypatch, lambda *_: begun.set())
    opened = open_reports(reports)
    opened.expect(sample(name), selector, hurry)
    assert begun.wait(PATIENCE_SECONDS)
    result = select(list(opened.open(sample(name)).scan()), selector)[-1]
    assert sass_of(result, ptx=False)[0]["sass"].count()
    assert (requests[0][1], requests[-1][1]) == ("end_of_sass", "code")
    assert [worker.loads for worker in {worker for worker, _ in requests}] == [1]


def test_nothing_warms_up_where_no_sass_will_be_read(reports, monkeypatch, tmp_path):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: {0, 1})
    (damaged := tmp_path / "cut.ncu-rep").write_bytes(unpacked("stalls")[:5000])
    opened, threads = open_reports(reports), set(threading.enumerate())
    for path in (sample("no_sass"), damaged, tmp_path / "missing", tmp_path / "config"):
        opened.expect(path, None, hurry=True)
    for selector in ("no such kernel", "("):
        opened.expect(sample("stalls"), selector, hurry=True)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: {0})
    opened.expect(sample("stalls"), None, hurry=True)
    assert set(threading.enumerate()) <= threads
    assert not workers()


def test_one_worker_reads_the_code_of_several_reports_but_not_their_units(reports, requests):
    opened = open_reports(reports)
    for name in ("stalls", "stalls_tuned"):
        results = list((report := opened.open(sample(name))).scan())[:2]
        assert sass_agrees_with_ncu_report(sample(name), results)
        assert report.describe(results[0])
        opened.release(report)
    asked = {name: {it for it, its in requests if its == name} for name in ("code", "describe")}
    assert len(asked["code"]) == 1
    assert len(asked["describe"] - asked["code"]) == len(workers()) == 1


def test_a_broken_installation_of_ncu_report_is_named(ncutui, monkeypatch, tmp_path):
    (tmp_path / "ncu_report.py").write_text("raise ImportError")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    code, _, err = ncutui("export", sample("stalls"), "--by", "instruction", "-k", 0)
    assert code == 0
    assert "reinstall the package ncu-report" in err

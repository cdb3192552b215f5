import pytest
from hypothesis import given, settings

from ncutui.analysis.sass.routine_code import RoutineCode
from tests.analysis.sass.listings import instructions, routine


def reached(successors, starts, without):
    found, waiting = set(), [start for start in starts if start != without]
    while waiting:
        if (block := waiting.pop()) not in found:
            found.add(block)
            waiting += [target for target in successors[block] if target != without]
    return found


@settings(derandomize=True, deadline=None, max_examples=300)
@given(instructions(only_flow=True))
def test_loops_agree_with_a_simple_dominator_check(texts):
    code, _ = routine(";".join(texts))
    flow, expected = code.flow, {}
    forward = [list(targets) for targets in flow.successors]
    for header, sources in enumerate(flow.predecessors):
        # A block dominates those that cannot be reached without it.
        avoiding = reached(flow.successors, flow.entries, without=header)
        latches = [source for source in sources if source not in avoiding]
        for latch in latches:
            forward[latch].remove(header)
        if latches and (header == 0 or sources != [header]):
            expected[header] = {header} | reached(flow.predecessors, latches, without=header)
    assert {loop.header: loop.blocks for loop in code.loops.loops} == expected
    cyclic = any(block in reached(forward, forward[block], None) for block in range(len(forward)))
    assert code.loops.irreducible == cyclic
    for block, innermost in enumerate(code.loops.innermost):
        around = set()
        while innermost:
            around.add(innermost.header)
            innermost = innermost.parent
        assert around == {header for header, blocks in expected.items() if block in blocks}


def test_trips_come_from_the_counts_of_the_header_and_of_what_leads_to_it():
    code, _ = routine("@P0 BRA 0x40; NOP; NOP; @P1 BRA 0x20; EXIT; BRA 0x40")
    (loop,) = code.loops.loops
    executed = [10, 4, 36, 36, 10, 0]
    assert (code.loops.iterations(loop, executed), code.loops.entries(loop, executed)) == (36, 4)


GUARDED_LOOP = "@P0 BRA 0x40; NOP; @P1 BRA 0x10; EXIT; EXIT"


@pytest.mark.parametrize(
    ("listing", "executed", "entries"),
    [
        pytest.param(GUARDED_LOOP, [10, 36, 36, 4, 6], 4, id="six of ten warps skip it"),
        pytest.param(GUARDED_LOOP, [10, 36, 36, 10, 0], 10, id="none skips it"),
        pytest.param(GUARDED_LOOP, [10, 36, 36, 10, 10], 10, id="each warp splits at the guard"),
        pytest.param(GUARDED_LOOP, [10, 0, 0, 0, 10], None, id="all skip it"),
        pytest.param(
            "@P0 BRA 0x30; NOP; EXIT; NOP; @P1 BRA 0x30; EXIT",
            [10, 7, 7, 30, 30, 3],
            3,
            id="the loop is the branch's target",
        ),
        pytest.param(
            "@P0 BRA 0x40; NOP; @P2 EXIT; @P1 BRA 0x10; EXIT",
            [10, 36, 36, 30, 4],
            10,
            id="skipping and leaving meet, so the counters cannot tell them apart",
        ),
    ],
)
def test_warps_that_skip_a_loop_do_not_enter_it(listing, executed, entries):
    code, _ = routine(listing)
    (loop,) = code.loops.loops
    assert code.loops.entries(loop, executed) == entries


def test_nothing_falls_through_code_that_is_left_out():
    code = RoutineCode([0x0, 0x10, 0x80, 0xC0], ["NOP", "@P0 BRA 0xc0", "NOP", "BRA 0x0"])
    assert code.flow.successors == [[2], [], [0]]

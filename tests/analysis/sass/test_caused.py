from hypothesis import given, settings
from hypothesis import strategies as st

from ncutui.analysis.sass import blame
from ncutui.analysis.sass.calls import call_sites
from ncutui.analysis.sass.moves import split
from ncutui.analysis.sass.routine_code import RoutineCache
from ncutui.model.view_options import ViewOptions
from tests.analysis.sass.listings import REASONS, instructions, program

OPTIONS = ViewOptions()
DIVIDE, ROOT = "__cuda_sm20_div_u64", "__cuda_sm20_sqrt_rn_f32_slowpath"
RETURN = "RET.REL.NODEC R4, 0x0"


@settings(derandomize=True)
@given(st.integers(0, 10**9), st.lists(st.integers(0, 10**9), min_size=1, max_size=8))
def test_a_split_is_exact_and_proportional(count, weights):
    shares = split(count, weights)
    assert sum(shares) == count
    assert min(shares) >= 0
    if any(weights):
        exact = [count * weight / sum(weights) for weight in weights]
        assert all(abs(share - value) <= 1 for share, value in zip(shares, exact, strict=True))


@settings(derandomize=True, deadline=None, max_examples=120)
@given(instructions(), st.randoms(use_true_random=True))
def test_caused_adds_up_on_any_control_flow(texts, random):
    first, second = sorted(random.randint(0, len(texts)) for _ in range(2))
    functions = {"kernel": texts[:first], DIVIDE: texts[first:second], ROOT: texts[second:]}
    for at in random.sample(range(len(texts)), min(3, len(texts) // 3)):
        name = "kernel" if at < first else DIVIDE if at < second else ROOT
        start = 0 if at < first else first if at < second else second
        functions[name][at - start] = f"CALL.REL.NOINC {hex(16 * random.choice([first, second]))}"
    stalls = {(n, reason): random.randint(0, 9) for n in range(len(texts)) for reason in REASONS}
    executed = {n: random.choice([0, 1, 1, 7]) for n in range(len(texts))}
    frame, code = program(functions, stalls, executed)
    frame = blame.with_disassembly(frame, code, OPTIONS)
    assert frame["caused"].sum() == frame["samples"].sum()
    assert frame["caused"].min() >= 0
    assert frame["blamed"].sum() == sum(n for (_, why), n in stalls.items() if "score" in why)


def test_helpers_go_to_their_call_sites_by_call_counts():
    frame, code = program(
        {
            "kernel": ["CALL.REL.NOINC 0x40", "CALL.REL.NOINC 0x40", "STG.E [R2], R0", "EXIT"],
            DIVIDE: ["CALL.REL.NOINC 0x60", RETURN],
            ROOT: [RETURN],
        },
        stalls={(4, "drain"): 5, (5, "wait"): 40, (6, "wait"): 4},
        executed={0: 3},
    )
    frame = blame.with_disassembly(frame, code, OPTIONS)
    assert frame["caused"].to_list() == [33, 11, 5, 0, 0, 0, 0]
    causes = blame.causes(frame, code, OPTIONS)
    cause = blame.main_cause(causes, {"function": ROOT, "address": 0x60})
    assert (cause["function"], cause["line"], cause["reason"]) == ("kernel", 1, "wait")
    assert blame.main_cause(causes, {"file": "a.cu", "line": 5})["line"] == 3


def test_a_helper_keeps_its_samples_until_all_callers_are_known():
    functions = {"kernel": ["CALL.REL.NOINC 0x20", "EXIT"], DIVIDE: [RETURN]}
    frame, code = program(functions, {(2, "wait"): 8})
    partial = blame.Disassembly.joined([code], complete=False)
    assert blame.with_disassembly(frame, partial, OPTIONS)["caused"].to_list() == [0, 0, 8]


def test_routines_are_analysed_once_and_the_oldest_are_dropped():
    cache = RoutineCache(capacity=4)
    first = cache.get([0, 16], ["NOP", "EXIT"])
    second = cache.get([0, 16], ["YIELD", "EXIT"])
    assert cache.get([0, 16], ["NOP", "EXIT"]) is first
    cache.get([32], ["EXIT"])
    assert cache.get([0, 16], ["NOP", "EXIT"]) is first
    assert cache.get([0, 16], ["YIELD", "EXIT"]) is not second


def test_a_target_that_is_no_address_is_matched_by_a_count_that_nothing_else_has():
    kernel = [f"CALL.ABS.NOINC {target}" for target in ("0x1000", "0x2000", "0x3000")]
    functions = {"kernel": [*kernel, "EXIT"], "often": [RETURN], "a": [RETURN], "b": [RETURN]}
    _, code = program(functions, executed={0: 5, 4: 5})
    callees = [site.callee and site.callee.function for site in call_sites(code.routines)]
    assert callees == ["often", None, None]

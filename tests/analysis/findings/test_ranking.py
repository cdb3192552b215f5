"""The ranking on made-up rules, each of which finds a cause of a given worth."""

import pytest

from ncutui.analysis.findings.estimate import Fix
from ncutui.analysis.findings.ranking import ranked
from ncutui.analysis.findings.rule import Applies, Diagnosis, FindingRule, Symptom
from ncutui.model.report import Optix
from tests.support.evidence import kernel, launch

LISTING = "FADD R0, R0, R1 | wait=100\n" * 6


def rule(kind, pct, lines=(), evident=False, applies=Applies.ANY_CODE, **declared):
    """`lines` has the weight of each line, from the first on."""

    def find(made):
        weights = {each: weight for each, weight in zip(made.own, lines, strict=False) if weight}
        return Diagnosis(kind, "", "", Fix(time_left=1 - pct / 100), weights, evident)

    return FindingRule(kind, find, applies, "", "", **declared)


def ranking(*rules, limiter=None, listing=LISTING, loads=None, **options):
    return ranked(kernel(listing, launch(loads or {}), **options), limiter, rules)


def told(*rules, **options):
    return [each.kind for each in ranking(*rules, **options).findings]


def test_the_largest_saving_comes_first():
    assert told(rule("a", 20), rule("b", 60), rule("c", 40)) == ["b", "c", "a"]


@pytest.mark.parametrize(
    ("declared", "least"),
    [
        ({}, 5),
        ({"symptom": Symptom.BARRIER_WAITS}, 10),
        ({"symptom": Symptom.REPEATED_LOADS}, 10),
        ({"symptom": Symptom.FEW_WARPS, "evident": True}, 5),
    ],
)
def test_a_vague_cause_must_be_worth_more_than_a_defect(declared, least):
    assert told(rule("a", least + 0.2, **declared)) == ["a"]
    assert told(rule("a", least - 0.2, **declared)) == []


@pytest.mark.parametrize(("pct", "kinds"), [(2.2, ["a"]), (1.8, [])])
def test_an_optix_program_need_only_save_a_fifth_of_its_own_share(pct, kinds):
    listing = "fn __miss__a\nNOP | wait=90\nfn __internal_b\nNOP | wait=890"
    assert told(rule("a", pct), listing=listing, optix=Optix.LAUNCH) == kinds


@pytest.mark.parametrize(
    ("pct", "evident", "kinds"),
    [(36, False, ["cause"]), (34, False, ["symptom", "cause"]), (36, True, ["symptom", "cause"])],
)
def test_a_cause_hides_its_symptom_if_it_is_worth_about_as_much(pct, evident, kinds):
    symptom = rule("symptom", 50, evident=evident, symptom=Symptom.BARRIER_WAITS)
    assert told(rule("cause", pct, explains=Symptom.WAITS), symptom) == kinds


@pytest.mark.parametrize(("lines", "kinds"), [([1], ["a"]), ([0, 1], ["a", "b"])])
def test_some_causes_explain_only_their_own_line(lines, kinds):
    cause = rule("a", 40, [1], explains_on_its_line=Symptom.IDLE_THREADS)
    assert told(cause, rule("b", 30, lines, symptom=Symptom.IDLE_THREADS)) == kinds


def test_a_fix_can_make_a_larger_finding_moot():
    moot = rule("b", 60, symptom=Symptom.LAST_WAVE)
    assert told(rule("a", 10, makes_moot=Symptom.LAST_WAVE), moot) == ["a"]


@pytest.mark.parametrize(("pct", "kind"), [(39, "loads"), (37, "warps")])
def test_one_cure_for_latency_is_told_and_a_line_breaks_a_near_tie(pct, kind):
    warps = rule("warps", 40, symptom=Symptom.FEW_WARPS)
    assert told(warps, rule("loads", pct, [1], symptom=Symptom.FEW_LOADS)) == [kind]


@pytest.mark.parametrize(
    ("lines", "also"),
    [
        ([100, 1.5], ""),
        ([100, 2.5], " The saving includes line 2."),
        ([9, 8, 7, 6, 5, 4], " The saving includes line 2, line 3, line 4 and 2 other lines."),
    ],
)
def test_other_lines_of_some_weight_are_named(lines, also):
    assert ranking(rule("a", 30, lines)).findings[0].evidence == also


@pytest.mark.parametrize(("tensor", "kinds"), [(9, ["a"]), (10, [])])
def test_rules_for_ordinary_code_leave_tensor_kernels_alone(tensor, kinds):
    ordinary = rule("a", 30, applies=Applies.ORDINARY_CODE)
    listing = "HMMA.16816.F32 R4, R12, R16, R4 | wait=500"
    assert told(ordinary, listing=listing, loads={"tensor": tensor}) == kinds


def test_without_the_loads_only_a_certain_cause_is_told_and_with_no_saving():
    unmeasured = {"DRAM": None, "L2": None}
    (found,) = ranking(rule("a", 30), rule("b", 30, certain=True), loads=unmeasured).findings
    assert (found.kind, found.saving_pct) == ("b", None)


@pytest.mark.parametrize(
    ("rules", "remark"),
    [
        ([rule("a", 3, limiter="tail")], "would save only ~3%"),
        ([rule("a", 0.5, limiter="tail")], "next to nothing"),
        (
            [
                rule("b", 30, explains=Symptom.LAST_WAVE),
                rule("a", 30, limiter="tail", symptom=Symptom.LAST_WAVE),
            ],
            "The fixes above should also lift",
        ),
        ([FindingRule("a", lambda _: None, Applies.ANY_CODE, "", "", limiter="tail")], "no safe"),
    ],
)
def test_when_the_verdicts_cause_has_no_finding_a_remark_says_why(rules, remark):
    assert remark in ranking(*rules, limiter="tail").remarks[0]


def test_when_it_has_one_there_is_no_remark():
    assert ranking(rule("a", 30, limiter="tail"), limiter="tail").remarks == []

"""Running every rule on a kernel, and ranking what they find with each cause told once."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ncutui.analysis.findings.advice.wording import Dialect
from ncutui.analysis.findings.evidence.instruction import (
    CodeLine,
    Executed,
    Weights,
    on_worst_line,
    ranked_places,
    summed,
)
from ncutui.analysis.findings.evidence.kernel import Kernel
from ncutui.analysis.findings.finding import Finding, diagnosis_id, rough
from ncutui.analysis.findings.registry import RULES
from ncutui.analysis.findings.remedies.remedy import Edit
from ncutui.analysis.findings.rule import ACCOUNTS_FOR, Applies, Diagnosis, FindingRule, Symptom
from ncutui.analysis.hardware.parts import Unit
from ncutui.model.text import counted, listed, place

# The least savings that are told, in percent. Nearly any kernel could wait or load a little less.
_TRIVIAL_PCT, _TRIVIAL_WAIT_PCT = 5, 10
_FOUND_ANYWHERE = Symptom.WAITS | Symptom.REPEATED_LOADS | Symptom.LOOP_OVERHEAD
# An edit that saves less than this is not even a weak lead.
_LEAST_LEAD_PCT = 2
# An OptiX program has a small part of its launch, so it is enough to save this share of that part.
_TRIVIAL_SHARE_OF_A_PROGRAM = 0.2
# A line with less than this share of a cause is not named beside its main line.
_MINOR_LINE = 0.02
# More lines than this are counted, and not named.
_NAMED_LINES = 3


class Ranked(NamedTuple):
    findings: Sequence[Finding] = ()  # the largest saving first
    remarks: Sequence[str] = ()
    causes: frozenset[str] = frozenset()
    lead: Finding | None = None  # the best of those that save too little to be told


class _Candidate(NamedTuple):
    rule: FindingRule
    diagnosis: Diagnosis
    edit: Edit
    worth_telling: bool

    @property
    def saving_pct(self) -> float:
        return self.edit.saving_pct

    @property
    def weights(self) -> Weights:
        return self.edit.at or self.diagnosis.weights

    @property
    def place(self) -> CodeLine | None:
        return ranked_places(self.weights)[0][0] if self.weights else None

    @property
    def preference(self) -> float:
        if self.diagnosis.evident:
            return self.edit.worth / ACCOUNTS_FOR
        return self.edit.worth

    def explains(self, other: "_Candidate") -> bool:
        symptom, worth = other.rule.symptom, other.edit.worth
        if other.diagnosis.evident:
            return False
        if symptom & self.rule.outweighs:
            return self.edit.worth >= worth
        if symptom & self.rule.explains_on_its_line and self.saving_pct >= worth:
            return self.place == other.place
        return bool(symptom & self.rule.explains) and self.saving_pct >= ACCOUNTS_FOR * worth


def _least_pct(rule: FindingRule, diagnosis: Diagnosis, most_pct: float) -> float:
    vague = rule.symptom & _FOUND_ANYWHERE and not diagnosis.evident
    least = _TRIVIAL_WAIT_PCT if vague else _TRIVIAL_PCT
    return max(1, min(least, most_pct * _TRIVIAL_SHARE_OF_A_PROGRAM))


def _can_run(rule: FindingRule, diagnosis: Diagnosis, kernel: Kernel) -> bool:
    """Whether the report has what a diagnosis rests on."""
    if rule.certain or diagnosis.evident:
        return True
    # More loads in flight help only if DRAM can deliver more, which must be known.
    hopeful = rule.symptom & Symptom.LATENCY and Unit.DRAM not in kernel.busy
    return kernel.can_estimate and not kernel.sass_lost and not hopeful


def _causes(kernel: Kernel, rule: FindingRule, diagnosis: Diagnosis | None) -> Iterator[str]:
    found = (diagnosis.form, *diagnosis.lesser_forms) if diagnosis else ()
    for form in (*found, *rule.latent_forms(kernel)):
        yield from (rule.kind, diagnosis_id(rule.kind, form))


def _candidates(
    kernel: Kernel, diagnoses: Iterable[tuple[FindingRule, Diagnosis | None]]
) -> Iterator[_Candidate]:
    for rule, diagnosis in diagnoses:
        if diagnosis and (edit := diagnosis.edit) and _can_run(rule, diagnosis, kernel):
            least = _least_pct(rule, diagnosis, 100 * kernel.most_saving)
            is_told = rule.always_told or edit.worth >= least
            yield _Candidate(rule, diagnosis, edit, is_told)


def _told_once(found: Sequence[_Candidate]) -> list[_Candidate]:
    kept: list[_Candidate] = []
    for candidate in found:
        if candidate.worth_telling and not any(cause.explains(candidate) for cause in kept):
            kept.append(candidate)
    cures = [each for each in kept if each.rule.symptom & Symptom.LATENCY]
    best = max(cures, key=lambda each: each.preference, default=None)
    kept = [each for each in kept if each is best or not each.rule.symptom & Symptom.LATENCY]
    kept = [each for each in kept if not any(each.rule.symptom & it.rule.makes_moot for it in kept)]
    # Two causes can call for one edit, which the more particular of them then names.
    edits = {_identity(each.edit): each for each in reversed(kept)}
    return list(edits.values())[::-1]


def _identity(edit: Edit) -> object:
    return edit.remedy if edit.remedy.reshapes_the_launch else edit.advice


def _also(file: str | None, others: Sequence[tuple[str, int]]) -> str:
    names = [f"line {line}" if path == file else place(path, line) for path, line in others]
    if len(names) > _NAMED_LINES:
        names[_NAMED_LINES:] = [counted(len(names) - _NAMED_LINES, "other line")]
    return f" The saving includes {listed(names)}." if names else ""


def _other_lines(weights: Weights, main: CodeLine) -> tuple[tuple[str, int], ...]:
    least = _MINOR_LINE * sum(weights.values())
    lines = (
        (file, line)
        for (_, file, line), weight in ranked_places(weights)
        if file and line and (file, line) != (main.file, main.line) and weight >= least
    )
    return tuple(dict.fromkeys(lines))


def _finding(kernel: Kernel, candidate: _Candidate) -> Finding:
    rule, diagnosis, edit, _ = candidate
    saving, weights = max(0, edit.saving_pct), candidate.weights
    worst = on_worst_line(weights)[0] if weights else Executed()
    others = _other_lines(weights, worst.place)
    evidence = diagnosis.evidence + _also(worst.file, others)
    if kernel.dialect is Dialect.OPTIX and worst.function and kernel.sampled:
        program = (each for each in kernel.own if each.function == worst.function)
        share = kernel.share(summed(program, "time"))
        evidence += f" {worst.function} has {share} of the samples."
    whole_ns = kernel.shape.duration_ns
    return Finding(
        kind=rule.kind,
        title=diagnosis.title,
        function=worst.function,
        file=worst.file,
        line=worst.line,
        address=worst.address,
        saving_pct=saving if kernel.can_estimate else None,
        saving_ns=saving / 100 * whole_ns if kernel.can_estimate and whole_ns else None,
        evidence=evidence,
        advice=edit.advice,
        remedy=edit.remedy.name,
        other_lines=others,
        chart=rule.chart,
        form=diagnosis.form,
        dialect=kernel.dialect,
    )


def _parts(kernel: Kernel) -> Iterator[tuple[Kernel, Applies]]:
    """The code to look at, and what it is. An OptiX launch goes program by program."""
    traits = Applies.TENSOR if kernel.uses_tensor_cores else Applies.ORDINARY
    if kernel.debug_build:
        traits |= Applies.DEBUG_BUILD
    if kernel.dialect is not Dialect.OPTIX:
        yield kernel, traits | Applies.CUDA_LAUNCH
        return
    yield kernel, traits | Applies.OPTIX_LAUNCH
    for function in dict.fromkeys(each.function for each in kernel.own if each.function):
        own = [each for each in kernel.own if each.function == function]
        yield replace(kernel, own=own), traits | Applies.OPTIX_PROGRAM


def _in_order(told: Iterable[tuple[Kernel, _Candidate]]) -> list[Finding]:
    found: list[Finding] = []
    for part, candidate in sorted(told, key=lambda entry: -entry[1].edit.worth):
        repeated = any(each.kind == candidate.rule.kind for each in found)
        if not (repeated and candidate.rule.once_a_launch):
            found.append(_finding(part, candidate))
    return found


def _why_no_finding(kernel: Kernel, cause: _Candidate | None) -> str:
    """Explain why the limit that the verdict names has no finding of its own."""
    if cause and cause.worth_telling:
        return "The fixes above should also lift the limit in the verdict."
    if cause:
        worth = f"only {rough(cause.saving_pct)}" if cause.saving_pct >= 1 else "next to nothing"
        return f"Lifting the limit in the verdict would save {worth}: another is close behind."
    if not kernel.rebuildable:
        return "The limit in the verdict comes from code that you cannot rebuild."
    return "The report shows no safe way to lift the limit in the verdict."


def ranked(
    kernel: Kernel, limiter: str | None = None, rules: Sequence[FindingRule] = RULES
) -> Ranked:
    """Run the rules and rank their findings.

    `limiter` is the limit that the verdict names. If no finding is about it, a remark says why.
    """
    every: list[tuple[Kernel, _Candidate]] = []
    told: list[tuple[Kernel, _Candidate]] = []
    remarks: list[str] = []
    causes: set[str] = set()
    for part, traits in _parts(kernel):
        # A debug build cures nothing, so the rules that it silences still look for their causes.
        looking = (rule for rule in rules if traits & ~Applies.DEBUG_BUILD in rule.applies)
        diagnoses = {rule: rule.find(part) for rule in looking}
        causes.update(*(_causes(part, *entry) for entry in diagnoses.items()))
        applying = [rule for rule in diagnoses if traits in rule.applies]
        candidates = list(_candidates(part, ((rule, diagnoses[rule]) for rule in applying)))
        every += [(part, candidate) for candidate in candidates]
        told += [(part, candidate) for candidate in _told_once(candidates)]
        remarks += [rule.remark(part) for rule in applying if rule.remark]
    found = _in_order(told)
    kinds = {rule.kind for rule in rules if limiter and rule.limiter == limiter}
    is_open = kinds and kinds.isdisjoint(each.kind for each in found)
    weak = [entry for entry in every if entry[1].saving_pct >= _LEAST_LEAD_PCT]
    lead = next(iter(_in_order(weak)), None) if kernel.can_estimate and not found else None
    is_open = is_open and not (lead and lead.kind in kinds)
    if is_open and kernel.can_estimate and not kernel.sass_lost:
        named = (each for _, each in every if each.rule.kind in kinds)
        remarks.append(
            _why_no_finding(kernel, max(named, key=lambda each: each.saving_pct, default=None))
        )
    return Ranked(found, list(filter(None, remarks)), frozenset(causes), lead)

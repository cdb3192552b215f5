"""What a rule declares, and what it hands back."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from enum import Flag, auto

from ncutui.analysis.findings.evidence.instruction import Weights
from ncutui.analysis.findings.evidence.kernel import Kernel
from ncutui.analysis.findings.remedies.remedy import Edit

# A cause accounts for its symptom if it is worth at least this share of what the symptom is.
ACCOUNTS_FOR = 0.7


class Symptom(Flag):
    """What a finding is about. Another finding can be the cause behind it."""

    NONE = 0
    FEW_WARPS = auto()
    FEW_LOADS = auto()
    BARRIER_WAITS = auto()
    FETCH_WAITS = auto()
    IDLE_THREADS = auto()
    BANK_CONFLICTS = auto()
    UNEVEN_SMS = auto()
    LAST_WAVE = auto()
    WASTED_SECTORS = auto()
    REPEATED_LOADS = auto()
    IDLE_TENSOR_CORES = auto()
    SAVED_REGISTERS = auto()
    LOOP_OVERHEAD = auto()

    # These are all cured by having more on its way at once, so only the best cure is told.
    LATENCY = FEW_WARPS | FEW_LOADS
    WAITS = LATENCY | BARRIER_WAITS
    # An edit at a library's call replaces its kernel, and so explains all that this shows.
    OF_A_CALL = WAITS | LAST_WAVE | WASTED_SECTORS


class Applies(Flag):
    """What a kernel can be. A rule runs on a kernel if it names everything that the kernel is."""

    ORDINARY = auto()  # it leaves the tensor cores alone
    TENSOR = auto()
    DEBUG_BUILD = auto()
    CUDA_LAUNCH = auto()  # any launch that is not OptiX's
    OPTIX_PROGRAM = auto()  # the rule is run for each of the user's programs
    OPTIX_LAUNCH = auto()  # the rule is run once, for all programs

    # Kernels on the tensor cores keep few warps on purpose, and wait for them at barriers.
    ORDINARY_CODE = ORDINARY | CUDA_LAUNCH | OPTIX_PROGRAM
    ANY_CODE = ORDINARY_CODE | TENSOR
    # OptiX chooses the shape of its launches itself.
    ORDINARY_LAUNCHES = ORDINARY | CUDA_LAUNCH
    ANY_LAUNCH = ORDINARY_LAUNCHES | TENSOR
    OPTIX_PROGRAMS = ORDINARY | TENSOR | OPTIX_PROGRAM
    OPTIX_LAUNCHES = ORDINARY | TENSOR | OPTIX_LAUNCH


@dataclass(frozen=True)
class Diagnosis:
    """A cause that a rule found."""

    title: str
    evidence: str
    edit: Edit | None  # the best remedy that is possible, if any is
    weights: Weights = field(default_factory=dict)  # empty for a launch's shape
    # Whether it is a plain fact that no other finding can explain, as an SM without a block is.
    evident: bool = False
    # A stable name for it, in a rule that has several titles. It never changes with the wording.
    form: str = ""
    # The forms that the kernel shows as well, though they are worth less.
    lesser_forms: frozenset[str] = frozenset()


def most_saving(*diagnoses: Diagnosis | None) -> Diagnosis | None:
    """Chooses the diagnosis whose edit is worth most, among several of one kind."""
    if not (found := list(filter(None, diagnoses))):
        return None
    best = max(found, key=lambda each: each.edit.worth if each.edit else -math.inf)
    forms = frozenset(form for each in found for form in (each.form, *each.lesser_forms))
    return replace(best, lesser_forms=forms)


@dataclass(frozen=True)
class FindingRule:
    kind: str
    find: Callable[[Kernel], Diagnosis | None]
    applies: Applies
    looks_for: str  # its line in the manual
    chart: str | None = None  # the view whose chart shows the cause
    limiter: str | None = None  # the verdict's word for the cause that this rule looks into
    symptom: Symptom = Symptom.NONE
    # The findings of later rules that it accounts for, if it is worth about as much as they are.
    explains: Symptom = Symptom.NONE
    # Those that it accounts for only if they are worth no more.
    outweighs: Symptom = Symptom.NONE
    # Those that must also be on its own line.
    explains_on_its_line: Symptom = Symptom.NONE
    # Those that would no longer be what they are after its fix, whatever their worth.
    makes_moot: Symptom = Symptom.NONE
    # Whether it is told even without the units' loads, and so without a saving.
    certain: bool = False
    # Whether it is told however little it saves.
    always_told: bool = False
    # Whether all programs of an OptiX launch have it for one reason, so that it is told once.
    once_a_launch: bool = False
    # A sentence for a kernel whose fix would be no sound advice, such as one that changes results.
    remark: Callable[[Kernel], str] | None = None
    # Yields the forms that the code or the grid has, even where another limit hides them from
    # `find`. A rule needs this if `find` asks how much time the cause takes.
    latent_forms: Callable[[Kernel], Iterable[str]] = lambda _: ()

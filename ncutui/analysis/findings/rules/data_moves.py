"""A library's kernel that is slow, or needless, because of the order that its data is in."""

import re

from ncutui.analysis.findings.evidence.kernel import Kernel
from ncutui.analysis.findings.remedies import calls
from ncutui.analysis.findings.remedies.remedy import Edit
from ncutui.analysis.findings.rule import Applies, Diagnosis, FindingRule, Symptom
from ncutui.analysis.hardware.launch import LAUNCH_NS
from ncutui.analysis.hardware.parts import Unit
from ncutui.analysis.launches import tensors

LAYOUT_TITLE, COPY_TITLE = "Convolutions on channels-first images", "Copies of strided views"
# A copy that is then viewed in another shape is needed for that.
ASKS_FOR_A_COPY = re.compile(r"\.contiguous\(\)(?!\s*\.(view|reshape|flatten)\()")
# A copy that reads along rows takes about 3 times its floor. One that takes this much transposes.
_TRANSPOSING = 5
# A compiled operator takes about this many times as long as its busiest memory needs.
_OVER_THE_FLOOR = 1.3
# It needs at least this share of the time for which the generic kernel keeps L2 busy.
_LEFT_OF_L2 = 0.4
_LEAST_COMPILED_PCT = 25


def _layout(kernel: Kernel) -> Diagnosis | None:
    if kernel.rebuildable or not tensors.converts_layout(kernel.full_name):
        return None
    evidence = (
        "It only converts an image for a convolution, or back. PyTorch's group and instance norms "
        "would still need that."
    )
    edit = Edit(calls.CHANNELS_LAST, kernel.advise(calls.AS_CHANNELS_LAST), 100)
    return Diagnosis(LAYOUT_TITLE, evidence, edit, evident=True)


def _strided_copy(kernel: Kernel) -> Diagnosis | None:
    if kernel.rebuildable or not tensors.copies_a_view(kernel.full_name):
        return None
    transposes = kernel.floor is not None and kernel.floor.headroom >= _TRANSPOSING
    if not (transposes or ASKS_FOR_A_COPY.search(kernel.calling_source)):
        return None
    evidence = (
        f"It only copies a {'transposed' if transposes else 'strided'} view, which is needless if "
        "the copy is for a product or for attention."
    )
    edit = Edit(calls.AVOID_COPY, kernel.advise(calls.PASS_THE_VIEW), 100)
    return Diagnosis(COPY_TITLE, evidence, edit, evident=True)


def _generic_operator(kernel: Kernel) -> Diagnosis | None:
    floor = kernel.floor
    if kernel.rebuildable or not (floor and tensors.is_generic(kernel.full_name)):
        return None
    # What it writes can stay in L2, and is then missing from its floor.
    least_ns = max(floor.ns, floor.duration_ns * kernel.load(Unit.L2) / 100 * _LEFT_OF_L2)
    saving_pct = 100 - 100 * (LAUNCH_NS + _OVER_THE_FLOOR * least_ns) / floor.duration_ns
    if saving_pct < _LEAST_COMPILED_PCT:
        return None
    evidence = "PyTorch works out the address or the type of each element as it goes."
    edit = Edit(calls.COMPILE, kernel.advise(calls.SPECIALISE), saving_pct, is_large=True)
    return Diagnosis("An operator on strided or mixed tensors", evidence, edit)


LAYOUT = FindingRule(
    kind="layout",
    find=_layout,
    applies=Applies.ORDINARY_LAUNCHES,
    looks_for="cuDNN converts an image between channels-first and channels-last.",
    explains=Symptom.OF_A_CALL,
)
STRIDED_COPY = FindingRule(
    kind="strided_copy",
    find=_strided_copy,
    applies=Applies.ORDINARY_LAUNCHES,
    looks_for="PyTorch copies a transposed view, or one that your line calls `contiguous` on.",
    explains=Symptom.OF_A_CALL,
)
GENERIC_OPERATOR = FindingRule(
    kind="generic_operator",
    find=_generic_operator,
    applies=Applies.ORDINARY_LAUNCHES,
    looks_for="PyTorch's kernel for strided, broadcast or mixed tensors is far above its floor.",
    chart="memory",
    explains=Symptom.OF_A_CALL,
)

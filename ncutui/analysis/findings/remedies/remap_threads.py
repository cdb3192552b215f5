"""Neighbouring threads take neighbouring elements."""

import re

from ncutui.analysis.findings.advice.wording import Advice
from ncutui.analysis.findings.estimate import Fix
from ncutui.analysis.findings.evidence.indices import Varies
from ncutui.analysis.findings.evidence.instruction import Executed, Weights, on_worst_line
from ncutui.analysis.findings.evidence.kernel import Kernel
from ncutui.analysis.findings.evidence.rough import PART
from ncutui.analysis.findings.evidence.streams import Stream
from ncutui.analysis.findings.remedies.remedy import Edit, Remedy
from ncutui.model.libraries import Family

REMEDY = Remedy(
    "remap_threads",
    "Neighbouring threads take neighbouring elements: the indices are swapped, or each field gets "
    "an array of its own.",
)
_OWN_ORDER = re.compile(r"(?i)index|gather|scatter|copy|transpose|Nhwc|Nchw|triton_|fusion")
LAYOUT = Remedy("contiguous_input", "A library's kernel is given contiguous data.")
_HINTS = {
    "triton": "The last axis of a block of pointers should have stride 1.",
    "fortran": "The thread or vector loop should run over the first index.",
    "julia": "threadIdx().x should run over the first index.",
    "only_in_optix": "Let neighbouring launch indices access neighbouring elements.",
}
_SWAP = Advice("Swap the roles of x and y, so that x runs along neighbouring elements.", **_HINTS)
_COLUMNS = Advice(
    "Store this array by columns, with element k of item i at k * items + i, so that neighbouring "
    "threads access neighbouring elements.",
    **_HINTS,
)
_FIELDS = Advice(
    "Neighbouring threads are {stride} bytes apart. Keep each field in an array of its own.",
    **_HINTS,
)
_ANY = Advice(
    "Index this array so that neighbouring threads access neighbouring elements.", **_HINTS
)
_UNSEEN = Advice(
    "Unless data or a hash gives the address, index this array so that neighbouring threads "
    "access neighbouring elements.",
    **_HINTS,
)
_LIBRARY = Advice(
    "Pass contiguous data in the layout that the library prefers, rather than a transposed, "
    "sliced or indexed view."
)
SAME_PATH = Advice(
    "The thread's index decides the path. Number the work so that the threads that take it are "
    "neighbours, such as the first half of the block."
)
# Threads that are more bytes apart than this have a row of a matrix each, and not a record.
_LARGEST_RECORD = 256


def coalesced(excess: Weights) -> Fix:
    return Fix(shortened=dict.fromkeys(excess, PART), sectors=excess)


def runs_along_y(stream: Stream) -> bool:
    return stream.address.stride(Varies.THREAD_Y) == stream.width


def _swapped(kernel: Kernel, excess: Weights) -> Edit:
    """Swapping also turns the accesses that are coalesced now, and that y selects, into strides."""
    sectors: dict[Executed, float] = {}
    for stream in kernel.streams:
        if stream.is_coalesced and stream.address.stride(Varies.THREAD_Y) != 0:
            sectors |= {each: each.sectors - each.threads for each in stream.accesses}
        elif runs_along_y(stream) or stream.address.stride(Varies.THREAD_Y) == 0:
            sectors |= {each: excess[each] for each in stream.accesses if each in excess}
    shortened = {each: PART if n > 0 else -PART for each, n in sectors.items()}
    return REMEDY.applied(kernel, _SWAP, Fix(shortened=shortened, sectors=sectors))


def _follows_indices(kernel: Kernel, access: Executed) -> bool:
    address = kernel.indices.addresses.get(access)
    is_computed = address is not None and not address.causes.isdisjoint(
        {Varies.DATA, Varies.FLOATS}
    )
    return not (kernel.dataflow.is_irregular(access) or is_computed)


def is_sampled(kernel: Kernel, access: Executed) -> bool:
    """Whether its address comes from coordinates, so that threads near in x or y read nearby."""
    address = kernel.indices.addresses.get(access)
    return address is not None and Varies.FLOATS in address.causes


def edit(kernel: Kernel, excess: Weights) -> Edit | None:
    """Prices the remapping of the wasteful accesses whose addresses follow from indices alone."""
    if not kernel.own:
        # Products, sorts, norms and gathers order their accesses for reasons of their own, and
        # compilers choose that order. Only a plain operator follows the strides of its input.
        is_plain = kernel.family is Family.ELEMENTWISE and not _OWN_ORDER.search(kernel.full_name)
        if kernel.family and not is_plain:
            return None
        return LAYOUT.applied(kernel, _LIBRARY, coalesced(excess), is_large=True)
    regular = {each: n for each, n in excess.items() if _follows_indices(kernel, each)}
    if not regular:
        return None
    stream = kernel.stream_of(on_worst_line(regular)[0])
    fix = coalesced(regular)
    if stream is None:
        return REMEDY.applied(kernel, _ANY if kernel.has_sass else _UNSEEN, fix, regular)
    if any(runs_along_y(it) and it.hottest in regular for it in kernel.streams):
        return _swapped(kernel, regular)
    stride = abs(stream.address.stride(Varies.THREAD_X) or 0)
    advice = _COLUMNS if stream.walks or stride > _LARGEST_RECORD else _FIELDS if stride else _ANY
    return REMEDY.applied(kernel, advice, fix, regular, advice is not _ANY, stride=stride)

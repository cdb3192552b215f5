"""Expressing a choice of launches in ncu's filters.

ncu numbers the launches of each kernel, over all grid sizes and processes. It takes one pattern for
names and one for those numbers, and captures every combination of the two. So we choose numbers
that bring along few unwanted launches.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ncutui.capture.choice import Kernel, asks_for_optix, is_named
from ncutui.capture.failures import COLLECTIVE_CURE
from ncutui.capture.log import Log
from ncutui.capture.request import DEFAULT_KERNELS, Request
from ncutui.capture.sampling import sampling_interval
from ncutui.model.errors import UsageError
from ncutui.model.libraries import NAMES, waits_for_ranks
from ncutui.model.names import ANY_OPTIX_LAUNCH, OPTIX_LAUNCH, bare
from ncutui.model.ncu_command import Option
from ncutui.model.report import Result

_COLLECTIVES = "|".join(
    pattern for row in NAMES if row.waits_for_ranks for pattern in row.patterns.split()
)
# ncu does not say which launches its filter passed over, unless it captured none.
LEFT_OUT = (
    "Any collectives of theirs are in neither run and in no share of the time: those of "
    f"{', '.join(row.library for row in NAMES if row.waits_for_ranks)}."
)
# These match ncu's demangled names, which have a return type and their anonymous namespaces.
NOT_A_COLLECTIVE = rf"^(?!(void\s)?(<unnamed>::)?({_COLLECTIVES}))"
_UP_TO_THE_FUNCTION = r"(void\s|.*::type\s)?((\w+|<unnamed>)::)*(?=\w+\b(?!::|\s))"
# An escape, a class of characters, or one character of a regular expression.
_REGEX_PIECE = re.compile(r"\\.|\[\^?\]?(?:\\.|[^]])*]|.", re.DOTALL)

# Without a survey we capture two launches: the second is warm, but there may be only a first.
_FIRST_TWO = (1, 2)
# Until it has its last launch, ncu slows all others. So many of them cost as much as one capture.
_LAUNCHES_LIKE_A_CAPTURE = 3000


@dataclass(frozen=True)
class Selection:
    options: tuple[Option, ...]
    sampling_interval: int | None = None  # None leaves it to ncu
    with_timeline: bool = True

    @property
    def is_by_shape(self) -> bool:
        return "--filter-mode" in dict(self.options)


def launch_numbers(kernels: Sequence[Kernel]) -> list[int]:
    """Chooses early launch numbers that give each kernel a typical launch, and few others."""

    def cost(number: int) -> float:
        ids = [it.launches[number - 1].id for it in kernels if number <= len(it.launches)]
        return len(ids) + max(ids) / _LAUNCHES_LIKE_A_CAPTURE

    lacking = [numbers for kernel in kernels for numbers in kernel.likely_numbers()]
    chosen = []
    while lacking:
        served = Counter(number for numbers in lacking for number in numbers)
        best = min(served, key=lambda number: (cost(number) / served[number], number))
        chosen.append(best)
        lacking = [numbers for numbers in lacking if best not in numbers]
    return sorted(chosen)


def _filters(
    base: str, names: str, numbers: Sequence[int], count: int | None
) -> tuple[Option, ...]:
    """ncu's filter flags. With --kernel-id, it ignores --kernel-name and refuses --launch-skip."""
    launches: Option = ("--kernel-name", f"regex:{names}")
    if numbers:
        # Colons separate the parts of this flag.
        names = re.sub(r"\(\?([a-z]+):", r"((?\1)", names)
        names = names.replace("(?:", "(").replace("\\:", ":").replace(":", r"\x3a")
        launches = ("--kernel-id", f"::regex:{names}:^({'|'.join(map(str, numbers))})$")
    limit = [("--launch-count", str(count))] if count else []
    return (("--kernel-name-base", base), launches, *limit)


def _exactly(kernels: Iterable[Kernel]) -> str:
    symbols = (kernel.first.symbol for kernel in kernels)
    forms = (f".*({ANY_OPTIX_LAUNCH}).*" if it == OPTIX_LAUNCH else re.escape(it) for it in symbols)
    return f"^({'|'.join(forms)})$"


def _of_kernels(options: Iterable[Option], kernels: Sequence[Kernel], is_again: bool) -> Selection:
    """The timeline is slow to take, and shows what only a kernel's own author can change."""
    with_timeline = not is_again and any(kernel.first.has_user_code for kernel in kernels)
    interval = sampling_interval([kernel.typical[0] for kernel in kernels])
    return Selection(tuple(options), interval, with_timeline)


def of_survey(chosen: Sequence[Kernel], is_again: bool = False) -> Selection:
    numbers = launch_numbers(chosen)
    count = sum(number <= len(kernel.launches) for kernel in chosen for number in numbers)
    return _of_kernels(_filters("mangled", _exactly(chosen), numbers, count), chosen, is_again)


def of_shapes(chosen: Sequence[Kernel], is_again: bool) -> Selection:
    """Selects the first launch of each shape, which needs no launch's number."""
    options = (
        *_filters("mangled", _exactly(chosen), (), 1),
        ("--filter-mode", "per-launch-config"),
    )
    return _of_kernels(options, chosen, is_again)


def number_of(kernel: Kernel, captured: Result, log: Log) -> int | None:
    """Reads a captured launch's number from the log, which has a kernel's in the same order."""
    replays = log.replays[captured.id : captured.id + 1]
    is_own = log.processes == 1 and len(replays) == 1
    if is_own and replays[0].number:
        return replays[0].number
    return None if kernel.is_tuned else min(kernel.likely_numbers()[0])


def after_edit(
    kernel: Kernel, number: int, surveyed: Sequence[Kernel], request: Request
) -> Selection:
    """Selects one launch of one kernel again.

    An edit can change a kernel's parameters, and with them its symbol. So the function's name alone
    is matched, unless other kernels share it. If `-k` names no other, it may be renamed too.
    """
    if request.kernel and [it for it in surveyed if is_named(it.first, request.kernel)] == [kernel]:
        options = _filters("demangled", names_of(request), [number], 1)
        return _of_kernels(options, [kernel], is_again=True)
    name = bare(kernel.first.name)
    loose = f"^{re.escape(name)}$|{len(name)}{re.escape(name)}"
    if kernel.first.optix:
        loose = re.escape(re.sub(r"_0x.*", "", kernel.first.symbol))
    matching = [each for each in surveyed if re.search(loose, each.first.symbol)]
    names = loose if matching == [kernel] else _exactly([kernel])
    return _of_kernels(_filters("mangled", names, [number], 1), [kernel], is_again=True)


def check_request(request: Request) -> None:
    """Raises if ncu could not choose the launches that the request asks for."""
    pattern = request.kernel or ""
    if request.nvtx and not request.is_surveyed:
        raise UsageError(
            "--nvtx chooses among the launches of a survey, and these flags allow none. Use ncu's "
            "own filter: `--ncu-arg=--nvtx-include=RANGE/`"
        )
    if pattern.isdecimal():
        raise UsageError(f"-k takes a kernel's name here: before a run there is no ID {pattern}")
    if request.replays_ranges and request.kernel is not None:
        raise UsageError(
            "ncu cannot choose a range by a kernel's name. Leave out -k, and choose with "
            "`--ncu-arg=--nvtx-include=RANGE/` or cudaProfilerStart"
        )
    if request.is_surveyed and request.communicator == "shmem":
        raise UsageError(
            "--communicator=shmem replays collectives: name them with -k, as `-k nccl`"
        )
    mode = request.given.value("--filter-mode") or "global"
    if request.is_surveyed and mode.lower() != "global":
        raise UsageError(
            f"with --filter-mode={mode}, the second run would not find the launches that the first "
            "one chose. Name the kernel with -k, which takes one run"
        )
    if waits_for_ranks(pattern.lstrip("^")) and not request.communicator:
        raise UsageError(f"'{pattern}' names a collective. {COLLECTIVE_CURE}")


def _within_demangled(pattern: str) -> str:
    """Rewrites a pattern to match from the start of a name as ncu demangles it.

    A pattern with ^ or $ is about the function's own name, without its return type, namespaces,
    template arguments and parameters.
    """
    pieces = _REGEX_PIECE.findall(pattern)
    if "^" in pieces or "$" in pieces:
        in_one_word = {"^": r"\b", "$": r"\b", ".": r"\w"}
        word = "".join(in_one_word.get(piece, piece) for piece in pieces)
        return rf"{_UP_TO_THE_FUNCTION}\w*({word})"
    # ncu writes a number among a template's arguments with its type, as in `blur<(int)3>`.
    pattern = re.sub(r"(<|, )(?=-?\d)", r"\1(\\([\\w\\s]+\\))?", pattern)
    return f".*({pattern})" if pattern else ""


def names_of(request: Request) -> str:
    """Writes `-k` as a pattern for ncu's demangled names. Without `-k` it matches every kernel."""
    names = _within_demangled(request.kernel or "")
    if asks_for_optix(names):
        names = f"({names}|.*({ANY_OPTIX_LAUNCH}))"
    return ("^" if request.communicator else NOT_A_COLLECTIVE) + names


def of_pattern(request: Request) -> Selection:
    """Selects the launches to capture without a survey."""
    if request.replays_ranges:
        return Selection((("--launch-count", str(request.top or DEFAULT_KERNELS)),))
    names = names_of(request)
    if request.given.has("--launch-skip", "--launch-count"):
        return Selection(_filters("demangled", names, (), 1))
    # ncu ends a program early only once it has the full count of launches, so `--stop-early` needs
    # a count that a single kernel reaches.
    top = request.top or (1 if request.stop_early else DEFAULT_KERNELS)
    count = len(_FIRST_TWO) * top if request.kernel else None
    # ncu takes no launch numbers while it keeps the ranks in step through shared memory.
    numbers = () if request.communicator == "shmem" else _FIRST_TWO
    return Selection(_filters("demangled", names, numbers, count))

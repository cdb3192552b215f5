"""What went wrong in a run of ncu, and the cure. The cures are only ever printed, never run."""

import re
import signal
from collections.abc import Iterable, Sequence

from ncutui.capture.log import Log, display_name, whole_name
from ncutui.capture.request import Request
from ncutui.model.errors import EXIT_BY_SIGNAL
from ncutui.model.libraries import waits_for_ranks
from ncutui.model.names import ANY_OPTIX_LAUNCH, INTERNAL_NAME, bare

_CLOCKS = re.compile(r"\b(lock|set|control)\w* (the )?(GPU )?clock", re.IGNORECASE)
_PROGRAM_FAILED = re.compile(r"application returned an error code \((-?\d+)\)")
_FILTER = re.compile("-(in|ex)clude$|--launch-skip|--profile-from-start|--devices|-filter$")
_SLOW_LAUNCH = "taking more time than expected"
# These also appear in a good run. They are about our own flags, about links between chips that the
# machine lacks, or about a thread without a Python stack, such as that of PyTorch's backward pass.
_HARMLESS = re.compile(
    "Note: Running with|consult the documentation|with_source' source path does not exist"
    "|metrics: ctc__|Could not collect CPU call stack"
)
# ncutui has clearer messages of its own for these.
_NOT_WORTH_REPEATING = re.compile(
    f"{_PROGRAM_FAILED.pattern}|{_SLOW_LAUNCH}|No kernels were profiled|--target-processes"
    f"|No source files were imported|An error was reported by the driver|{_HARMLESS.pattern}"
)
_CRASHES: dict[int, str] = {signal.SIGABRT: "an abort", signal.SIGSEGV: "a segmentation fault"}
_MOST_REPEATED, _MOST_NAMES = 8, 12

HANG = (
    "ncu replays a kernel alone, so one that waits for another process or kernel, as a collective "
    "does, never ends."
)

COLLECTIVE_CURE = (
    f"{HANG} `record` leaves collectives out. To profile one, name it with -k and have ncu replay "
    "all ranks together: `--ncu-arg=--communicator=shmem`, from Nsight Compute 2026.1 on."
)

OPTIX_UNSEEN = (
    "ncu saw OptiX build its structures, but no launch. If the program has one, this ncu may be "
    "too old for the driver: name a newer one with `--ncu PATH`, or set "
    "OPTIX_FORCE_DEPRECATED_LAUNCHER=1."
)

RAN_DIFFERENTLY = (
    "The program launched other kernels or sizes than in the survey. If it tunes or compiles on "
    "its first run, record it again. Otherwise choose a launch yourself, with `-k NAME "
    "--ncu-arg=--launch-skip=N`."
)

# The first entry whose pattern occurs in ncu's errors is the cause. Its other errors follow from
# that one.
_CAUSES = (
    (
        r"ERR_NVGPUCTRPERM",
        "the driver does not let this user read the GPU's performance counters "
        "(ERR_NVGPUCTRPERM). Run as root, or have an administrator put `options nvidia "
        "NVreg_RestrictProfilingToAdminUsers=0` in a file in /etc/modprobe.d and reboot. A "
        "container needs `--cap-add SYS_ADMIN`. Under WSL, allow the counters in the NVIDIA "
        "Control Panel of Windows.",
    ),
    (
        r"driver resource was unavailable|ResourceUnavailable",
        "another tool holds the GPU's performance counters, most often DCGM. Pause it with `dcgmi "
        "profile --pause`, and run `dcgmi profile --resume` afterwards. Otherwise look for another "
        "ncu, or for a profiler inside the program, such as torch.profiler.",
    ),
    (
        r"lock file|InterprocessLockFailed",
        "ncu cannot write its lock file, which usually belongs to another user. Ask them to "
        "remove it. If nobody else is profiling, set TMPDIR to a folder of your own instead.",
    ),
    (
        r"shared with other MIG instances",
        "this MIG instance shares its memory units with others, so ncu may not read their "
        "counters. Use a whole GPU, or a compute instance that fills its GPU instance. For samples "
        "and lines alone, add `--ncu-arg=--section=SourceCounters`.",
    ),
    (
        r"not supported on device|[Uu]nsupported GPU",
        "this version of ncu does not support the GPU. `ncu --list-chips` lists those that it "
        "does. A new GPU needs a newer Nsight Compute and an old GPU an older one: name it with "
        "`--ncu PATH`.",
    ),
    (
        r"driver is not compatible|LibraryNotLoaded|InsufficientDriver",
        "ncu cannot use this driver. If ncu is newer than the driver, name an older one with "
        "`--ncu PATH`. In a container, the driver's profiling libraries must be mounted too.",
    ),
    (
        r"LaunchFailed",
        "a kernel crashed under ncu. Run the program under compute-sanitizer to find an illegal "
        "access. If it is sound, it may not survive a replay: try "
        "`--ncu-arg=--replay-mode=application`.",
    ),
)


def cannot_lock_clocks(log: Log) -> bool:
    return any(map(_CLOCKS.search, log.errors))


def seems_to_hang(log: Log) -> int:
    """How often ncu has warned that a launch does not return."""
    return sum(_SLOW_LAUNCH in warning for warning in log.warnings)


def worth_repeating(log: Log) -> list[str]:
    """The errors and warnings of ncu that are worth showing to the user."""
    lines = dict.fromkeys([*log.errors, *log.warnings])
    return [line for line in lines if not _NOT_WORTH_REPEATING.search(line)][:_MOST_REPEATED]


def _program_failure(code: int, used_gpu: bool) -> str:
    """Describes the program's failure. ncu reports a signal's number as if it were an exit code."""
    meaning = f", which can stand for {_CRASHES[code]}" if code in _CRASHES else ""
    if used_gpu:
        return f"the program failed with code {code}{meaning}. Check that it runs without ncutui."
    return (
        f"the program failed with code {code}{meaning} before it used a GPU. Check that it runs "
        "without ncutui, and that `nvidia-smi` finds a GPU on this machine."
    )


def of_program(code: int, used_gpu: bool) -> str:
    """Describes the failure of a program that ran without ncu, from the code that a shell gives."""
    return _program_failure(code - EXIT_BY_SIGNAL * (code - EXIT_BY_SIGNAL in _CRASHES), used_gpu)


def _death_of_ncu(exit_code: int, log: Log) -> str:
    number = exit_code - EXIT_BY_SIGNAL
    last = log.replays[-1] if log.replays else None
    where = f" {'after' if last.passes else 'at'} {last.kernel}" if last else ""
    if number in _CRASHES:
        return (
            f"ncu crashed{where} with {_CRASHES[number]} (code {exit_code}), and the program was "
            "ended with it. Another version of ncu may not: name it with `--ncu PATH`."
        )
    why = " That is what happens when memory runs out." * (number == signal.SIGKILL)
    return f"signal {number} ended ncu{where}, and the program with it.{why}"


def explain(log: Log, exit_code: int, may_fail: bool) -> str | None:
    """Gives the cause and cure of a failed run, or None.

    `may_fail` excuses the program's own exit code, as when `--stop-early` has ended it.
    """
    for pattern, words in _CAUSES:
        if any(re.search(pattern, error) for error in log.errors):
            return words
    errors = [error for error in log.errors if not _HARMLESS.search(error)]
    if own := [error for error in errors if not _PROGRAM_FAILED.search(error)]:
        return f"ncu failed: {own[0]}"
    failed = _PROGRAM_FAILED.search(" ".join(errors))
    if exit_code > EXIT_BY_SIGNAL and not (failed or log.has_report):
        return _death_of_ncu(exit_code, log)
    if may_fail:
        return None
    if failed:
        return _program_failure(int(failed[1]), bool(log.processes))
    return f"ncu failed with code {exit_code}." if exit_code else None


def _some(logged_names: Iterable[str]) -> str:
    names = list(dict.fromkeys(map(display_name, logged_names)))
    return ", ".join(names[:_MOST_NAMES]) + (", ..." if len(names) > _MOST_NAMES else "")


def only_collectives(names: Iterable[str]) -> str:
    return f"there were only collectives to capture: {_some(names)}. {COLLECTIVE_CURE}"


def no_match(pattern: str, launched: Sequence[str]) -> str:
    others = f" The program launched {_some(launched)}." if launched else ""
    has_builds = any(name.startswith((INTERNAL_NAME, "optixAccel")) for name in launched)
    lacks_launch = has_builds and not any(re.search(ANY_OPTIX_LAUNCH, n) for n in launched)
    cure = f" {OPTIX_UNSEEN}" if lacks_launch else ""
    return f"no kernel matches '{pattern}'.{others}{cure}"


def why_nothing(log: Log, request: Request, was_surveyed: bool) -> str:
    """Explains why a run that did not fail has profiled no launch."""
    if not log.processes:
        return (
            "the program never used CUDA. If it hands the work to a scheduler, a container or "
            "another machine, run `ncutui record` there, or use `--dry-run`."
        )
    if request.replays_ranges:
        return (
            "the program had no range to replay. Mark one with cudaProfilerStart and "
            "cudaProfilerStop, or name one with `--ncu-arg=--nvtx-include=RANGE/`."
        )
    if was_surveyed:
        return f"no launch was captured. {RAN_DIFFERENTLY}"
    pattern, launched = request.kernel, log.unmatched
    names = map(whole_name, launched)
    asked_for = [n for n in names if any(re.search(pattern or "", form) for form in (n, bare(n)))]
    if asked_for and all(map(waits_for_ranks, asked_for)) and not request.communicator:
        return only_collectives(asked_for)
    filters = [flag for flag, _ in request.options if _FILTER.search(flag)]
    if filters and (asked_for or not launched):
        return f"no launch passed ncu's {' and '.join(dict.fromkeys(filters))}."
    if pattern is None:
        return (
            "the program used CUDA but launched no kernel. If it should have, check what its "
            "launches return: they fail when it is built for another GPU."
        )
    return no_match(pattern, launched)

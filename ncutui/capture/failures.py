"""What went wrong in a run of ncu, and the cure. The cures are only ever printed, never run."""

import re
import signal

from ncutui.capture.log import Log, display_name

_CLOCKS = re.compile(r"\b(lock|set|control)\w* (the )?(GPU )?clock", re.IGNORECASE)
_PROGRAM_FAILED = re.compile(r"application returned an error code \((-?\d+)\)")
_SLOW_LAUNCH = "taking more time than expected"
_NOT_WORTH_REPEATING = re.compile(
    # ncutui has clearer messages of its own for these.
    f"{_PROGRAM_FAILED.pattern}|{_SLOW_LAUNCH}|No kernels were profiled|--target-processes"
    "|No source files were imported|An error was reported by the driver"
    # These also appear in a good run. They are about our own flags, about links between chips that
    # the machine lacks, or about a thread without a Python stack, such as that of PyTorch's
    # backward pass.
    "|Note: Running with|metrics: ctc__|Could not collect CPU call stack"
)
_MOST_REPEATED, _MOST_NAMES = 8, 12

HANG = (
    "ncu replays a kernel alone, so one that waits for another process or kernel, as a collective "
    "does, never ends."
)

RAN_DIFFERENTLY = (
    "The program launched other kernels than in the survey, or fewer. If it tunes or compiles on "
    "its first run, record it again. Otherwise name the kernel with `-k`."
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
    crashes = {signal.SIGABRT: "an abort", signal.SIGSEGV: "a segmentation fault"}
    meaning = f", which can stand for {crashes[signal.Signals(code)]}" if code in crashes else ""
    if used_gpu:
        return f"the program failed with code {code}{meaning}. Check that it runs without ncutui."
    return (
        f"the program failed with code {code}{meaning} before it used a GPU. Check that it runs "
        "without ncutui, and that `nvidia-smi` finds a GPU on this machine."
    )


def explain(log: Log, exit_code: int, was_stopped: bool) -> str | None:
    """The cause and cure of a failed run, or None. Being ended by `--stop-early` is no failure."""
    for pattern, words in _CAUSES:
        if any(re.search(pattern, error) for error in log.errors):
            return words
    if own := [error for error in log.errors if not _PROGRAM_FAILED.search(error)]:
        return f"ncu failed: {own[0]}"
    if was_stopped:
        return None
    if failed := _PROGRAM_FAILED.search(" ".join(log.errors)):
        return _program_failure(int(failed[1]), bool(log.processes))
    return f"ncu failed with code {exit_code}." if exit_code else None


def why_nothing(log: Log, kernel: str | None, was_surveyed: bool) -> str:
    """Explains why a run that did not fail has profiled no launch."""
    if not log.processes:
        return (
            "the program never used CUDA. If it hands the work to a scheduler, a container or "
            "another machine, run `ncutui record` there, or use `--dry-run`."
        )
    if kernel is not None:
        names = list(dict.fromkeys(map(display_name, log.unmatched)))
        some = ", ".join(names[:_MOST_NAMES]) + (", ..." if len(names) > _MOST_NAMES else "")
        others = f"The program launched {some}." if names else "Without `-k`, all are surveyed."
        return f"no kernel matches '{kernel}'. {others}"
    if was_surveyed:
        return f"no launch was captured. {RAN_DIFFERENTLY}"
    return (
        "the program used CUDA but launched no kernel. If it should have, check what its launches "
        "return: they fail when it is built for another GPU."
    )

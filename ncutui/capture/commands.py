"""The ncu commands of the survey and the capture, in the flags that this ncu takes."""

import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ncutui.capture import measurements
from ncutui.capture.environment import cupy_sources
from ncutui.capture.installation import Ncu
from ncutui.capture.request import Request
from ncutui.capture.selection import Selection
from ncutui.model import metrics
from ncutui.model.ncu_command import Option

SURVEYED_LAUNCHES = 1000

# These flags say what to measure, and not which launches. If the user gives one, the survey does
# not get it.
_ONLY_FOR_DETAIL = (
    "--app-replay",
    "--apply-rules",
    "--cache-control",
    "--call-stack",
    "--clock-control",
    "--import-",
    "--metrics",
    "--pm-sampling",
    "--replay-mode",
    "--rule",
    "--sampling",
    "--section",
    "--set",
    "--source-folders",
    "--warp-sampl",
)
# A filter by call stack needs that kind of stack to be collected.
_STACK_FILTERS = {
    "python": ("--python-include", "--python-exclude"),
    "native": ("--native-include", "--native-exclude"),
}
# These flags choose launches or processes, by rules that only ncu can apply.
_CHOOSES = re.compile(
    "-(in|ex)clude$|-filter$|--launch-|--profile-from-start|--devices|--target-processes|--config-f"
    "|--graph-profiling|--disable-profiler"
)
_OFF = ("off", "no", "0", "false")


@dataclass(frozen=True)
class Command:
    ncu: str
    options: tuple[Option, ...]
    report: Path
    program: tuple[str, ...]

    def value(self, flag: str) -> str | None:
        return dict(self.options).get(flag)

    @property
    def launch_limit(self) -> int | None:
        count = self.value("--launch-count") or ""
        return (int(count) or None) if count.isdecimal() else None

    def without_locked_clocks(self) -> "Command":
        return replace(self, options=_overridden(self.options, [("--clock-control", "none")]))

    def words(self, log: Path | None = None) -> list[str]:
        """The command's arguments.

        There is no `--` before the program, since old versions refuse it.
        """
        files = [("--log-file", as_argument(log))] if log else []
        options = [*self.options, *files, ("--export", as_argument(self.report))]
        flat = [word for option in options for word in option if word is not None]
        return [self.ncu, *flat, as_argument(self.program[0]), *self.program[1:]]

    def __str__(self) -> str:
        return shlex.join(self.words())


def as_argument(path: Path | str) -> str:
    """Spells a path so that no command takes it for a flag."""
    return f"./{path}" if str(path).startswith("-") else str(path)


def opening(report: Path) -> str:
    """Returns the command that opens a report."""
    return shlex.join(["ncutui", as_argument(report)])


def _overridden(ours: Iterable[Option], theirs: Iterable[Option]) -> tuple[Option, ...]:
    """Our options, replaced by the user's where both have one. ncu refuses a repeated flag."""
    theirs = list(theirs)
    given = {flag for flag, _ in theirs}
    return (*(option for option in ours if option[0] not in given), *theirs)


def _known(ncu: Ncu, *options: Option) -> list[Option]:
    return [option for option in options if option[0] in ncu.flags]


def is_off(value: str | None) -> bool:
    return (value or "").lower() in _OFF


def _in_every_run(ncu: Ncu, request: Request) -> Iterator[Option]:
    # Files in the current folder or the user's home could add filters, or rename what ours match.
    if not request.given.has("--config-file-path"):
        yield from _known(ncu, ("--config-file", "off"))
    if not request.given.has("--rename-kernels-path", "--rename-kernels-export"):
        yield from _known(ncu, ("--rename-kernels", "off"))
    yield "--target-processes", "all"
    yield "--nvtx", None
    # Samples and lines are recorded only when a graph's kernels are profiled one by one.
    if request.communicator != "shmem":
        yield from _known(ncu, ("--graph-profiling", "node"))


def _command(
    ncu: Ncu, request: Request, ours: Sequence[Option], theirs: Iterable[Option], report: Path
) -> Command:
    options = _overridden([*ours, *_in_every_run(ncu, request)], theirs)
    for language, filters in _STACK_FILTERS.items():
        if request.given.has(*filters) and ("--call-stack-type", language) not in options:
            options += (("--call-stack-type", language),)
    command = Command(ncu.path, options, report, request.program)
    # A count for each shape is never complete.
    if request.stop_early and command.launch_limit and "--filter-mode" not in dict(ours):
        return replace(command, options=(*options, ("--kill", "yes")))
    return command


def _in_both_passes(request: Request) -> Iterator[Option]:
    """The user's options, spelt so that they choose the same launches in both runs.

    `--launch-skip` counts only the kernels that match, and the two runs match different kernels.
    """
    for flag, value in request.options:
        yield ("--launch-skip-before-match" if flag == "--launch-skip" else flag), value


def choosing_flags(request: Request) -> list[str]:
    return [flag for flag, _ in request.options if _CHOOSES.search(flag)]


def survey_command(ncu: Ncu, request: Request, report: Path, names: str) -> Command:
    """The command with which ncu times launches. It leaves the caches and the clocks alone."""
    ours = [
        ("--metrics", metrics.DURATION),
        ("--cache-control", "none"),
        ("--clock-control", "none"),
        ("--apply-rules", "no"),
        *_known(ncu, ("--import-sass", "off")),
        ("--kernel-name-base", "demangled"),
        ("--kernel-name", f"regex:{names}"),
        ("--launch-count", str(SURVEYED_LAUNCHES)),
    ]
    theirs = [each for each in _in_both_passes(request) if not each[0].startswith(_ONLY_FOR_DETAIL)]
    return _command(ncu, request, ours, theirs, report)


def _measuring(ncu: Ncu, request: Request, selection: Selection) -> Iterator[Option]:
    given = request.given
    if request.replays_ranges and not given.has("--section"):
        yield "--set", "full"
    elif not given.has("--section", "--set"):
        yield from measurements.options(ncu, selection.with_timeline, given.value("--metrics"))
    is_without_code = is_off(given.value("--import-sass")) or is_off(given.value("--import-source"))
    if not (is_without_code or request.replays_ranges):
        yield "--import-source", "on"
        if request.runs_python:
            yield from _known(ncu, ("--source-folders", str(cupy_sources())))
    yield "--clock-control", "boost" if ncu.locks_at_boost else "base"
    yield from _known(ncu, ("--call-stack-type", "python" if request.runs_python else "native"))
    if selection.sampling_interval is not None:
        yield ncu.sampling_flag, str(selection.sampling_interval)


def detail_command(ncu: Ncu, request: Request, selection: Selection, report: Path) -> Command:
    ours = [*_measuring(ncu, request, selection), *selection.options]
    theirs = list(request.options)
    if request.is_surveyed:
        theirs = [each for each in _in_both_passes(request) if each[0] != "--launch-count"]
    # The user's metrics have been added to ours.
    theirs = [each for each in theirs if each[0] != "--metrics" or "--metrics" not in dict(ours)]
    return _command(ncu, request, ours, theirs, report)

"""The ncu commands of the survey and the full capture, in the flags that this ncu takes."""

import shlex
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ncutui.capture.installation import Ncu
from ncutui.capture.request import Option, Request
from ncutui.capture.selection import NOT_A_COLLECTIVE, Selection
from ncutui.model import metrics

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
        return int(count) if count.isdecimal() else None

    def without_locked_clocks(self) -> "Command":
        return replace(self, options=_overridden(self.options, [("--clock-control", "none")]))

    def words(self, log: Path | None = None) -> list[str]:
        """The command's arguments.

        There is no `--` before the program, since old versions refuse it.
        """
        files = [("--log-file", _as_argument(log))] if log else []
        options = [*self.options, *files, ("--export", _as_argument(self.report))]
        flat = [word for option in options for word in option if word is not None]
        return [self.ncu, *flat, _as_argument(self.program[0]), *self.program[1:]]

    def __str__(self) -> str:
        return shlex.join(self.words())


def _as_argument(path: Path | str) -> str:
    return f"./{path}" if str(path).startswith("-") else str(path)


def _overridden(ours: Iterable[Option], theirs: Iterable[Option]) -> tuple[Option, ...]:
    """Our options, replaced by the user's where both have one. ncu refuses a repeated flag."""
    theirs = list(theirs)
    given = {flag for flag, _ in theirs}
    return (*(option for option in ours if option[0] not in given), *theirs)


def _known(ncu: Ncu, *options: Option) -> list[Option]:
    return [option for option in options if option[0] in ncu.flags]


def _command(
    ncu: Ncu, request: Request, ours: Iterable[Option], theirs: Iterable[Option], report: Path
) -> Command:
    common = [
        ("--target-processes", "all"),
        ("--nvtx", None),
        # Samples and lines are recorded only when a graph's kernels are profiled one by one.
        *_known(ncu, ("--graph-profiling", "node")),
    ]
    options = _overridden([*ours, *common], theirs)
    if request.stop_early and "--launch-count" in dict(options):
        options += (("--kill", "yes"),)
    return Command(ncu.path, options, report, request.program)


def _in_both_passes(request: Request) -> Iterator[Option]:
    """The user's options, spelt so that they choose the same launches in both runs.

    `--launch-skip` counts only the kernels that match, and the two runs match different kernels.
    """
    for flag, value in request.options:
        yield ("--launch-skip-before-match" if flag == "--launch-skip" else flag), value


def survey_command(ncu: Ncu, request: Request, report: Path) -> Command:
    """The command that only times the launches. It leaves the caches and the clocks alone."""
    ours = [
        ("--metrics", metrics.DURATION),
        ("--cache-control", "none"),
        ("--clock-control", "none"),
        ("--apply-rules", "no"),
        *_known(ncu, ("--import-sass", "off")),
        ("--kernel-name", f"regex:{NOT_A_COLLECTIVE}"),
        ("--launch-count", str(SURVEYED_LAUNCHES)),
    ]
    theirs = [each for each in _in_both_passes(request) if not each[0].startswith(_ONLY_FOR_DETAIL)]
    return _command(ncu, request, ours, theirs, report)


def _measuring(ncu: Ncu, request: Request, selection: Selection) -> Iterator[Option]:
    if not request.passes("--section"):
        yield "--set", "full"
    if not request.passes("--import-sass"):
        yield "--import-source", "on"
    yield "--clock-control", "boost" if ncu.locks_at_boost else "base"
    if request.runs_python:
        yield from _known(ncu, ("--call-stack-type", "python"))
    if selection.sampling_interval is not None:
        yield ncu.sampling_flag, str(selection.sampling_interval)


def detail_command(ncu: Ncu, request: Request, selection: Selection, report: Path) -> Command:
    ours = [*_measuring(ncu, request, selection), *selection.options]
    theirs = list(request.options)
    if request.kernel is None:
        theirs = [each for each in _in_both_passes(request) if each[0] != "--launch-count"]
    return _command(ncu, request, ours, theirs, report)

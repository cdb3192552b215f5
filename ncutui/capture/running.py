"""Running the user's program, under ncu or alone, and what becomes of a failed run's file."""

import os
import shlex
import shutil
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from ncutui.capture import environment, failures, processes
from ncutui.capture.commands import Command, is_off, opening
from ncutui.capture.installation import Ncu
from ncutui.capture.log import Log
from ncutui.capture.program_input import ProgramInput
from ncutui.capture.progress import Progress, Say
from ncutui.capture.request import Request
from ncutui.model.errors import CaptureError, ReportError, WriteError
from ncutui.model.report import Result, Survey
from ncutui.model.runs import as_failed
from ncutui.model.survey import time_of
from ncutui.model.text import counted

NOTHING_KEPT = "Nothing had been captured."

ReadResults = Callable[[Path], list[Result]]


@dataclass(frozen=True)
class Files:
    """The reader's part in a recording."""

    read: ReadResults
    read_trace: Callable[[Path], Survey | None]
    # Writes the results with these IDs, from each of these reports, into a new report.
    write: Callable[[Sequence[tuple[Path, Collection[int]]], Path], None]


def check_program(program: str) -> None:
    if shutil.which(program) is None:
        hint = ""
        if os.path.isfile(program):
            runnable = os.access(program, os.X_OK)
            hint = f" Write it as ./{program}." if runnable else " It is not executable."
        raise CaptureError(f"there is no program {shlex.quote(program)} to run.{hint}")


def kept(results: Sequence[Result], report: Path) -> str:
    if not results:
        return NOTHING_KEPT
    return f"Kept {counted(len(results), 'launch')}; open with: {opening(report)}"


def damage(results: Sequence[Result], log: Log) -> str | None:
    """Says what is wrong with a report that ncu has written without complaint."""
    if results and (warnings := results[0].report.damage):
        return f"the report is damaged, as when its disk is full: {warnings[0]}"
    if not results and any(replay.passes for replay in log.replays):
        return "ncu captured launches, but left no report that can be read. Is the disk full?"
    return None


class Runner(ExitStack):
    """Gives each run of the program the same input and environment."""

    def __init__(self, request: Request, ncu: Ncu, files: Files, say: Say) -> None:
        super().__init__()
        self.request, self.ncu, self.files, self.say = request, ncu, files, say
        self.input = self.enter_context(ProgramInput(request.program))
        self.program = Path(request.program[0]).name  # its arguments can hold secrets

    def run(
        self,
        words: Sequence[str],
        poll: processes.Poll,
        moves_if_killed: processes.Moves,
        settings: Mapping[str, str] | None = None,
    ) -> int:
        with self.input.for_one_run() as stdin:
            every = {**environment.settings(), **(settings or {})}
            return processes.run(words, poll, stdin, None, every, False, moves_if_killed)

    def run_ncu(self, command: Command, progress: Progress) -> str | None:
        """Runs ncu, and returns the explanation of a failure if there was one."""
        log, report = progress.log, command.report
        try:
            moves = [(log.path, None), (report, as_failed(report))]
            code = self.run(command.words(log.path), progress, moves)
        finally:
            log.path.unlink(missing_ok=True)
        for line in failures.worth_repeating(log):
            self.say(f"ncu says: {line}")
        was_stopped = command.value("--kill") and len(log.replays) >= (command.launch_limit or 0)
        is_unchecked = is_off(self.request.given.value("--check-exit-code")) and log.has_report
        return failures.explain(log, code, bool(was_stopped or progress.gave_up or is_unchecked))

    def results(self, path: Path) -> list[Result]:
        with suppress(ReportError):
            return self.files.read(path)
        return []

    def set_aside(self, report: Path) -> str:
        """Keeps a failed run's report out of later comparisons, and says where it is now."""
        results = self.results(report)
        try:
            if not any(map(time_of, results)):
                report.unlink(missing_ok=True)
                return ""
            return kept(results, report.rename(as_failed(report)))
        except OSError as error:
            raise WriteError(
                f"cannot set aside {report} after a failure: {error.strerror}"
            ) from None

    def failure(self, report: Path, cause: str) -> CaptureError:
        return CaptureError(f"{cause} {self.set_aside(report)}".strip())

"""The first run, which times the launches: traced as a whole, or else by ncu up to a limit."""

import tempfile
from pathlib import Path

from ncutui.analysis.launches.steady import steady_of
from ncutui.capture import failures, selection
from ncutui.capture.commands import as_argument, choosing_flags, is_off, survey_command
from ncutui.capture.log import Log
from ncutui.capture.progress import SurveyProgress
from ncutui.capture.running import NOTHING_KEPT, Runner, damage, kept
from ncutui.capture.tracing import injection, optix
from ncutui.capture.tracing.injection import UntraceableError
from ncutui.capture.tracing.records import Records
from ncutui.capture.tracing.trace_json import write_trace
from ncutui.capture.tracing.watch import Watch
from ncutui.model.errors import CaptureError, InterruptError, WriteError
from ncutui.model.report import Optix, Survey
from ncutui.model.runs import Run
from ncutui.model.survey import survey_of
from ncutui.model.text import counted

LABEL = "run 1 of 2"


def _saved(runner: Runner, records: Records, path: Path, was_stopped: bool) -> Survey | None:
    if not records.launches:
        return None
    try:
        write_trace(records, path, was_stopped)
    except BaseException as error:
        path.unlink(missing_ok=True)
        if isinstance(error, OSError):
            raise WriteError(f"cannot write {path}: {error.strerror}") from None
        raise
    return runner.files.read_trace(path)


def _traced(runner: Runner, run: Run, folder: Path) -> Survey:
    request, records = runner.request, Records(folder)
    if flags := choosing_flags(request):
        raise UntraceableError(f"only ncu knows which launches its {flags[0]} chooses")
    settings = injection.settings(runner.ncu, folder)
    watch = Watch(records, runner, LABEL)
    runner.say(f"{LABEL}: timing the launches of {runner.program}")
    program = (as_argument(request.program[0]), *request.program[1:])
    try:
        code = runner.run(program, watch, [(run.log, None), (folder, None)], settings)
    except InterruptError as error:
        survey = _saved(runner, records, run.trace, was_stopped=True)
        # Ctrl+C is the usual end of a server or a long job, whose steps are then as good as any.
        if survey and steady_of(survey):
            raise InterruptError(error.signal_number, kept(survey.results, run.trace)) from None
        left = runner.set_aside(run.trace) or NOTHING_KEPT
        raise InterruptError(error.signal_number, left) from None
    if code and not (watch.has_stopped_it or is_off(request.given.value("--check-exit-code"))):
        _saved(runner, records, run.trace, was_stopped=True)
        raise runner.failure(run.trace, failures.of_program(code, bool(records.processes)))
    if records.has_lost_some:
        raise CaptureError(f"the survey lost records, as {folder.parent} is full. Set TMPDIR.")
    if records.problems:
        raise UntraceableError(f"CUPTI failed: {records.problems[0]}")
    if not optix.can_be_named(records.events()):
        raise UntraceableError("CUPTI does not tell these OptiX launches from its builds")
    if (survey := _saved(runner, records, run.trace, watch.has_stopped_it)) is None:
        raise UntraceableError("the tracer saw no kernel")
    return survey


def _by_ncu(runner: Runner, run: Run) -> Survey:
    request, say, log = runner.request, runner.say, Log(run.log)
    command = survey_command(runner.ncu, request, run.survey, selection.names_of(request))
    say(f"{LABEL}: timing the launches of {runner.program}")
    progress = SurveyProgress(log, say, LABEL, command.launch_limit, request.stop_early)
    try:
        failure = runner.run_ncu(command, progress)
    except InterruptError as error:
        left = runner.set_aside(run.survey) or NOTHING_KEPT
        raise InterruptError(error.signal_number, left) from None
    results = runner.results(run.survey)
    if failure := failure or damage(results, log):
        raise runner.failure(run.survey, failure)
    if not results:
        raise runner.failure(run.survey, failures.why_nothing(log, request, False))
    if log.processes > 1:
        say(f"{log.processes} processes used CUDA. {selection.LEFT_OUT}")
    if len(results) == command.launch_limit:
        say(
            f"the survey was cut after {counted(len(results), 'launch')}, so later kernels "
            "are missing. `--ncu-arg=--launch-skip=N` starts it later, and "
            "`--ncu-arg=--launch-count=N` makes it longer."
        )
    elif {result.optix for result in results} - {None} == {Optix.BUILD}:
        say(f"warning: {failures.OPTIX_UNSEEN}")
    if request.kernel:
        # It has only the named kernels, and would make them seem the whole program.
        run.survey.unlink()
    return survey_of(results, command.launch_limit)


def take_survey(runner: Runner, run: Run) -> Survey:
    """Runs the program, and writes its survey beside the report that is to come."""
    try:
        with tempfile.TemporaryDirectory(prefix="ncutui-", ignore_cleanup_errors=True) as folder:
            return _traced(runner, run, Path(folder))
    except UntraceableError as reason:
        runner.say(f"{reason}, so ncu takes the survey. It is slower, and sees no idle time.")
    return _by_ncu(runner, run)

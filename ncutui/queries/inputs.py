"""Loading what a view has declared that it needs."""

from collections.abc import Sequence
from typing import Any

from ncutui.analysis.findings.gaps import gaps, missing_source, telling_gaps, unreadable_sass
from ncutui.analysis.profile.merge import merged, worth_reading
from ncutui.analysis.profile.profile_analysis import ProfileAnalysis, own_files
from ncutui.analysis.sass.blame import Disassembly
from ncutui.analysis.views.inputs import Findings, Metrics, Rules, Samples
from ncutui.model.report import Profile, Result
from ncutui.queries import explain
from ncutui.queries.disassembly import read_all
from ncutui.queries.metrics import read_metrics
from ncutui.queries.request import Request, Warn


def profile_of(results: Sequence[Result]) -> Profile:
    """The profile of one result, or the merged profile of several."""
    return merged(results, (result.report.profile(result) for result in worth_reading(results)))


def _warn_of_sources(profile: Profile, warn: Warn) -> None:
    for file in own_files(profile):
        if profile.source(file).lines is None:
            warn(str(missing_source(profile, file)))


def _samples(
    needs: Samples, request: Request, results: Sequence[Result], warn: Warn
) -> ProfileAnalysis:
    profile = profile_of(results)
    for gap in telling_gaps(gaps(profile), needs.lines):
        warn(str(gap))
    analyse = request.blame or needs.sass_analysis
    wanted = analyse or needs.sass
    code = read_all(profile, analyse, needs.sass) if wanted else Disassembly()
    if code.problem:
        warn(str(unreadable_sass(code.problem)))
    analysis = ProfileAnalysis(profile, request.options, code)
    if request.options.fold_library and not analysis.has_chains():
        warn(explain.NOTHING_TO_FOLD)
    if needs.source_text:
        _warn_of_sources(profile, warn)
    return analysis


def _compared_samples(
    needs: Samples, request: Request, before: Result, after: Result, warn: Warn
) -> ProfileAnalysis:
    baseline, profile = profile_of([before]), profile_of([after])
    for warning in explain.sample_comparison_warnings(baseline, profile, not needs.sass):
        warn(warning)
    if not needs.sass:
        return ProfileAnalysis(profile, request.options, baseline=baseline)
    old_code, code = (read_all(side, analyse=False, ptx=False) for side in (baseline, profile))
    for result, its_code in ((before, old_code), (after, code)):
        if its_code.problem:
            warn(f"{result.report.name}: {unreadable_sass(its_code.problem)}")
    return ProfileAnalysis(profile, request.options, code, baseline, old_code)


def load(
    request: Request,
    results: Sequence[Result],
    warn: Warn,
    baseline: Result | None = None,
    metric_names: Sequence[str] | None = None,
) -> Any:
    """Read what the request's view needs, which blocks. Only samples merge across results."""
    result = results[0]
    match needs := request.view.needs:
        case Samples() if baseline:
            return _compared_samples(needs, request, baseline, result, warn)
        case Samples():
            return _samples(needs, request, results, warn)
        case Metrics():
            return read_metrics(needs, result, warn, baseline, metric_names)
        case Findings():
            # The rules take a twentieth of a short export to import.
            from ncutui.queries.findings import read_assessment, read_explanation

            return read_explanation(baseline, result) if baseline else read_assessment(result)
        case Rules():
            return result.report.rules(result)
    raise NotImplementedError(f"nothing loads {needs}, which the view '{request.view.name}' needs")

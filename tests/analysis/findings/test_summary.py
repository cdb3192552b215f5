from ncutui.analysis.findings.assessment import Assessment, Outcome
from ncutui.analysis.findings.summary import KernelSummary, Summary
from ncutui.analysis.optix.overview import LaunchOverview
from ncutui.analysis.workload.overview import Workload
from tests.support.evidence import launch, made_up_result


def test_a_shortened_summary_keeps_four_optix_programs_for_each_finding():
    result = made_up_result(launch())
    optix = LaunchOverview({}, tuple(range(10)), (), "")
    kernel = KernelSummary(result, "k", 1, 1, None, Assessment(Outcome.UNEXPLAINED), (), 0, optix)
    summary = Summary("report", "GPU", 1, 1, 1, (kernel,), Workload(), (), "")
    shortened = summary.shortened(kernels=1, findings=2).kernels[0].optix
    assert (len(shortened.programs), shortened.programs_left_out) == (8, 2)

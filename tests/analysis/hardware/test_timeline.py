import pytest

from ncutui.analysis.hardware.readings import Readings
from ncutui.analysis.hardware.timeline import missing_timeline
from tests.support.evidence import launch


@pytest.mark.parametrize(
    ("capability", "words"),
    [((7, 0), "needs Turing"), ((7, 2), "needs Turing"), ((7, 5), "--section PmSampling")],
)
def test_only_a_gpu_that_can_sample_is_told_the_flag(capability, words):
    assert words in missing_timeline(Readings(launch(capability=capability)))

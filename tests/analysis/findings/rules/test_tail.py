import pytest

from ncutui.analysis.findings.rules import tail
from tests.support.evidence import RuleAlone, launch

rule = RuleAlone(tail.RULE)


def last_wave(blocks, active, **launched):
    return launch({"issue": 85 * active}, blocks=blocks, threads=1024, active=active, **launched)


def test_a_few_blocks_after_the_last_full_wave():
    found = rule.finding(None, last_wave(210, 0.53))
    assert "210 blocks run in rounds of 200, which leaves 10 for the last" in found.evidence
    assert "multiple of 200 blocks" in found.advice
    assert found.saving_pct == pytest.approx(46, abs=1)


@pytest.mark.parametrize(("blocks", "told"), [(1850, True), (1910, False), (2000, False)])
def test_a_last_wave_that_is_nearly_full_is_none(blocks, told):
    assert rule.fires(None, last_wave(blocks, blocks / 2000)) is told

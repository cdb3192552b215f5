import pytest

from ncutui.analysis.findings.rules.memory_latency import RULE
from tests.support.optix import optix_finding

LINK = """
    LDG.E.128 R8, [R4]            | line=1 sectors=32
    FADD R20, R20, R8             | line=3 long_scoreboard=300
    IADD3 R0, R11, R0, RZ         | line=2
    IMAD.WIDE.U32 R4, R0, 0x10, R6 | line=1
"""


@pytest.mark.parametrize(("links", "share_that_goes"), [(2, 1 / 2), (4, 3 / 4)])
def test_one_load_takes_the_place_of_a_chain(links, share_that_goes):
    found = optix_finding(RULE, f"fn __closesthit__paint{LINK * links}RET.ABS.NODEC R4, 0x0")
    assert (
        f"{links} loads each need the result of the one before, on lines 1 and 2" in found.evidence
    )
    samples = 9010 + 340 * links
    assert found.saving_pct == pytest.approx(75 * share_that_goes * 300 * links / samples)

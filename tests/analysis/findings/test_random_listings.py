"""No rule may fail on code that no compiler would write."""

from hypothesis import given, settings
from hypothesis import strategies as st

from ncutui.analysis.findings.registry import RULES
from ncutui.analysis.findings.rule import Applies
from tests.analysis.sass.listings import instructions
from tests.support.evidence import findings, kernel, launch

_MORE = (
    *("IMAD.WIDE R2, R0, R1, c[0x0][0x160]", "LDC.64 R0, c[0x0][0x168]", "@!P0 LDG.E.U16 R1, [R2]"),
    *("STS [R0.X4], R1", "LD.E R1, [R2.64]", "FFMA R3, R1, R2, R3", "HMMA.1688.F32 R0, R2, R1, R0"),
    *(
        "LOP3.LUT R0, R1, R2, RZ, 0x3c, !PT",
        "SHFL.BFLY PT, R1, R0, 0x1, 0x1f",
        "RED.E.ADD [R0], R1",
    ),
    *("STG", "LDS", "LDC", "IMAD", "LOP3", "HFMA2 R0", "HMMA", "@!PT LDS RZ, [RZ]"),
)
_COUNTS = ("", "sectors=4", "sectors=32/4", "wavefronts=1", "wavefronts=8/1")
_STALLS = ("wait", "long_scoreboard", "short_scoreboard", "barrier", "gmma")


@st.composite
def listings(draw):
    texts = draw(st.permutations(draw(instructions()) + draw(st.lists(st.sampled_from(_MORE)))))
    times, counts, stalls = map(st.sampled_from, ((0, 1, 1, 500), _COUNTS, _STALLS))
    notes = (draw(counts) if text.startswith(("L", "S", "R", "@!")) else "" for text in texts)
    return "\n".join(
        f"{text} | x={draw(times)} {note} {draw(stalls)}=300"
        for text, note in zip(texts, notes, strict=True)
    )


@settings(max_examples=40, derandomize=True, deadline=None)
@given(listings(), st.sampled_from(("L1", "L2", "tensor", "issue")))
def test_every_rule_answers_and_every_saving_is_a_percentage(listing, unit):
    values = launch({unit: 70}, shared=100_000)
    made = kernel(listing, values)
    for rule in RULES:
        if Applies.CUDA_LAUNCH in rule.applies:
            rule.find(made)
    assert all(0 <= each.saving_pct < 100 for each in findings(listing, values))

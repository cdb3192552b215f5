"""Shared memory accesses that need more wavefronts than the ideal."""

from ncutui.analysis.findings.estimate import Fix, loads_without_wavefronts
from ncutui.analysis.findings.evidence.kernel import Kernel, total
from ncutui.analysis.findings.evidence.loads_in_flight import with_loaded_addresses
from ncutui.analysis.findings.finding import FindingKind
from ncutui.analysis.findings.rule import Cause, advice, pressure, worst_rows
from ncutui.analysis.hardware.loads import Unit
from ncutui.model.units import compact


def find(kernel: Kernel) -> Cause | None:
    excess = {
        row: row.wavefronts - row.ideal_wavefronts
        for row in kernel.own
        if row.wavefronts > 1.2 * row.ideal_wavefronts > 0 and not row.is_atomic
    }
    if not excess:
        return None
    worst = worst_rows(excess)
    wavefronts, ideal = total(worst, "wavefronts"), total(worst, "ideal_wavefronts")
    evidence = (
        f"Threads of a warp meet in the same banks, so shared memory needs {compact(wavefronts)} "
        f"wavefronts where {compact(ideal)} would do: {wavefronts / ideal:.1f} times as many."
        + pressure(kernel, Unit.L1)
    )
    text = advice(
        kernel,
        "Let neighbouring threads use neighbouring words, or make the stride between them odd by "
        "padding each row with one element.",
        cuda="For example, tile[32][33] in place of tile[32][32].",
        triton="Triton lays out shared memory itself: try other block sizes, or avoid a transpose.",
    )
    if worst[0] in with_loaded_addresses(kernel.own):
        text = (
            "The index comes from loaded data, so padding may not help. Keep a copy of the table "
            "for each lane, interleaved so that a lane stays in its own bank."
        )
    fix = Fix(
        shortened={row: 0.5 * extra / row.wavefronts for row, extra in excess.items()},
        loads=loads_without_wavefronts(kernel, sum(excess.values())),
    )
    return Cause(FindingKind.BANK_CONFLICTS, "Bank conflicts", evidence, text, fix, excess)

"""Dividing each library function among the user's lines that call it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ncutui.analysis.findings.evidence.instruction import COUNTS, Executed, by_place, summed
from ncutui.analysis.findings.evidence.waits import WAITS
from ncutui.analysis.sass.blame import Disassembly
from ncutui.analysis.sass.calls import call_sites
from ncutui.analysis.sass.opcodes import Flow

_COUNTED = (*COUNTS, *WAITS)
# Each line gets a copy of the whole function, so only the lines that call it most are served.
_MOST_CALL_SITES = 8


def _shares(calls: Sequence[Executed]) -> list[tuple[Executed, float]]:
    """The first call on each of the busiest lines, with that line's share of the calls."""
    lines = by_place(calls)
    counts = Counter({place: round(summed(lines[place], "executed")) for place in lines})
    busiest = counts.most_common(_MOST_CALL_SITES)
    whole = sum(count for _, count in busiest)
    return [(lines[place][0], count / whole) for place, count in busiest]


def _copies(
    body: Sequence[Executed], calls: Sequence[Executed]
) -> Iterator[tuple[Executed, int | None]]:
    """A part of each instruction at each call site, with the instruction's own address."""
    for site, share in _shares(calls):
        for each in body:
            copy = replace(each, own=True, helper=each.function or "", address=site.address)
            copy.function, copy.file, copy.line = site.place
            for name in _COUNTED:
                setattr(copy, name, getattr(each, name) * share)
            yield copy, each.address


def at_call_sites(instructions: Sequence[Executed], code: Disassembly) -> list[Executed]:
    """A function that none of the user's lines leads to stays as it is."""
    functions: dict[str | None, list[Executed]] = {}
    for each in instructions:
        functions.setdefault(each.function, []).append(each)
    helpers = {name: body for name, body in functions.items() if not any(it.own for it in body)}
    placed = {each: each.address for each in instructions if each.function not in helpers}
    callees: dict[int | None, str | None] = {
        site.address: site.callee.function for site in call_sites(code.routines) if site.callee
    }

    def next_helper() -> tuple[str | None, list[Executed]] | None:
        calls = [each for each in placed if each.own and each.code.entry.flow is Flow.CALL]
        for name in helpers:
            sites = [call for call in calls if callees.get(placed[call]) == name]
            if round(summed(sites, "executed")):
                return name, sites
        return None

    # A helper's copies can call further helpers.
    while found := next_helper():
        placed.update(_copies(helpers.pop(found[0]), found[1]))
    return [*placed, *(each for body in helpers.values() for each in body)]

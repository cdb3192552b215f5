"""How many loads a thread has on their way at once."""

from collections.abc import Mapping

from ncutui.analysis.findings.evidence.instruction import Executed
from ncutui.analysis.sass.routine_code import RoutineCode


def mark_loads_in_flight(at: Mapping[int | None, Executed], routine: RoutineCode) -> None:
    """Give each load the most that was in flight between its issue and the use of its result."""
    pending: dict[int, Executed] = {}
    for index, address in enumerate(routine.addresses):
        load = at.get(address)
        if load is None or not load.is_global_load:
            continue
        unfinished = set(routine.in_flight.unfinished(index, "long_scoreboard"))
        # Loads return roughly in order, so those before an awaited one have arrived too.
        arrived = max(pending.keys() - unfinished, default=-1)
        # A load that runs a different number of times is in another loop or branch.
        pending = {
            earlier: each
            for earlier, each in pending.items()
            if earlier > arrived and each.executed == load.executed
        } | {index: load}
        size = sum(each.width for each in pending.values())
        for each in pending.values():
            each.loads_in_flight = max(each.loads_in_flight, len(pending))
            each.bytes_in_flight = max(each.bytes_in_flight, size)

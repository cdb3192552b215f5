"""How many loads a thread has on their way at once, read from the order of its instructions."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ncutui.analysis.findings.evidence.kernel import Row
from ncutui.analysis.sass.opcodes import Category

WIDEST_BYTES = 16
_MOST_IN_FLIGHT = 64
_REGISTER = re.compile(r"U?R\d+")


@dataclass(slots=True)
class Load:
    row: Row
    bytes: int
    dependent: bool  # whether its address comes from an earlier load
    loads_in_flight: int = 0
    bytes_in_flight: int = 0


def is_global_load(row: Row) -> bool:
    category = row.code.entry.category
    return category is Category.TEXTURE or (category is Category.LOAD and row.sectors > 0)


def with_loaded_addresses(rows: Sequence[Row]) -> set[Row]:
    """The accesses whose address is computed from the result of a global load."""
    found = set()
    loaded: set[str] = set()
    function = None
    for row in rows:
        if row.function != function:
            function, loaded = row.function, set()
        if not loaded.isdisjoint(_REGISTER.findall(row.code.address or "")):
            found.add(row)
        derived = is_global_load(row) or not loaded.isdisjoint(row.code.reads)
        # A predicate says whether an access runs, and not where it goes.
        values = [name for name in row.code.writes if "R" in name]
        (loaded.update if derived else loaded.difference_update)(values)
    return found


def global_loads(rows: Sequence[Row]) -> list[Load]:
    """Each load, with the most that was in flight between its issue and the use of its result."""
    dependent = with_loaded_addresses(rows)
    loads: list[Load] = []
    pending: list[Load] = []
    for row in rows:
        reads = set(row.code.reads)
        used = [at for at, load in enumerate(pending) if reads.intersection(load.row.code.writes)]
        # Loads return roughly in order, so those before the awaited one have arrived too.
        pending = pending[used[-1] + 1 :] if used else pending
        if is_global_load(row):
            loads.append(Load(row, row.code.access_bytes or 4, row in dependent))
            # A load that runs a different number of times is in another loop or branch.
            pending = [load for load in pending if load.row.executed == row.executed]
            pending = [*pending, loads[-1]][-_MOST_IN_FLIGHT:]
            size = sum(load.bytes for load in pending)
            for load in pending:
                load.loads_in_flight = max(load.loads_in_flight, len(pending))
                load.bytes_in_flight = max(load.bytes_in_flight, size)
    return loads

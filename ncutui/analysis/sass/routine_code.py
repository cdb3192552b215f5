"""What follows from the text of a routine alone, worked out once for all of its launches."""

import threading
from collections import OrderedDict
from collections.abc import Sequence

from ncutui.analysis.sass.control_flow import ControlFlow
from ncutui.analysis.sass.in_flight import InFlight
from ncutui.analysis.sass.liveness import Liveness
from ncutui.analysis.sass.loops import Loops
from ncutui.analysis.sass.opcodes import Flow
from ncutui.analysis.sass.operands import parse

# An analysed instruction holds about half a kilobyte.
_CACHED_INSTRUCTIONS = 120_000


class RoutineCode:
    """Each part is computed when first asked for. Threads that race compute the same value."""

    def __init__(self, addresses: Sequence[int], texts: Sequence[str | None]) -> None:
        self.addresses = addresses
        self.instructions = list(map(parse, texts))
        self.flow = ControlFlow(addresses, self.instructions)
        self.calls = [
            index for index, each in enumerate(self.instructions) if each.entry.flow is Flow.CALL
        ]
        self._in_flight: InFlight | None = None
        self._liveness: Liveness | None = None
        self._loops: Loops | None = None

    @property
    def in_flight(self) -> InFlight:
        self._in_flight = self._in_flight or InFlight(self.flow)
        return self._in_flight

    @property
    def liveness(self) -> Liveness:
        self._liveness = self._liveness or Liveness(self.flow)
        return self._liveness

    @property
    def loops(self) -> Loops:
        self._loops = self._loops or Loops(self.flow)
        return self._loops


class RoutineCache:
    """Keeps the routines that were used last, up to a number of instructions in all."""

    def __init__(self, capacity: int) -> None:
        self._capacity, self._size = capacity, 0
        self._known: OrderedDict[object, RoutineCode] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, addresses: Sequence[int], texts: Sequence[str | None]) -> RoutineCode:
        key = (tuple(addresses), tuple(texts))
        with self._lock:
            if key in self._known:
                self._known.move_to_end(key)
                return self._known[key]
        code = RoutineCode(*key)
        with self._lock:
            if key not in self._known:
                self._known[key] = code
                self._size += len(addresses)
            code = self._known[key]
            while self._size > self._capacity:
                self._size -= len(self._known.popitem(last=False)[1].addresses)
        return code

    def clear(self) -> None:
        with self._lock:
            self._known.clear()
            self._size = 0


ROUTINES = RoutineCache(_CACHED_INSTRUCTIONS)

"""One result's message, with its metrics parsed only on demand."""

from collections.abc import Callable, Iterable, Sequence
from itertools import count
from operator import itemgetter
from typing import Any

from ncutui.model import metrics
from ncutui.model.report import Kind, Value
from ncutui.model.text import decode
from ncutui.model.units import is_number
from ncutui.reader.cache import Cache
from ncutui.reader.format import schema
from ncutui.reader.format.container import Container, Entry

_START_OF_METRIC = itemgetter(slice(6))  # a tag and a 32-bit varint


def _value(message: Any) -> Value:
    for _, value in message.ListFields():
        return decode(value) if isinstance(value, bytes) else value
    return None


class MetricNames(dict[bytes, str]):
    """Names by the first bytes of an encoded metric, so that a known one costs no Python code."""

    def __init__(self, string: Callable[[int], str]) -> None:
        super().__init__()
        self._string = string

    def __missing__(self, start: bytes) -> str:
        self[start] = self._string(schema.leading_id(start))
        return self[start]


class Record:
    """One result's message, and where each of its metrics is in it."""

    def __init__(self, entry: Entry, data: bytes, names: MetricNames) -> None:
        self.entry = entry
        self.message = schema.parse(schema.RESULT_KINDS[entry.kind][1], data)
        starts = map(_START_OF_METRIC, self.message.metrics)
        # A name can occur twice; the last one counts.
        self.positions = dict(zip(map(names.__getitem__, starts), count()))

    @property
    def references(self) -> list[int]:
        if self.entry.kind is Kind.KERNEL:
            return [self.message.source.reference]
        return list(dict.fromkeys(self.message.references))

    @property
    def stall_metrics(self) -> list[str]:
        return [name for name in self.positions if name.startswith(metrics.STALL_PREFIX)]

    @property
    def function_starts(self) -> list[int]:
        starts = (start for _, start in self.instances(metrics.FUNCTION_PCS))
        return sorted({start for start in starts if isinstance(start, int)})

    def encoded(self, name: str) -> bytes:
        """A metric's bytes. Those of a missing metric are empty, and parse to nothing."""
        position = self.positions.get(name)
        return b"" if position is None else self.message.metrics[position]

    def value(self, name: str) -> Value:
        return _value(schema.parse("Scalar", self.encoded(name)).value)

    def integer(self, name: str) -> int | None:
        value = self.value(name)
        return int(value) if value is not None and is_number(value) else None

    def values(self, names: Iterable[str]) -> dict[str, Value]:
        encoded, positions = self.message.metrics, self.positions
        return {
            name: _value(schema.parse("Scalar", encoded[positions[name]]).value)
            for name in names
            if name in positions
        }

    def instances(self, name: str) -> list[tuple[Value, Value]]:
        instances = schema.parse("Instanced", self.encoded(name)).instances
        return [(_value(instance.key), _value(instance.value)) for instance in instances]

    def by_address(self, name: str) -> tuple[Any, Sequence[int]]:
        """A per-instruction counter: addresses, and as many counts.

        The addresses are the field `wide` of a message, which is quick to compare with another.
        """
        columns = schema.parse("Columnar", self.encoded(name)).instances
        if len(columns.keys.wide) == len(columns.values.wide):
            return columns.keys, columns.values.wide
        # Some counts are absent or of another type, so the flat arrays do not line up.
        pairs = [
            (key, int(value))
            for key, value in self.instances(name)
            if isinstance(key, int) and value is not None and is_number(value)
        ]
        return schema.new("Integers", wide=[key for key, _ in pairs]), [n for _, n in pairs]

    def fingerprint(self, name: str) -> bytes:
        """Equal for metrics that differ only in name, as do all the reasons that never occur."""
        encoded = self.encoded(name)
        return encoded and encoded[schema.varint(encoded, 1)[1] :]


class Records:
    """A report's records by result ID. One can be as large as the file, so only the last stays."""

    def __init__(self, container: Container) -> None:
        self._container = container
        self._names = MetricNames(container.string)
        self._last: Cache[int, Record] = Cache(1)

    def __call__(self, result_id: int) -> Record:
        self._container.check_open()
        return self._last.get(result_id, self._read)

    def aside(self, result_id: int) -> Record:
        """A record for work in the background, which leaves the cached one in its place."""
        return self._last.peek(result_id) or self._read(result_id)

    def clear(self) -> None:
        self._last.clear()

    def _read(self, result_id: int) -> Record:
        entry = self._container.entry(result_id)
        return Record(entry, self._container.read(entry.span), self._names)

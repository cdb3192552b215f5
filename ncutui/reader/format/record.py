"""One result's message, with its metrics parsed only on demand."""

import fnmatch
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple

from ncutui.model import metrics
from ncutui.model.errors import ReportError
from ncutui.model.report import Kind, Value
from ncutui.model.text import decode
from ncutui.model.units import is_number
from ncutui.reader.cache import Cache
from ncutui.reader.format import schema
from ncutui.reader.format.container import Container, Entry

_CACHED_LAYOUTS = 32


def _value(message: Any) -> Value:
    for _, value in message.ListFields():
        return decode(value) if isinstance(value, bytes) else value
    return None


class MetricLayout(NamedTuple):
    """Where each metric is in a result's message. Most results of a report share one."""

    positions: Mapping[str, int]
    stall_metrics: Sequence[str]
    matches: dict[str, list[str]]  # the names that each glob stands for, filled when first asked


class Record:
    """One result's message, and where each of its metrics is in it."""

    def __init__(self, entry: Entry, message: Any, layout: MetricLayout) -> None:
        self.entry = entry
        self.message = message
        self.positions, self.stall_metrics, self._matches = layout

    @property
    def references(self) -> list[int]:
        if self.entry.kind is Kind.KERNEL:
            return [self.message.source.reference]
        return list(dict.fromkeys(self.message.references))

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

    def expanded(self, names: Iterable[str]) -> Iterator[str]:
        """The names, with each glob replaced by the metrics that it matches."""
        for name in names:
            if "*" not in name:
                yield name
                continue
            if name not in self._matches:
                self._matches[name] = fnmatch.filter(self.positions, name)
            yield from self._matches[name]

    def values(self, names: Iterable[str]) -> dict[str, Value]:
        encoded, positions = self.message.metrics, self.positions
        known = [name for name in names if name in positions]
        joined = b"".join([encoded[positions[name]] for name in known])
        values = schema.parse("Scalars", joined, "Scalar").values
        if len(values) != len(known):
            return {name: self.value(name) for name in known}  # Some metric has no value.
        return dict(zip(known, map(_value, values), strict=True))

    @cached_property
    def all_values(self) -> Mapping[str, Value]:
        return self.values(self.positions)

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
        """A metric's bytes without its name, which all stall reasons that never occur share."""
        encoded = self.encoded(name)
        return encoded and encoded[schema.varint(encoded, 1)[1] :]


class Records:
    """Reads records by result ID. Only the last is cached, as one can be as large as the file."""

    def __init__(self, container: Container) -> None:
        self._container = container
        self._layouts: Cache[bytes, MetricLayout] = Cache(_CACHED_LAYOUTS)
        self._last: Cache[int, Record] = Cache(1)

    def __call__(self, result_id: int) -> Record:
        self._container.check_open()
        return self._last.get(result_id, self._read)

    def aside(self, result_id: int) -> Record:
        """Reads a record for background work, without replacing the cached one."""
        return self._last.peek(result_id) or self._read(result_id)

    def clear(self) -> None:
        self._last.clear()

    def _read(self, result_id: int) -> Record:
        entry = self._container.entry(result_id)
        data, kind = self._container.read(entry.span), schema.RESULT_KINDS[entry.kind][1]
        view = "KernelNames" if entry.kind is Kind.KERNEL else "WorkloadNames"
        names = schema.parse(view, data, kind).metrics
        names.DiscardUnknownFields()
        encoded_names, named = names.SerializeToString(), len(names.names)
        del names  # Its message holds a copy of all the counters.
        message = schema.parse(kind, data)
        if named != len(message.metrics):
            raise ReportError("a metric has no name")
        return Record(entry, message, self._layouts.get(encoded_names, self._layout))

    def _layout(self, encoded_names: bytes) -> MetricLayout:
        numbers = schema.parse("MetricNames", encoded_names).names
        # A name can occur twice; the last one counts.
        positions = dict(zip(map(self._container.string, numbers), count()))
        stalls = [name for name in positions if name.startswith(metrics.STALL_PREFIX)]
        return MetricLayout(positions, stalls, {})

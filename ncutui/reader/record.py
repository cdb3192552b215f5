"""One result's message, with its metrics parsed only on demand."""

from collections.abc import Iterable, Sequence
from typing import Any

from ncutui.model import metrics
from ncutui.model.errors import ReportError
from ncutui.model.report import Kind, Value
from ncutui.model.text import decode
from ncutui.model.units import is_number
from ncutui.reader import schema
from ncutui.reader.container import Container, Entry


def _value(message: Any) -> Value:
    for _, value in message.ListFields():
        return decode(value) if isinstance(value, bytes) else value
    return None


class Record:
    def __init__(self, container: Container, entry: Entry) -> None:
        self.entry = entry
        self.message = schema.parse(schema.RESULT_KINDS[entry.kind][1], container.read(entry.span))
        names = container.strings
        try:
            # A name can occur twice; the last one counts.
            self.positions = {
                names[schema.leading_id(metric)]: position
                for position, metric in enumerate(self.message.metrics)
            }
        except IndexError:
            raise ReportError("a metric's name is missing from the string table") from None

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
        return b"" if position is None else bytes(self.message.metrics[position])

    def value(self, name: str) -> Value:
        return _value(schema.parse("Scalar", self.encoded(name)).value)

    def integer(self, name: str) -> int | None:
        value = self.value(name)
        return int(value) if value is not None and is_number(value) else None

    def values(self, names: Iterable[str]) -> dict[str, Value]:
        return {name: self.value(name) for name in names if name in self.positions}

    def instances(self, name: str) -> list[tuple[Value, Value]]:
        instances = schema.parse("Instanced", self.encoded(name)).instances
        return [(_value(instance.key), _value(instance.value)) for instance in instances]

    def by_address(self, name: str) -> tuple[Sequence[int], Sequence[int]]:
        """A per-instruction counter as addresses and counts of one length."""
        columns = schema.parse("Columnar", self.encoded(name)).instances
        addresses, counts = columns.keys.wide, columns.values.wide
        if len(addresses) == len(counts):
            return addresses, counts
        # Some counts are absent or of another type, so the flat arrays do not line up.
        pairs = [
            (key, int(count))
            for key, count in self.instances(name)
            if isinstance(key, int) and count is not None and is_number(count)
        ]
        return [address for address, _ in pairs], [count for _, count in pairs]

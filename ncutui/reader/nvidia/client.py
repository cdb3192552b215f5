"""What we ask of ncu_report about one result, apart from its disassembly."""

from typing import Any

from ncutui.model.report import MetricInfo, Section
from ncutui.model.text import paragraph, visible
from ncutui.reader.binary.cubin import WIDE_INSTRUCTION
from ncutui.reader.nvidia.pool import WorkerPool
from ncutui.reader.nvidia.worker import Excerpt

_LINES_PER_REQUEST = 4096


class NcuReportClient:
    """Questions about the result in one excerpt."""

    def __init__(self, pool: WorkerPool, excerpt: Excerpt) -> None:
        self._pool, self._excerpt = pool, excerpt

    def _ask(self, *request: object) -> Any:
        return self._pool.ask(self._excerpt, *request)

    def lines(self, start: int, end: int, step: int) -> list[tuple[str, int] | None]:
        stride = step * _LINES_PER_REQUEST
        return [
            place and (visible(place[0]), place[1])
            for first in range(start, end, stride)
            for place in self._ask("lines", first, min(end, first + stride), step)
        ]

    def end_of_sass(self, start: int, limit: int) -> int:
        return int(self._ask("end_of_sass", start, limit, WIDE_INSTRUCTION))

    def describe(self) -> dict[str, MetricInfo]:
        return {
            name: MetricInfo(visible(unit), paragraph(description))
            for name, (unit, description) in self._ask("describe").items()
        }

    def sections(self) -> list[Section]:
        return [
            Section(
                visible(identifier),
                visible(name),
                tuple((paragraph(label), visible(metric)) for label, metric in metrics),
            )
            for identifier, name, metrics in self._ask("sections")
        ]

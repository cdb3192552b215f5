"""What we ask of ncu_report about one result.

The child is not given the user's file but an excerpt: a report of that result alone, without its
per-instruction counters. So its time and memory do not grow with the file, it never meets a
cut-off end, and no process ever holds two results.
"""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

import polars as pl

from ncutui.model.errors import ReportError
from ncutui.model.report import MetricInfo, Section
from ncutui.model.text import paragraph, visible
from ncutui.reader.binary.module import Module
from ncutui.reader.format import container, schema
from ncutui.reader.format.record import Record
from ncutui.reader.nvidia.worker import WorkerPool

_INSTRUCTIONS_PER_REQUEST = 4096
_UNREADABLE_SASS = ("???", "N/A")


def excerpt(record: Record, modules: Sequence[Module]) -> bytes:
    result = type(record.message)()
    result.CopyFrom(record.message)
    result.ClearField("metrics")
    for number, name in enumerate(record.positions):
        metric = schema.parse("Scalar", record.encoded(name))
        metric.name = number
        if not name.startswith("launch__"):
            metric.DiscardUnknownFields()
        result.metrics.append(metric.SerializeToString())
    header = schema.new(
        "BlockHeader",
        sources=len(modules),
        strings={"strings": [name.encode() for name in record.positions]},
        **{schema.RESULT_KINDS[record.entry.kind][0]: 1},
    )
    messages = [module.encoded() for module in modules]
    return container.file_header() + container.block(
        header, [*messages, result.SerializeToString()]
    )


class NcuReportClient:
    def __init__(self, pool: WorkerPool, key: Hashable, report: Callable[[], bytes]) -> None:
        self._pool, self._key, self._report = pool, key, report

    def _ask(self, *request: object) -> Any:
        return self._pool.ask(self._key, self._report, *request)

    def _each_instruction(self, request: str, start: int, end: int, step: int) -> list[Any]:
        stride = step * _INSTRUCTIONS_PER_REQUEST
        return [
            answer
            for first in range(start, end, stride)
            for answer in self._ask(request, first, min(end, first + stride), step)
        ]

    def lines(self, start: int, end: int, step: int) -> list[tuple[str, int] | None]:
        places = self._each_instruction("lines", start, end, step)
        return [place and (visible(place[0]), place[1]) for place in places]

    def end_of_sass(self, start: int, limit: int) -> int:
        return int(self._ask("end_of_sass", start, limit, 16))

    def code(self, start: int, end: int, step: int) -> pl.DataFrame:
        answers = self._each_instruction("code", start, end, step)
        sass = [paragraph(text) or None for text, _ in answers]
        if any(sass) and all(text in (None, *_UNREADABLE_SASS) for text in sass):
            raise ReportError("this version of ncu_report cannot disassemble code for this GPU")
        # The PTX of a prologue is the brace that opens the function.
        ptx = [paragraph(text).removeprefix("{") or None for _, text in answers]
        return pl.DataFrame(
            {"address": list(range(start, end, step)), "sass": sass, "ptx": ptx},
            schema={"address": pl.UInt64, "sass": pl.String, "ptx": pl.String},
        )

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

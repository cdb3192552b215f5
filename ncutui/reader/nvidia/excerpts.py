"""The small reports that workers load in place of the user's file.

Each has one result, without its per-instruction counters. So a worker's time and memory do not
grow with the file, and it never meets a cut-off end.
"""

from collections.abc import Sequence

from ncutui.reader.format import container, schema
from ncutui.reader.format.record import Record

_ABOUT_THE_LAUNCH = ("launch__", "device__")


def excerpt_of(record: Record, modules: Sequence[bytearray], all_metrics: bool) -> bytes:
    """The result with these encoded modules. SASS needs only the metrics about the launch."""
    result = type(record.message)()
    result.CopyFrom(record.message)
    result.ClearField("metrics")
    result.ClearField("rules")
    names = [name for name in record.positions if all_metrics or name.startswith(_ABOUT_THE_LAUNCH)]
    for number, name in enumerate(names):
        metric = schema.parse("Scalar", record.encoded(name))
        metric.name = number
        if not name.startswith("launch__"):
            metric.DiscardUnknownFields()
        result.metrics.append(metric.SerializeToString())
    header = schema.new(
        "BlockHeader",
        sources=len(modules),
        strings={"strings": [name.encode() for name in names]},
        **{schema.RESULT_KINDS[record.entry.kind][0]: 1},
    )
    block = container.framed_block(header, [*modules, result.SerializeToString()])
    return container.file_header() + block

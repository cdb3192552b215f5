"""Writing some results of one or more reports as a new report."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from ncutui.model.report import Kind
from ncutui.reader.format import schema
from ncutui.reader.format.container import Container, file_header, framed_block


def _renumbered(result: bytes, kind: Kind, numbers: Sequence[int]) -> bytes:
    """Points a result's metrics at their names in the new string table."""
    message = schema.parse(schema.RESULT_KINDS[kind][1], result)
    for at, encoded in enumerate(message.metrics):
        metric = schema.parse("Scalar", encoded)
        metric.name = numbers[metric.name]
        message.metrics[at] = metric.SerializeToString()
    return bytes(message.SerializeToString())


def _blocks(
    container: Container, kept: Collection[int], table: dict[bytes, int]
) -> Iterator[bytes]:
    spans = {entry.span for entry in container.entries() if entry.id in kept}
    headers = [schema.parse("BlockHeader", container.read(it.header)) for it in container.blocks]
    numbers = []
    # NVIDIA's reader numbers each string once, however often the table has it.
    for header in headers:
        own, known = list(header.strings.strings), len(table)
        numbers += [table.setdefault(string, len(table)) for string in own]
        if own:
            header.strings.strings[:] = list(table)[known:]
    # A result can use any module before it.
    end = max(span.end for span in spans)
    for block, header in zip(container.blocks, headers, strict=True):
        sources = [container.read(span) for _, span in block.sources if span.end < end]
        results = [(kind, span) for kind, span in block.results if span in spans]
        header.sources = len(sources)
        for kind, (count, _) in schema.RESULT_KINDS.items():
            setattr(header, count, sum(each is kind for each, _ in results))
        data = [_renumbered(container.read(span), kind, numbers) for kind, span in results]
        yield framed_block(header, [*sources, *data])


def write_results(parts: Sequence[tuple[Path, Collection[int]]], target: Path) -> None:
    """Writes the results with these IDs from each report, and all that they refer to."""
    table: dict[bytes, int] = {}
    with target.open("wb") as file:
        file.write(file_header())
        for path, kept in parts:
            with closing(Container(path)) as container:
                file.writelines(_blocks(container, kept, table))

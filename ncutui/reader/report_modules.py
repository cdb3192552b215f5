"""The modules that each result of a report ran, and the excerpts that show them to ncu_report.

It imports no polars, so that a worker can get to work while the rest of ncutui is being imported.
"""

from collections.abc import Sequence

from ncutui.model import metrics
from ncutui.model.report import Kind
from ncutui.model.text import decode
from ncutui.reader.binary.module import Module
from ncutui.reader.binary.symbols import is_optix_symbol
from ncutui.reader.cache import Cache
from ncutui.reader.format.container import Container, Span
from ncutui.reader.format.record import Record, Records
from ncutui.reader.nvidia.excerpts import excerpt_of
from ncutui.reader.nvidia.worker import Excerpt

_CACHED_MODULES = 24


class ReportModules:
    """One report's records, with their modules."""

    def __init__(self, container: Container) -> None:
        self.container = container
        self.records = Records(container)
        # Workers and cached text outlive a report, and must not keep it in memory.
        self.owner = object()
        self._modules: Cache[tuple[Span, ...], Module] = Cache(_CACHED_MODULES)

    def of(self, record: Record) -> list[Module]:
        sources, process = self.container.sources, record.entry.process
        found = (sources.get((process, reference)) for reference in record.references)
        modules = [self._module(spans) for spans in found if spans]
        if record.entry.kind is Kind.KERNEL and is_optix_symbol(decode(record.message.mangled)):
            # A kernel names one module, but an OptiX launch runs programs from several.
            starts = set(record.function_starts).difference(*(each.loaded for each in modules))
            for (owner, _), spans in list(sources.items()):
                if starts and owner == process:
                    other = self._module(spans)
                    modules += [other] if starts & other.loaded.keys() else []
                    starts -= other.loaded.keys()
        return modules

    def _module(self, spans: tuple[Span, ...]) -> Module:
        return self._modules.get(spans, lambda _: Module(map(self.container.read, spans)))

    def code_excerpt(self, record: Record, modules: Sequence[Module], with_ptx: bool) -> Excerpt:
        """The small report from which a worker disassembles any launch of this kernel.

        If a module is protected, the excerpt keeps all of the result's metrics.
        """
        result_id, protected = record.entry.id, any(module.protected for module in modules)
        with_ptx = protected or (with_ptx and any(module.has_ptx for module in modules))

        def content() -> bytes:
            again = self.records.aside(result_id)
            code = [module.encoded(with_ptx) for module in self.of(again)]
            return excerpt_of(again, code, all_metrics=protected)

        key = (record.entry.process, *record.references, record.fingerprint(metrics.FUNCTION_PCS))
        return Excerpt(
            self.owner, key, content, has_code=True, has_ptx=with_ptx, needs_own_process=protected
        )

    def metrics_excerpt(self, result_id: int) -> Excerpt:
        def content() -> bytes:
            return excerpt_of(self.records(result_id), (), all_metrics=True)

        return Excerpt(self.owner, result_id, content)

    def clear(self) -> None:
        self.records.clear()
        self._modules.clear()

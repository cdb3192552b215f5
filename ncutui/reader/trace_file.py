"""A trace on disk, as a report whose results have only a name, a duration and a shape."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import polars as pl

from ncutui.model import metrics
from ncutui.model.errors import ReportError
from ncutui.model.instructions import DESCRIPTION, DISASSEMBLY, count_columns
from ncutui.model.ncu_command import NcuCommand
from ncutui.model.origins import OriginRules
from ncutui.model.report import (
    Capture,
    MetricInfo,
    Profile,
    Result,
    Routine,
    Rule,
    Section,
    Survey,
    Value,
)
from ncutui.model.source import SourceText
from ncutui.model.stacks import StackFrame
from ncutui.model.text import visible
from ncutui.reader.format.storage import PlainStorage
from ncutui.reader.source_files import SourceFinder
from ncutui.reader.trace_events import read_trace

_NO_INSTRUCTIONS = pl.DataFrame(
    schema={**DESCRIPTION, **dict.fromkeys(count_columns(()), pl.Int64)}
)


class TraceFile:
    """An open trace, which is its own survey. `model.report.Report` explains the methods."""

    warnings = damage = ()
    ncu_version = None
    is_survey = True

    def __init__(
        self,
        path: Path,
        name: str,
        storage: PlainStorage,
        rules: OriginRules,
        sources: SourceFinder,
    ) -> None:
        self.path, self.name, self.sources = path, visible(name), sources
        self._storage, self._rules = storage, rules
        self.survey: Survey | None = None

    @property
    def progress(self) -> float:
        return float(self.survey is not None)

    def has_changed(self) -> bool:
        return self._storage.has_changed()

    def scan(self, keep: Collection[str] = ()) -> Iterator[Result]:
        try:
            self.survey = self.survey or read_trace(self._storage, self, self._rules)
        except ReportError as error:
            raise ReportError(visible(f"{self.path}: {error}")) from None
        yield from self.survey.results

    def neighbours(self, result: Result, reach: int) -> Sequence[Result]:
        results = self.survey.results if self.survey else ()
        near = results[max(0, result.id - reach) : result.id + reach + 1]
        return [each for each in near if each.id != result.id]

    def profile(self, result: Result) -> Profile:
        return Profile(
            *((result,), _NO_INSTRUCTIONS, (), lambda _: SourceText(None), None),
            headlines=self.values(result),
            has_code=False,
            origin_rules=self._rules,
        )

    def disassemble(self, routine: Routine, ptx: bool = True) -> pl.DataFrame:
        return pl.DataFrame(schema=DISASSEMBLY)

    def prefetch(self, wanted: Iterable[Result | Routine], ptx: bool = True) -> None:
        pass

    def values(self, result: Result, names: Iterable[str] | None = None) -> Mapping[str, Value]:
        is_wanted = names is None or metrics.DURATION in names
        return {metrics.DURATION: result.duration_ns} if is_wanted else {}

    def metric_names(self, result: Result) -> Collection[str]:
        return (metrics.DURATION,)

    def instances(self, result: Result, name: str) -> Sequence[tuple[Value, Value]]:
        return ()

    def describe(self, result: Result) -> Mapping[str, MetricInfo]:
        return {metrics.DURATION: MetricInfo("ns", "how long the kernel ran")}

    def sections(self, result: Result) -> Sequence[Section]:
        return ()

    def rules(self, result: Result) -> Sequence[Rule]:
        return ()

    def stack(self, result: Result) -> Sequence[StackFrame]:
        return ()

    def session(self, result: Result) -> Sequence[tuple[str, str]]:
        return ()

    def capture(self, result: Result) -> Capture:
        return Capture("", "", "", 0)

    def command(self, result: Result) -> NcuCommand:
        return NcuCommand()

    def source_path(self, recorded: str) -> Path | None:
        return None

    def point_to_source(self, recorded: str, location: Path) -> None:
        pass

    def close(self) -> None:
        self._storage.close()

"""A report on disk: the reader's implementation of `model.report.Report`."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from operator import itemgetter
from pathlib import Path

import polars as pl

from ncutui.model.errors import ReportError
from ncutui.model.ncu_command import NcuCommand, parse_command
from ncutui.model.ncu_versions import NcuVersion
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
from ncutui.model.stacks import PYTHON, StackFrame
from ncutui.model.text import visible
from ncutui.reader.cache import Cache
from ncutui.reader.call_stacks import read_stack
from ncutui.reader.format.rules import read_rules
from ncutui.reader.format.session import ncu_version, read_capture, read_session
from ncutui.reader.format.storage import UnavailableError
from ncutui.reader.nvidia.disassembler import Disassembler
from ncutui.reader.nvidia.pool import WorkerPool
from ncutui.reader.profile import ProfileReader
from ncutui.reader.python_source import cupy_kernels
from ncutui.reader.report_code import ReportCode
from ncutui.reader.report_modules import ReportModules
from ncutui.reader.result_summary import summarise
from ncutui.reader.source_files import Compiled, SourceFinder
from ncutui.reader.survey import as_survey, read_survey

# This bounds the memory of a long visit.
_CACHED_PROFILES = 4


class ReportFile:
    """An open report. `model.report.Report` explains the methods."""

    def __init__(
        self,
        path: Path,
        name: str,
        modules: ReportModules,
        rules: OriginRules,
        sources: SourceFinder,
        pool: WorkerPool,
        disassembler: Disassembler,
    ) -> None:
        self.path = path
        self.name = visible(name)
        self.sources = sources
        self._container, self._modules = modules.container, modules
        self._rules = rules
        self.survey: Survey | None = None
        self.is_survey = False
        self._survey_problems: list[str] = []
        self._ncu_version: NcuVersion = None
        self._record = modules.records
        self._scanned: dict[int, Result] = {}
        self._code = ReportCode(modules, pool, disassembler)
        self._descriptions: Mapping[str, MetricInfo] = {}
        # What a worker's failure left out may be there the next time.
        self._profiles: Cache[Result, tuple[Profile, bool]] = Cache(_CACHED_PROFILES, itemgetter(1))
        self._profile_reader = ProfileReader(rules, sources.find)

    @property
    def warnings(self) -> Sequence[str]:
        return [*self.damage, *self._survey_problems]

    @property
    def damage(self) -> Sequence[str]:
        return self._container.warnings

    @property
    def progress(self) -> float:
        return self._container.progress

    @property
    def ncu_version(self) -> NcuVersion:
        if not self._ncu_version:
            sessions = list(self._container.sessions.values())
            self._ncu_version = next(filter(None, map(ncu_version, sessions)), None)
        return self._ncu_version

    def has_changed(self) -> bool:
        return self._container.has_changed()

    def scan(self, keep: Collection[str] = ()) -> Iterator[Result]:
        try:
            self.survey = self.survey or read_survey(self, self._container, self._rules)
        except ReportError as error:
            self._survey_problems = [str(error)]
        try:
            yield from self._readable_results(keep)
        except ReportError as error:
            raise ReportError(visible(f"{self.path}: {error}")) from None
        if not self.survey and (own := as_survey(list(self._scanned.values()))):
            self.survey, self.is_survey = own, True

    def _readable_results(self, keep: Collection[str]) -> Iterator[Result]:
        readable = 0
        for entry in self._container.entries():
            try:
                result = self._scanned[entry.id] = self._summarise(entry.id, keep)
            except UnavailableError:
                raise
            except ReportError as error:
                self._container.warn(f"result {entry.id} is left out: {error}")
            else:
                readable += 1
                yield result
        if not readable:
            raise ReportError(self.damage[0])

    def _summarise(self, result_id: int, keep: Collection[str] = ()) -> Result:
        record = self._record(result_id)
        result = summarise(self, record, partial(self._modules.of, record), self._rules, keep)
        if result.has_user_code and self._is_cupy_kernel(result):
            return replace(result, has_user_code=False, is_cupy_kernel=True)
        return result

    def _is_cupy_kernel(self, result: Result) -> bool:
        """Whether a Python file in a launch's stack has CuPy generate a kernel of its name."""
        if not result.name.isidentifier() or self._rules.for_function(result.name):
            return False
        files = dict.fromkeys(each.file for each in result.callers if each.language == PYTHON)
        texts = (self.sources.find({}, lambda _: Compiled(), file) for file in files)
        return any(result.name in cupy_kernels(text.lines or ()) for text in texts)

    def neighbours(self, result: Result, reach: int) -> Sequence[Result]:
        near, first = [], max(0, result.id - reach)
        for entry in islice(self._container.entries(first), result.id + reach + 1 - first):
            with suppress(ReportError):
                near.append(self._scanned.get(entry.id) or self._summarise(entry.id))
        return [it for it in near if it.id != result.id]

    def profile(self, result: Result) -> Profile:
        self._container.check_open()
        return self._profiles.get(result, self._read_profile)[0]

    def _read_profile(self, result: Result) -> tuple[Profile, bool]:
        record = self._record(result.id)
        modules, nvidia = self._modules.of(record), self._code.about_code(record)
        return self._profile_reader.read(result, record, modules, nvidia)

    def disassemble(self, routine: Routine, ptx: bool = True) -> pl.DataFrame:
        self._container.check_open()
        return self._code.disassemble(routine, ptx)

    def prefetch(self, wanted: Iterable[Result | Routine], ptx: bool = True) -> None:
        with suppress(ReportError):
            self._container.check_open()
            self._code.prefetch(wanted, ptx)

    def values(self, result: Result, names: Iterable[str] | None = None) -> Mapping[str, Value]:
        record = self._record(result.id)
        return record.all_values if names is None else record.values(names)

    def metric_names(self, result: Result) -> Collection[str]:
        return self._record(result.id).positions.keys()

    def instances(self, result: Result, name: str) -> Sequence[tuple[Value, Value]]:
        return self._record(result.id).instances(name)

    def describe(self, result: Result) -> Mapping[str, MetricInfo]:
        # A metric means the same in every result, so most results need no worker.
        names, known = self._record(result.id).positions, self._descriptions
        if not names.keys() <= known.keys():
            described = self._code.about_metrics(result).describe()
            added = {name: described.get(name, MetricInfo()) for name in names}
            # Other threads may be reading the old mapping, so it is replaced and not changed.
            self._descriptions = known = {**self._descriptions, **added}
        return known

    def sections(self, result: Result) -> Sequence[Section]:
        self._container.check_open()
        return self._code.about_metrics(result).sections()

    def rules(self, result: Result) -> Sequence[Rule]:
        return list(read_rules(self._record(result.id)))

    def stack(self, result: Result) -> Sequence[StackFrame]:
        return read_stack(self._record(result.id))

    def session(self, result: Result) -> Sequence[tuple[str, str]]:
        return read_session(self._session_messages(result))

    def capture(self, result: Result) -> Capture:
        return read_capture(self._session_messages(result))

    def command(self, result: Result) -> NcuCommand:
        with suppress(ReportError):
            return parse_command(self.capture(result).ncu_command)
        return NcuCommand()

    def _session_messages(self, result: Result) -> Sequence[bytes]:
        self._container.check_open()
        return self._container.sessions.get(self._container.entry(result.id).process, ())

    def source_path(self, recorded: str) -> Path | None:
        return self.sources.on_disk(recorded)

    def point_to_source(self, recorded: str, location: Path) -> None:
        self.sources.point(recorded, location)

    def close(self) -> None:
        """Free the file, the workers and the memory. Any read after this is an error."""
        self._container.close()
        self._code.close()
        self._profiles.clear()

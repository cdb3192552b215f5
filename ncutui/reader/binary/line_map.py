"""Each instruction's file, line and chain of inlined calls."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from operator import itemgetter

import polars as pl

from ncutui.model.generated import may_be_generated
from ncutui.model.instructions import CALL
from ncutui.model.libraries import is_compiler_helper
from ncutui.model.origins import OriginRules
from ncutui.reader.binary.cubin import Cubin
from ncutui.reader.binary.dwarf_lines import LineSequence
from ncutui.reader.binary.function_ranges import FunctionRange
from ncutui.reader.binary.symbols import readable

_MAX_DEPTH = 256

_Call = tuple[str | None, int | None, str]


class LineMap:
    """Collects the addresses at which the line changes, then looks up a whole column at once."""

    def __init__(self, rules: OriginRules) -> None:
        self._rules = rules
        self._changes: dict[int, tuple[str | None, int | None, int]] = {}
        # Chains form a tree: each is its parent's number and one more call. 0 is the empty chain.
        self._chain_numbers: dict[tuple[int, _Call], int] = {}
        self._chains: list[tuple[_Call, ...]] = [()]

    def add_cubins(self, functions: Iterable[FunctionRange]) -> None:
        sections = {(function.module, function.section, function.base) for function in functions}
        for module, section, base in sections:
            if module and section is not None:
                for start, sequence in module.cubin.sequences.get(section, ()):
                    self._add_sequence(base + start, sequence, module.cubin)

    def add_instructions(
        self, function: FunctionRange, places: Sequence[tuple[str, int] | None], /
    ) -> None:
        """One place for each instruction of `function`, as ncu_report gives them."""
        for index, place in enumerate(places):
            file, line = place or (None, 0)
            self._note(function.start + index * function.step, file, line, 0)
        self._changes.setdefault(function.end, (None, None, 0))

    def clear_helpers(self, functions: Iterable[FunctionRange]) -> None:
        """Clears the line of compiler helpers, and of functions that have no line of their own.

        The compiler appends its helpers to the kernel's section and leaves the line table alone, so
        they would otherwise get the kernel's last line.
        """
        noted = sorted(self._changes)
        for function in functions:
            inside = noted[bisect_left(noted, function.start) : bisect_left(noted, function.end)]
            appended = function.symbol.startswith("$") or function.section is None
            if inside and not (appended and is_compiler_helper(readable(function.symbol, True))):
                continue
            self._changes.update(dict.fromkeys([function.start, *inside], (None, None, 0)))

    def _note(self, address: int, file: str | None, line: int, chain: int) -> None:
        self._changes[address] = (file, line, chain) if file and line else (None, None, chain)

    def _add_sequence(self, start: int, sequence: LineSequence, cubin: Cubin) -> None:
        if not 0 <= start < 1 << 62:
            return
        chains: list[int] = []
        for offset, file, line, caller, callee in sequence.rows:
            chain = 0
            if caller:
                _, site_file, site_line, _, _ = sequence.rows[caller - 1]
                call = (site_file, site_line or None, readable(cubin.name_at(callee)))
                chain = self._extended(chains[caller - 1], call)
            chains.append(chain)
            # Of several rows at one address, the last is the innermost.
            if offset < sequence.size:
                self._note(start + offset, file, line, chain)
        self._changes.setdefault(start + sequence.size, (None, None, 0))

    def _extended(self, parent: int, call: _Call) -> int:
        if len(self._chains[parent]) >= _MAX_DEPTH:
            return parent
        number = self._chain_numbers.setdefault((parent, call), len(self._chains))
        if number == len(self._chains):
            self._chains.append((*self._chains[parent], call))
        return number

    def _generated_files(self, frame: pl.DataFrame, changes: pl.DataFrame) -> set[str]:
        """Finds the files that a compiler wrote, and that no pattern of the user's decides."""
        names = list(filter(self._rules.is_generated, frame["function"].drop_nulls().unique()))
        if not names:
            return set()
        own = frame.filter(pl.col("function").is_in(names)).join_asof(changes, on="address")
        chains = (self._chains[number] for number in own["chain"].drop_nulls().unique())
        files = {*own["file"].unique(), *(call[0] for chain in chains for call in chain)}
        return {it for it in files if it and may_be_generated(it) and not self._rules.for_file(it)}

    def locate(self, frame: pl.DataFrame) -> pl.DataFrame:
        """Add file, line, library_file and calls to a frame that is sorted by address."""
        files = {change[0] for change in self._changes.values()}
        files.update(call[0] for _, call in self._chain_numbers)
        paths, lines, numbers = (list(map(itemgetter(n), self._changes.values())) for n in range(3))
        changes = pl.DataFrame(
            [
                pl.Series("address", list(self._changes), pl.UInt64),
                pl.Series("file", paths, pl.String),
                pl.Series("line", lines, pl.Int64),
                pl.Series("chain", numbers, pl.UInt32),
            ]
        ).sort("address")
        generated = self._generated_files(frame, changes)
        library = {
            file: file is not None and (file in generated or self._rules.file_is_library(file))
            for file in files
        }
        others = [file for file in files if library[file]]
        changes = changes.with_columns(library_file=pl.col("file").is_in(others))
        calls = [
            [
                {"file": file, "line": line, "library_file": library[file], "function": function}
                for file, line, function in chain
            ]
            for chain in self._chains
        ]
        # Code outside any function takes no line from the function before it.
        known = pl.col("function").is_not_null()
        located = frame.join_asof(changes, on="address").with_columns(
            pl.when(known).then(pl.col("file", "line", "chain", "library_file")),
        )
        chains = pl.Series("calls", calls, pl.List(CALL)).gather(located["chain"].fill_null(0))
        return located.drop("chain").with_columns(chains, pl.col("library_file").fill_null(False))

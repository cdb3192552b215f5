"""Finding the text of a file that was compiled on another machine."""

import json
import os
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice, takewhile
from pathlib import Path
from typing import NamedTuple

from ncutui.model.names import short_name
from ncutui.model.source import SourceSearch, SourceText
from ncutui.model.stacks import StackFrame
from ncutui.model.text import decode, path_parts, visible
from ncutui.reader.python_source import misplaced_frame

MAX_SOURCE_BYTES = 16 << 20
MAX_FOLDER_ENTRIES = 100_000
_MAX_CANDIDATES_NAMED = 4


class Compiled(NamedTuple):
    """What a report knows of a file as it was compiled. What it does not know is 0."""

    size: int = 0
    last_line: int = 0  # that gave an instruction
    frames: tuple[StackFrame, ...] = ()  # of the host, in a file that gave no instruction

    def misplaced(self, lines: tuple[str, ...] | None) -> StackFrame | None:
        if lines is None:
            return None
        beyond = (each for each in self.frames if each.line > len(lines))
        return next(beyond, None) or misplaced_frame(self.frames, lines)

    def goes_beyond(self, lines: Sequence[str] | None) -> bool:
        # A compiler can put a function's last instructions on the line after its end.
        return lines is not None and self.last_line > len(lines) + 1


def _as_utf8(raw: bytes) -> bytes:
    """Converts a file that was saved in UTF-16 or UTF-32, and drops a byte order mark."""
    return raw.decode(json.detect_encoding(raw), errors="replace").encode()


def split_lines(raw: bytes) -> tuple[str, ...]:
    """Splits as a compiler does. `str.splitlines` would also split at a form feed."""
    return tuple(map(decode, _as_utf8(raw).splitlines()))


def _possible_sizes(raw: bytes) -> Iterator[int]:
    """Yields the sizes that a text can have had, since editors and git convert its line ends."""
    yield len(raw)
    for encoded in (raw, _as_utf8(raw)):
        unix = encoded.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        yield from (len(unix), len(unix) + unix.count(b"\n"))


def _checked(raw: bytes, compiled: Compiled, path: Path | None = None) -> SourceText:
    """Decodes a file, or the report's copy of it. One that is known to differ gives no lines."""
    lines, name = split_lines(raw), path or "The report's copy"
    if frame := compiled.misplaced(lines):
        difference = f"its line {frame.line:,} is not one of {short_name(frame.function)}"
        return _refused(f"{name} is not the file that ran: {difference}.")
    if compiled.size and compiled.size not in _possible_sizes(raw):
        difference = f"it has {len(raw):,} bytes, and that had {compiled.size:,}"
    elif compiled.goes_beyond(lines):
        difference = f"it ends before line {compiled.last_line:,}"
    else:
        return SourceText(lines, path)
    return _refused(f"{name} is not the file that was compiled: {difference}.")


def _refused(why: str) -> SourceText:
    return SourceText(None, warning=visible(why))


def _read(path: Path, compiled: Compiled) -> SourceText:
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_SOURCE_BYTES + 1)
    except OSError as error:
        return _refused(f"Cannot read {path}: {error.strerror}.")
    if len(raw) > MAX_SOURCE_BYTES:
        return _refused(f"{path} is over the limit of {MAX_SOURCE_BYTES >> 20} MiB.")
    return _checked(raw, compiled, path)


def _only_one(texts: Sequence[SourceText]) -> SourceText:
    """Gives the text of files that match equally well, if they agree on it."""
    if len({text.lines for text in texts}) == 1:
        return texts[0]
    named = ", ".join(str(text.found_at) for text in texts[:_MAX_CANDIDATES_NAMED])
    more = ", ..." if len(texts) > _MAX_CANDIDATES_NAMED else ""
    return _refused(f"Several different files could be the one that was compiled: {named}{more}.")


def _folded(parts: Sequence[str]) -> list[str]:
    return [part.casefold() for part in parts]


def _shared_suffix(recorded: Sequence[str], path: Path) -> int:
    pairs = zip(_folded(recorded)[::-1], _folded(path.parts)[::-1], strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def _entries(folder: Path) -> Iterator[os.DirEntry[str]]:
    with suppress(OSError, ValueError), os.scandir(folder) as entries:
        yield from islice(entries, MAX_FOLDER_ENTRIES)


def _file_size(path: Path) -> int | None:
    """None unless `path` is a regular file."""
    with suppress(OSError, ValueError):
        return path.stat().st_size if path.is_file() else None
    return None


def _descend(folder: Path, parts: Sequence[str]) -> Path | None:
    """The file at `parts` below `folder`, in any letter case."""
    for part in parts:
        if not os.path.lexists(folder / part):
            names = (entry.name for entry in _entries(folder))
            part = next((name for name in names if name.casefold() == part.casefold()), "")
            if not part:
                return None
        folder /= part
    return folder if _file_size(folder) is not None else None


def _by_suffix(folder: Path, parts: Sequence[str]) -> list[Path]:
    found = (_descend(folder, parts[skipped:]) for skipped in range(len(parts)))
    return list(islice(filter(None, found), 1))


def _index(root: Path) -> tuple[dict[str, list[Path]], bool]:
    """Paths by folded name, nearest first, and whether the walk saw everything."""
    paths = defaultdict(list)
    waiting, seen = deque([root]), 0
    while waiting and seen < MAX_FOLDER_ENTRIES:
        for entry in _entries(waiting.popleft()):
            seen += 1
            if not entry.is_dir(follow_symlinks=False):
                paths[entry.name.casefold()].append(Path(entry.path))
            elif not entry.name.startswith("."):
                waiting.append(Path(entry.path))
    return paths, seen < MAX_FOLDER_ENTRIES


class SourceFinder:
    def __init__(self, search: SourceSearch, report_folder: Path) -> None:
        self._search = search
        self._report_folder = report_folder
        self._indexes: dict[Path, tuple[dict[str, list[Path]], bool]] = {}
        self._texts: dict[tuple[str, bytes | None, int], SourceText] = {}

    def point(self, recorded: str, location: Path) -> None:
        if location.is_dir():
            hint = SourceSearch(folders=(location,))
        else:
            hint = SourceSearch(((recorded, str(location)),), (location.parent,))
        self._search = hint.over(self._search)
        self._texts = {}

    def renewed(self) -> "SourceFinder":
        """A finder that looks in the same places, and reads every file again."""
        return SourceFinder(self._search, self._report_folder)

    def find(
        self, embedded: Mapping[str, bytes], compiled: Callable[[str], Compiled], recorded: str
    ) -> SourceText:
        content = embedded.get(recorded) or next(
            (text for name, text in embedded.items() if _same_file(name, recorded)), None
        )
        known = compiled(recorded)
        key, texts = (recorded, content, known.size), self._texts
        # Another result can have code on later lines, and so show that the file is too short.
        lines = texts[key].lines if key in texts else None
        if key not in texts or known.goes_beyond(lines) or known.misplaced(lines):
            texts[key] = self._load(recorded, content, known)
        return texts[key]

    def on_disk(self, recorded: str) -> Path | None:
        """Finds the file to edit, which may have changed since it was compiled."""
        return next((paths[0] for paths in self._candidates(recorded) if paths), None)

    def _load(self, recorded: str, content: bytes | None, compiled: Compiled) -> SourceText:
        # ncu imports a file when it profiles, and it may have been edited since the build.
        tried = [_checked(content, compiled)] if content else []
        if tried and tried[0].lines is not None:
            return tried[0]
        for paths in self._candidates(recorded):
            tried += (_read(path, compiled) for path in paths)
            if usable := [text for text in tried if text.lines is not None]:
                return _only_one(usable)
        if tried:
            return tried[0]
        cut_short = [root for root, (_, whole) in list(self._indexes.items()) if not whole]
        searched = f"Only the first {MAX_FOLDER_ENTRIES:,} entries of"
        return _refused(" ".join(f"{searched} {root} were searched." for root in cut_short))

    def _candidates(self, recorded: str) -> Iterator[list[Path]]:
        """The matches of each place in turn, lazily, so that a folder is walked only if needed."""
        parts = path_parts(recorded)
        if not parts:
            return
        search: SourceSearch | None = self._search
        while search:
            for old, new in search.maps:
                prefix = path_parts(old)
                if _folded(parts[: len(prefix)]) == _folded(prefix):
                    yield list(filter(None, [_descend(Path(new), parts[len(prefix) :])]))
            yield from self._in_folders(search.folders, parts)
            search = search.weaker
        yield [Path(recorded)] if _file_size(Path(recorded)) is not None else []
        yield _by_suffix(self._report_folder, parts)
        yield _by_suffix(Path(), parts)

    def _in_folders(self, folders: Sequence[Path], parts: Sequence[str]) -> Iterator[list[Path]]:
        """Yields the files of this name, first those whose paths end most like the recorded one."""
        found: dict[Path, Path] = {}
        for folder in folders:
            if folder not in self._indexes:
                self._indexes[folder] = _index(folder)
            named = self._indexes[folder][0].get(parts[-1].casefold(), [])
            for path in [*_by_suffix(folder, parts), *sorted(named)]:
                if _file_size(path) is not None:
                    found.setdefault(path.resolve(), path)
        lengths = {path: _shared_suffix(parts, path.absolute()) for path in found.values()}
        for shared in sorted(set(lengths.values()), reverse=True):
            yield [path for path, length in lengths.items() if length == shared]


def _same_file(first: str, second: str) -> bool:
    return _folded(path_parts(first)) == _folded(path_parts(second))

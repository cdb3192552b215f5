"""Finding the text of a file that was compiled on another machine."""

import os
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, takewhile
from pathlib import Path

from ncutui.model.source import SourceSearch, SourceText
from ncutui.model.text import decode, path_parts, visible

MAX_SOURCE_BYTES = 16 << 20
MAX_FOLDER_ENTRIES = 100_000
_MAX_CANDIDATES_NAMED = 4


def split_lines(raw: bytes) -> tuple[str, ...]:
    """Split as a compiler does. `str.splitlines` would also split at a form feed."""
    return tuple(map(decode, raw.splitlines()))


def _text(raw: bytes, name: str, found_at: Path | None = None, warning: str = "") -> SourceText:
    """Decode a source file. Zero bytes mean UTF-16, since UTF-8 and Latin-1 source have none."""
    if 0 in raw:
        advice = f"{name} is not UTF-8 text. Save it as UTF-8 to see it."
        return SourceText(None, found_at, visible(advice))
    return SourceText(split_lines(raw), found_at, visible(warning))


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
        self._texts: dict[tuple[str, bytes | int], SourceText] = {}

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

    def find(self, embedded: dict[str, bytes], sizes: dict[str, int], recorded: str) -> SourceText:
        content = embedded.get(recorded) or next(
            (text for name, text in embedded.items() if _same_file(name, recorded)), None
        )
        size = sizes.get(recorded, 0)
        key, texts = (recorded, content or size), self._texts
        if key not in texts:
            text = _text(content, recorded) if content else self._load(recorded, size)
            # The report's copy cannot be saved again, but the file on disk can.
            if content and text.lines is None and (saved := self._load(recorded, 0)).lines:
                text = saved
            texts[key] = text
        return texts[key]

    def on_disk(self, recorded: str) -> Path | None:
        return self._load(recorded, 0).found_at

    def _load(self, recorded: str, size: int) -> SourceText:
        candidates = next(filter(None, self._candidates(recorded)), [])
        if not candidates:
            cut_short = [root for root, (_, whole) in list(self._indexes.items()) if not whole]
            warnings = [
                f"Only the first {MAX_FOLDER_ENTRIES:,} entries of {root} were searched."
                for root in cut_short
            ]
            return SourceText(None, warning=visible(" ".join(warnings)))
        path = max(candidates, key=lambda candidate: _file_size(candidate) == size)
        try:
            with path.open("rb") as file:
                raw = file.read(MAX_SOURCE_BYTES + 1)
        except OSError as error:
            return SourceText(None, warning=visible(f"Cannot read {path}: {error.strerror}."))
        if len(raw) > MAX_SOURCE_BYTES:
            limit = MAX_SOURCE_BYTES >> 20
            return SourceText(None, warning=visible(f"{path} is over the limit of {limit} MiB."))

        warnings = []
        if size and len(raw) != size:
            warnings.append(
                f"Source mismatch, lines may be off: the compiled file had {size:,} bytes, "
                f"but {path} has {len(raw):,}."
            )
        if others := [str(other) for other in candidates if other != path]:
            named = ", ".join(others[:_MAX_CANDIDATES_NAMED])
            more = ", ..." if len(others) > _MAX_CANDIDATES_NAMED else ""
            warnings.append(f"Several files match: using {path}, not {named}{more}.")
        return _text(raw, str(path), path, " ".join(warnings))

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
            yield self._in_folders(search.folders, parts)
            search = search.weaker
        yield [Path(recorded)] if _file_size(Path(recorded)) is not None else []
        yield _by_suffix(self._report_folder, parts)
        yield _by_suffix(Path(), parts)

    def _in_folders(self, folders: Sequence[Path], parts: Sequence[str]) -> list[Path]:
        found: dict[Path, Path] = {}
        for folder in folders:
            if folder not in self._indexes:
                self._indexes[folder] = _index(folder)
            named = self._indexes[folder][0].get(parts[-1].casefold(), [])
            for path in [*_by_suffix(folder, parts), *sorted(named)]:
                if _file_size(path) is not None:
                    found.setdefault(path.resolve(), path)
        lengths = {path: _shared_suffix(parts, path.absolute()) for path in found.values()}
        longest = max(lengths.values(), default=0)
        return [path for path, length in lengths.items() if length == longest]


def _same_file(first: str, second: str) -> bool:
    return _folded(path_parts(first)) == _folded(path_parts(second))

"""Source files, and where to look for them."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class SourceText:
    """What was found for one recorded path. `lines` is None when nothing was."""

    lines: tuple[str, ...] | None
    found_at: Path | None = None
    warning: str = ""

    def line(self, number: int) -> str | None:
        return self.lines[number - 1] if self.lines and 0 < number <= len(self.lines) else None


@dataclass(frozen=True)
class SourceSearch:
    """The user's hints, strongest first."""

    maps: tuple[tuple[str, str], ...] = ()
    folders: tuple[Path, ...] = ()

    def over(self, weaker: "SourceSearch") -> "SourceSearch":
        return SourceSearch(self.maps + weaker.maps, self.folders + weaker.folders)

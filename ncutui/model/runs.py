"""The files of one run of `ncutui record`. Their names are all that links them."""

import re
from dataclasses import dataclass
from pathlib import Path

_FILE_NAME = re.compile(
    r"(.+?)(\.survey)?-([0-9]{2,9})\.(?:ncu-log|(?:ncu-repz?|(?(2)json\.gz|(?!)))(?:\.failed)?)",
    re.S,
)


@dataclass(frozen=True)
class Run:
    """One numbered run. Its files are named so that `app-*.ncu-rep` matches no survey."""

    name: Path
    number: int

    @staticmethod
    def of(file: Path) -> "Run | None":
        match = _FILE_NAME.fullmatch(file.name)
        return Run(file.parent / match[1], int(match[3])) if match else None

    def _file(self, kind: str, suffix: str) -> Path:
        return self.name.with_name(f"{self.name.name}{kind}-{self.number:02}{suffix}")

    @property
    def report(self) -> Path:
        return self._file("", ".ncu-rep")

    @property
    def survey(self) -> Path:
        """The survey that ncu takes where the program cannot be traced."""
        return self._file(".survey", ".ncu-rep")

    @property
    def trace(self) -> Path:
        """The usual survey."""
        return self._file(".survey", ".json.gz")

    @property
    def surveys(self) -> tuple[Path, Path]:
        """Both forms of its survey, the preferred one first."""
        return self.trace, self.survey

    @property
    def log(self) -> Path:
        return self._file("", ".ncu-log")


def as_failed(report: Path) -> Path:
    """Names the report of a failed run, so that no folder and no `*.ncu-rep` includes it."""
    return report.with_name(f"{report.name}.failed")


def is_survey(file: Path) -> bool:
    run = Run.of(file)
    return run is not None and file.stem in (run.survey.stem, run.trace.stem)

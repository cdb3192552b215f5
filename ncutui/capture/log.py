"""Following what ncu writes to its log while it runs."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pycxxfilt

from ncutui.model.names import INTERNAL_NAME, short_name, without_signature
from ncutui.model.text import decode, visible

_CONNECTED = re.compile(r"==PROF== Connected to process ")
_PROFILING = re.compile(r'==PROF== Profiling "(.*)"[^"]*?:(.*)')
# With --kernel-id, the name stands between the context and stream and the launch's number. A
# context or stream that the program has named can have more than its own number.
_IDENTIFIED = re.compile(r"(?:\d*(?: ?\(.*?\))?[^:]*:){2}(.*):(\d+)")
_CAST = re.compile(r"\([\w ]+\)(?=-?\d)")
_ANONYMOUS = re.compile(r"(<unnamed>|\(anonymous namespace\))::")
_LISTED = re.compile(r"\d+\. (.+)")
_PERCENT = re.compile(r"(\d+)%")
_PASSES = re.compile(r" - (\d+) pass(?:es)?$")
_PROBLEM = re.compile(r"==(ERROR|WARNING)== (.*)")


def whole_name(logged: str) -> str:
    """Returns a kernel's qualified name, which ncu logs in whichever form its filter matched."""
    if logged.startswith(INTERNAL_NAME):  # the brackets after it say which call of OptiX it serves
        return logged
    with suppress(ValueError):
        logged = pycxxfilt.demangle(logged) or logged if logged.startswith("_Z") else logged
    return without_signature(_ANONYMOUS.sub("", _CAST.sub("", logged)))


def display_name(logged: str) -> str:
    name = whole_name(logged)
    return visible(name if name.startswith(INTERNAL_NAME) else short_name(name))


@dataclass
class Replay:
    """The progress of ncu's replays of one launch."""

    logged_name: str
    number: int | None = None  # among its kernel's launches
    percent: int = 0
    passes: int | None = None  # known once it is done

    @property
    def kernel(self) -> str:
        return display_name(self.logged_name)


class Log:
    """What ncu has logged so far.

    A launch's line grows while it is replayed, so the last line is read even before it is complete.
    """

    def __init__(self, path: Path) -> None:
        self.processes = 0
        self.replays: list[Replay] = []
        self.errors: list[str] = []
        self.warnings: list[str] = []
        self.unmatched: list[str] = []  # the kernels that ran, if the filter matched none
        self.has_report = False  # whether ncu got as far as closing its report
        self.size = 0
        self.path = path
        self._unfinished = b""
        self._is_replay_listed = False

    def read_more(self) -> None:
        try:
            with self.path.open("rb") as file:
                file.seek(self.size)
                data = file.read()
        except OSError:  # the program may clean the folder that it runs in
            return
        self.feed(data)

    def feed(self, data: bytes) -> None:
        self.size += len(data)
        *lines, self._unfinished = (self._unfinished + data).split(b"\n")
        for line in map(decode, lines):
            self._follow_replay(line)
            self._is_replay_listed = False
            self.processes += bool(_CONNECTED.match(line))
            self.has_report |= line.startswith("==PROF== Report:")
            if listed := _LISTED.fullmatch(line):
                self.unmatched.append(listed[1])
            if problem := _PROBLEM.search(line):
                (self.errors if problem[1] == "ERROR" else self.warnings).append(problem[2].strip())
        self._follow_replay(decode(self._unfinished))

    def _follow_replay(self, line: str) -> None:
        if started := _PROFILING.match(line):
            if not self._is_replay_listed:
                named = _IDENTIFIED.fullmatch(started[1])
                self.replays.append(
                    Replay(named[1], int(named[2])) if named else Replay(started[1])
                )
                self._is_replay_listed = True
            line = started[2]
        elif line.startswith("=") or not self.replays:
            return
        # After a warning in the middle of a replay, its progress goes on in a line of its own.
        if percents := _PERCENT.findall(line):
            self.replays[-1].percent = int(percents[-1])
        if passes := _PASSES.search(line):
            self.replays[-1].passes = int(passes[1])

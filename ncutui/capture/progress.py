"""Saying how far a run of ncu is.

Every message is a whole line and none is redrawn, since the program writes to the same terminal.
"""

import math
import re
import time
from collections.abc import Callable

import psutil

from ncutui.capture import failures
from ncutui.capture.keeper import INTERRUPT
from ncutui.capture.log import Log
from ncutui.model.text import counted

Say = Callable[[str], None]

SECONDS_BETWEEN_UPDATES = 3.0
SECONDS_OF_SILENCE = 20.0

# A process holds this file while ncu profiles it, and any other on the same GPU waits for that.
_LOCK_FILE = re.compile(r"/nsight(-compute-|_compute/)lock[^/]*$")


def _other_profiled_programs() -> list[str]:
    ours = psutil.Process().children(recursive=True)
    return [
        f"{process.info['name']} (process {process.pid})"
        for process in psutil.process_iter(["name", "open_files"])
        if process not in ours
        and any(_LOCK_FILE.search(file.path) for file in process.info["open_files"] or ())
    ]


def _what_it_waits_for(log: Log) -> str:
    if not log.processes:
        return "The program has not used CUDA yet. It may be loading, or waiting for input."
    if others := _other_profiled_programs():
        return f"It may be waiting for the GPU, which another ncu holds for {', '.join(others)}."
    if log.replays and not log.replays[-1].passes:
        return (
            f"{log.replays[-1].kernel} may be slow to replay, or waiting for another ncu on this "
            f"GPU. {failures.HANG}"
        )
    return (
        "The program may be busy with work that is not captured, or waiting for another ncu on "
        "this GPU."
    )


class Progress:
    """Reports progress each time it is called. ncu profiles no more than `limit` launches."""

    def __init__(self, log: Log, say: Say, label: str, limit: int | None, stops: bool) -> None:
        self.log, self._say, self._label = log, say, label
        self._limit, self._stops = limit, stops
        self._last_line, self._last_time = "", time.monotonic()
        self._is_end_told = self._is_hang_told = False
        self._size, self._last_news = 0, time.monotonic()
        self._waits_told: set[str] = set()
        self._is_silence_told = self.gave_up = False
        self.patience = math.inf  # the seconds without news after which the run is ended

    def __call__(self) -> int | None:
        log = self.log
        log.read_more()
        if log.replays:
            self._follow()
        if failures.seems_to_hang(log) and log.replays and not self._is_hang_told:
            self._is_hang_told = True
            self._tell(f"{log.replays[-1].kernel} is slow to return. {failures.HANG}")
        is_complete = len(log.replays) == self._limit and log.replays[-1].passes
        if is_complete and self._is_due() and not (self._stops or self._is_end_told):
            self._is_end_told = True
            self._tell("done; the program runs on to its end, which `--stop-early` would skip")
        if not is_complete:
            self._follow_silence()
        is_idle = not log.replays or log.replays[-1].passes
        if is_idle and time.monotonic() - self._last_news > self.patience and not self.gave_up:
            self.gave_up = True
            self._tell("no more of the launches came: ending the program")
            return INTERRUPT
        return None

    def _follow_silence(self) -> None:
        if self.log.size != self._size:
            self._size, self._last_news = self.log.size, time.monotonic()
            self._is_silence_told = False
        elif time.monotonic() - self._last_news >= SECONDS_OF_SILENCE and not self._is_silence_told:
            self._is_silence_told = True
            if (wait := _what_it_waits_for(self.log)) not in self._waits_told:
                self._waits_told.add(wait)
                self._tell(f"no progress for {SECONDS_OF_SILENCE:.0f} s. {wait}")

    def _follow(self) -> None:
        raise NotImplementedError

    def _is_due(self) -> bool:
        return time.monotonic() - self._last_time >= SECONDS_BETWEEN_UPDATES

    def _tell(self, line: str) -> None:
        if line != self._last_line:
            self._last_line, self._last_time = line, time.monotonic()
            self._say(f"{self._label}: {line}")


class SurveyProgress(Progress):
    _told = 0

    def _follow(self) -> None:
        replays = self.log.replays
        if self._is_due() and len(replays) > self._told:
            self._told = len(replays)
            self._tell(f"{counted(len(replays), 'launch')} so far, now {replays[-1].kernel}")


class DetailProgress(Progress):
    _begun = _ended = _percent = 0

    def _follow(self) -> None:
        for number, replay in enumerate(self.log.replays[self._ended :], self._ended + 1):
            name = f"launch {number}, {replay.kernel}"
            if replay.passes:
                self._tell(f"{name}: captured in {counted(replay.passes, 'pass')}")
                self._ended = number
            elif number > self._begun:
                self._percent = replay.percent
                self._tell(f"{name}: replaying")
            elif self._is_due() and replay.percent != self._percent:
                self._percent = replay.percent
                self._tell(f"{name}: {replay.percent}% of its passes")
            self._begun = max(self._begun, number)

"""A small process between ncutui and a command, which ends all that the command started.

Linux hands it the command's orphans, whichever session or process group they have moved to. It
outlives an ncutui that is killed outright, and then also tidies the run's files. It is run as a
script, and imports nothing of ncutui's.
"""

import ctypes
import json
import os
import re
import shutil
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

# ncutui sends this once for each signal that it receives.
INTERRUPT = signal.SIGUSR1
# This ends the command without the Ctrl+C, for which Python would print a traceback.
STOP = signal.SIGUSR2

_PR_SET_CHILD_SUBREAPER = 36
_CANNOT_RUN, _BY_SIGNAL = 127, 128
_SECONDS_BETWEEN_POLLS, _SECONDS_BETWEEN_LOOKS = 0.02, 0.5
# ncu keeps its pipes in such a temporary folder, which stays if it crashes or is killed.
_NCUS_PIPE = re.compile(r"(/.*/NVIDIA-treetracker-\w+)/[^/]+")
# Each step is a signal and the seconds to wait after it. The first only waits, since a terminal has
# already sent its Ctrl+C. An interrupted ncu needs time to close its report and free the clocks.
_AFTER_INTERRUPT = ((0, 1), (signal.SIGINT, 10), (signal.SIGTERM, 3), *[(signal.SIGKILL, 1)] * 10)
_AFTER_EXIT = (_AFTER_INTERRUPT[0], *_AFTER_INTERRUPT[2:])


class _Keeper:
    def __init__(self, command: list[str]) -> None:
        self.interrupts, self.steps = 0, _AFTER_INTERRUPT
        self.code: int | None = None
        self.pipe_folders: set[str] = set()
        for number in (INTERRUPT, STOP, signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number in (INTERRUPT, STOP) or signal.getsignal(number) is not signal.SIG_IGN:
                signal.signal(number, self._note_interrupt)
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        ignored_by_python = (signal.SIGPIPE, signal.SIGXFSZ)
        self._pid = os.posix_spawnp(command[0], command, os.environ, setsigdef=ignored_by_python)
        # The command stays in the terminal's process group. Outside it, we survive the group's end.
        os.setpgid(0, 0)

    def _note_interrupt(self, number: int, _: object) -> None:
        self.interrupts += 1
        if number == STOP:
            self.steps = _AFTER_EXIT[1:]

    def has_children(self) -> bool:
        """Collects the children that have ended, and says whether any other is left."""
        try:
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == self._pid:
                    code = os.waitstatus_to_exitcode(ended[1])
                    self.code = code if code >= 0 else _BY_SIGNAL - code
        except ChildProcessError:
            return False
        return True

    def look_for_pipes(self) -> None:
        """Notes the folders of the pipes that our own processes hold, and so no other ncu's."""
        for process in () if self.pipe_folders else psutil.Process().children(recursive=True):
            with suppress(OSError):
                for descriptor in Path(f"/proc/{process.pid}/fd").iterdir():
                    if pipe := _NCUS_PIPE.fullmatch(str(descriptor.readlink())):
                        self.pipe_folders.add(pipe[1])

    def end_all(self, steps: tuple[tuple[int, int], ...]) -> None:
        """Ends every descendant. Each further interrupt cuts one wait short."""
        self.look_for_pipes()
        for number, seconds in steps:
            if number:
                _signal_descendants(number)
            deadline, interrupts = time.monotonic() + seconds, self.interrupts
            while time.monotonic() < deadline and self.interrupts == interrupts:
                if not self.has_children():
                    return
                time.sleep(_SECONDS_BETWEEN_POLLS)


def _signal_descendants(number: int) -> None:
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            process.send_signal(number)


def main(orders: str, *command: str) -> int:
    """Runs the command, and returns its exit code as a shell would.

    `orders` is a JSON list: ncutui's process ID, whether what a finished command leaves running is
    spared, and the files to move if ncutui dies. A file that has no new name is deleted.
    """
    parent, spares_daemons, moves = json.loads(orders)
    try:
        keeper = _Keeper(list(command))
    except OSError as error:
        sys.stderr.write(f"ncutui: cannot run {command[0]}: {error.strerror}\n")
        return _CANNOT_RUN
    last_look = time.monotonic()
    while keeper.has_children() and keeper.code is None:
        if time.monotonic() - last_look > _SECONDS_BETWEEN_LOOKS:
            last_look = time.monotonic()
            keeper.look_for_pipes()
        if keeper.interrupts or os.getppid() != parent:
            keeper.end_all(keeper.steps)
            break
        time.sleep(_SECONDS_BETWEEN_POLLS)
    else:
        if not spares_daemons or (keeper.code or 0) > _BY_SIGNAL:
            keeper.end_all(_AFTER_EXIT)
    for folder in keeper.pipe_folders:
        shutil.rmtree(folder, ignore_errors=True)
    for old, new in moves if os.getppid() != parent else ():
        with suppress(OSError):
            remove = shutil.rmtree if os.path.isdir(old) else os.unlink
            Path(old).rename(new) if new else remove(old)
    return _BY_SIGNAL + signal.SIGKILL if keeper.code is None else keeper.code


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

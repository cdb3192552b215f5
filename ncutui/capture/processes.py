"""Running a command in the foreground, and ending all that it started when we are interrupted."""

import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import IO

import psutil

from ncutui.model.errors import CaptureError, InterruptError

_SECONDS_BETWEEN_POLLS = 0.05
_SECONDS_BETWEEN_CENSUSES = 0.5
# An interrupted ncu needs time to finish its report and to release the GPU's clocks.
_ESCALATION = ((None, 1.0), (signal.SIGINT, 10.0), (signal.SIGTERM, 3.0), (signal.SIGKILL, 3.0))


@contextmanager
def _noted_signals() -> Iterator[list[int]]:
    received: list[int] = []
    with ExitStack() as restore:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) is not signal.SIG_IGN:
                previous = signal.signal(number, lambda each, _: received.append(each))
                restore.callback(signal.signal, number, previous)
        yield received


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return bool(process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
    return False


class _Family:
    """A process and its descendants. They are remembered, so that orphans can be ended too."""

    def __init__(self, pid: int) -> None:
        self._members = {psutil.Process(pid)}

    def count_again(self) -> None:
        self._members = set(filter(_is_alive, self._members))
        seen = set()
        for member in self._members:
            if member not in seen:
                with suppress(psutil.Error):
                    seen.update(member.children(recursive=True))
        self._members |= seen

    def end(self, received: list[int]) -> None:
        """Ends all members, with ever stronger signals.

        The first step only waits, since the terminal has already sent them its Ctrl+C. Each further
        signal that we receive cuts one wait short.
        """
        for number, seconds in _ESCALATION:
            self.count_again()
            for member in self._members if number else ():
                with suppress(psutil.Error):
                    member.send_signal(number)
            deadline, signals = time.monotonic() + seconds, len(received)
            while time.monotonic() < deadline and len(received) == signals:
                if not any(map(_is_alive, self._members)):
                    return
                time.sleep(_SECONDS_BETWEEN_POLLS)


def run(command: Sequence[str], poll: Callable[[], None], output: IO[bytes] | None = None) -> int:
    """Returns the exit code. `poll` is called while the command runs, and once after it.

    Without `output` the command writes straight to our stdout and stderr, so it sees a terminal
    wherever we do.
    """
    with _noted_signals() as received:
        try:
            process = subprocess.Popen(command, stdout=output, stderr=output)
        except OSError as error:
            raise CaptureError(f"cannot run {command[0]}: {error.strerror}") from None
        family, census = _Family(process.pid), time.monotonic()
        try:
            while not received and process.poll() is None:
                poll()
                if time.monotonic() > census:
                    family.count_again()
                    census = time.monotonic() + _SECONDS_BETWEEN_CENSUSES
                time.sleep(_SECONDS_BETWEEN_POLLS)
        finally:
            if received or process.poll() is None:
                family.end(received)
                process.poll()
        poll()
    if received:
        raise InterruptError(received[0])
    return process.returncode

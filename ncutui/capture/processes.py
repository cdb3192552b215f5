"""Running a command in the foreground, so that nothing of it is left however it or ncutui ends."""

import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ncutui.capture import keeper
from ncutui.model.errors import CaptureError, InterruptError

_SECONDS_BETWEEN_POLLS = 0.05

# It may return one of the keeper's signals, to end the command.
Poll = Callable[[], int | None]
Moves = Sequence[tuple[Path, Path | None]]


@contextmanager
def _noted_signals() -> Iterator[list[int]]:
    received: list[int] = []
    with ExitStack() as restore:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) is not signal.SIG_IGN:
                previous = signal.signal(number, lambda each, _: received.append(each))
                restore.callback(signal.signal, number, previous)
        yield received


def run(
    command: Sequence[str],
    poll: Poll,
    stdin: int | None = None,
    output: int | None = None,
    settings: Mapping[str, str] | None = None,
    spares_daemons: bool = False,
    moves_if_killed: Moves = (),
) -> int:
    """Runs a command under the keeper, and returns its exit code as a shell would.

    `poll` is called while the command runs, and once after it. Without `output` the command writes
    straight to our stdout and stderr, so it sees a terminal wherever we do. `settings` are added to
    its environment.
    """
    orders = json.dumps([os.getpid(), spares_daemons, moves_if_killed], default=str)
    with _noted_signals() as received:
        try:
            process = subprocess.Popen(
                [sys.executable, "-P", keeper.__file__, orders, *command],
                stdin=stdin,
                stdout=output,
                stderr=output,
                env={**os.environ, **(settings or {})},
                close_fds=False,  # the shell may have opened files for it, as `3<data` does
            )
        except OSError as error:
            raise CaptureError(f"cannot run {command[0]}: {error.strerror}") from None
        passed_on = 0
        try:
            while process.poll() is None:
                if len(received) > passed_on:
                    passed_on = len(received)
                    process.send_signal(keeper.INTERRUPT)
                if order := poll():
                    process.send_signal(order)
                time.sleep(_SECONDS_BETWEEN_POLLS)
        finally:
            process.send_signal(keeper.INTERRUPT)
            process.wait()
        poll()
    if received:
        raise InterruptError(received[0])
    return process.returncode

"""The entry point, and the one place where failures become exit codes."""

import gc
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

from ncutui.cli.interpreter import tune_interpreter
from ncutui.model.errors import EXIT_BY_SIGNAL, InterruptError, NcutuiError, UsageError

CANNOT_READ_OR_WRITE, BAD_USAGE = 1, 2


def run(arguments: Sequence[str]) -> int:
    # These are imported only now, under the settings that `main` gives the garbage collector.
    import click

    from ncutui.cli import console
    from ncutui.cli.commands import COMPLETION_VARIABLE, ncutui
    from ncutui.model.ncu_command import as_ncu_argument

    try:
        return int(
            ncutui.main(arguments, "ncutui", COMPLETION_VARIABLE, standalone_mode=False) or 0
        )
    except click.ClickException as error:
        message = f"{' '.join(error.format_message().split())} See `ncutui --help`."
        if isinstance(error, click.NoSuchOption) and error.ctx and error.ctx.info_name == "record":
            message = as_ncu_argument(error.option_name) or message
        console.say(f"ncutui: {message}")
        return BAD_USAGE
    except NcutuiError as error:
        console.say(f"ncutui: {error}")
        if isinstance(error, InterruptError):
            return EXIT_BY_SIGNAL + error.signal_number
        return BAD_USAGE if isinstance(error, UsageError) else CANNOT_READ_OR_WRITE
    except click.Abort:
        return EXIT_BY_SIGNAL + signal.SIGINT


def main() -> NoReturn:
    tune_interpreter(for_explorer=False)
    # Exiting by exception unwinds, which stops the children and removes a half-written export.
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, lambda received, _: sys.exit(EXIT_BY_SIGNAL + received))
    code = run(sys.argv[1:])
    gc.freeze()
    sys.exit(code)

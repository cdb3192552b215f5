"""The `ncutui record` command that would capture a report's kernel again, for the user to read."""

import re
import shlex

from ncutui.model.names import bare
from ncutui.model.report import Result

# The flags of ncu that are followed by no value.
_SWITCH = re.compile(
    r"-f|--(|force-overwrite|nvtx|call-stack|csv|quiet|verbose|null-stdin|forward-signals"
    r"|open-in-ui|support-32bit|lockstep-kernel-launch|details-all|print-fp|print-rule-details"
    r"|disable-.*)|--.*=.*|-\w.+"
)


def _program(command_line: str) -> list[str]:
    """What follows ncu's own arguments."""
    try:
        words = shlex.split(command_line)[1:]
    except ValueError:
        return []
    while words and words[0].startswith("-"):
        del words[: 1 if _SWITCH.fullmatch(words[0]) else 2]
    return words


def record_command(result: Result) -> str:
    """Every word from the report is quoted, so that a shell takes it for one argument."""
    program = _program(dict(result.report.session(result)).get("Command line", ""))
    kernel = re.escape(result.name.split()[0] if result.optix else bare(result.name))
    return shlex.join(["ncutui", "record", "-k", kernel, "--", *(program or ["PROGRAM"])])

"""The worker process, and the only code that imports ncu_report.

It runs as a script and imports nothing of ours, so that it starts fast. Its argument is a file
that the parent fills with a report of one result, and fills again for the next. Each line on stdin
is a JSON request: a time limit, whether the file is new, a function of this module and its
arguments. Each line on stdout is a JSON reply: the answer, and the memory in use. The process ends
when stdin does.
"""

import json
import os
import re
import resource
import signal
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

try:
    import ncu_report
except ImportError:
    sys.exit(os.EX_UNAVAILABLE)

# A label, an annotation or an address: text that depends on where the instruction stands.
_PLACE_DEPENDENT = re.compile(r"`|\(\*|0x[0-9a-f]{9}")
# By instruction set, and then by an instruction's bytes.
_known_sass: defaultdict[str, dict[str, str]] = defaultdict(dict)


def lines(action: Any, start: int, end: int, step: int) -> list[Any]:
    places = map(action.source_info, range(start, end, step))
    return [place and (place.file_name(), place.line()) for place in places]


def _sass(action: Any, address: int, instruction: str, known: dict[str, str]) -> str:
    """Most instructions of a large module repeat, and ncu_report takes 60 us for each."""
    text = known.get(instruction)
    if text is None:
        text = " ".join(action.sass_by_pc(address).split())
        if instruction and text and not _PLACE_DEPENDENT.search(text):
            known[instruction] = text
    return text


def code(action: Any, *pieces: tuple[list[int], bool, str, str]) -> list[Any]:
    """The SASS and the PTX of each piece, a line for each instruction.

    A piece's last item has its instructions' bytes between commas, blank where they are not known.
    """
    answers = []
    for addresses, with_ptx, instruction_set, all_bytes in pieces:
        known = _known_sass[instruction_set]
        instructions = all_bytes.split(",") if all_bytes else [""] * len(addresses)
        sass = [_sass(action, *pair, known) for pair in zip(addresses, instructions, strict=True)]
        # The PTX of a prologue is the brace that opens the function.
        ptx = (" ".join(action.ptx_by_pc(at).split()).removeprefix("{") for at in addresses)
        answers.append(("\n".join(sass), "\n".join(ptx) if with_ptx else None))
    return answers


def end_of_sass(action: Any, start: int, limit: int, step: int) -> int:
    return next((at for at in range(start, limit, step) if not action.sass_by_pc(at)), limit)


def describe(action: Any) -> dict[str, Any]:
    metrics = {name: action.metric_by_name(name) for name in action.metric_names()}
    return {name: (metric.unit(), metric.description()) for name, metric in metrics.items()}


def sections(action: Any) -> list[Any]:
    return [
        (
            section.identifier(),
            section.name(),
            [
                (metric.label(), metric.name())
                for metric in (*section.header_metrics(), *section.body_metrics())
            ],
        )
        for section in sorted(action.sections(), key=lambda section: section.order())
    ]


_REQUESTS: dict[str, Any] = {
    function.__name__: function for function in (lines, code, end_of_sass, describe, sections)
}


def _resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()


def serve(path: str) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # The native library may print, and must not do so between our replies.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    report = action = None
    for request in sys.stdin:
        seconds, is_new, name, *arguments = json.loads(request)
        # The alarm ends a hang even if the parent has been killed in the meantime.
        signal.alarm(seconds)
        if is_new:
            action = report = None
            report = ncu_report.load_report(path)
            action = report.range_by_idx(0).action_by_idx(0)
        answer = _REQUESTS[name](action, *arguments)
        print(json.dumps([answer, _resident_bytes()]), file=replies, flush=True)
        signal.alarm(0)


if __name__ == "__main__":
    serve(sys.argv[1])

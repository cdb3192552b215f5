"""The child process, and the only code that imports ncu_report.

It runs as a script and imports nothing of ours, so that it starts fast. Its argument is a report
with one result. Each line on stdin is a JSON request: a time limit, a function of this module and
its arguments. Each line on stdout is a JSON reply. It ends when stdin does.
"""

import json
import os
import resource
import signal
import sys
from typing import Any

import ncu_report


def lines(action: Any, start: int, end: int, step: int) -> list[Any]:
    places = map(action.source_info, range(start, end, step))
    return [place and (place.file_name(), place.line()) for place in places]


def code(action: Any, start: int, end: int, step: int) -> list[Any]:
    return [(action.sass_by_pc(at), action.ptx_by_pc(at)) for at in range(start, end, step)]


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


def serve(path: str) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # The native library may print, and must not do so between our replies.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    report = action = None
    for request in sys.stdin:
        seconds, name, *arguments = json.loads(request)
        # The alarm ends a hang even if the parent has been killed in the meantime.
        signal.alarm(seconds)
        if report is None:
            report = ncu_report.load_report(path)
            action = report.range_by_idx(0).action_by_idx(0)
        print(json.dumps(_REQUESTS[name](action, *arguments)), file=replies, flush=True)
        signal.alarm(0)


if __name__ == "__main__":
    serve(sys.argv[1])

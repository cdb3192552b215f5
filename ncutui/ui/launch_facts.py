"""Labelled facts about a launch, which both upper panes show."""

from collections.abc import Iterable, Sequence

from ncutui.analysis.launches.times import dimensions
from ncutui.model.report import Result
from ncutui.model.selector import nvtx_path
from ncutui.model.stacks import StackFrame
from ncutui.model.text import place

Facts = Sequence[tuple[str, str]]


def launch_facts(result: Result) -> list[tuple[str, str]]:
    facts = {
        "Name": result.full_name,
        "Kind": result.kind.value,
        "Grid": dimensions(result.grid),
        "Block": dimensions(result.block),
        "Sub-launches": "" if result.sub_launches is None else str(result.sub_launches),
        "Process": result.process,
        "Stream": result.stream,
        "Launched by": result.call_site,
        "NVTX ranges": nvtx_path(result),
    }
    return [(label, value) for label, value in facts.items() if value]


def stack_facts(stack: Iterable[StackFrame]) -> list[tuple[str, str]]:
    return [
        (f"{frame.language} stack", f"{frame.function}  {where}".strip())
        for frame in stack
        for where in [place(frame.file, frame.line) if frame.line else frame.file]
    ]

"""Every view that `--by`, the API and the screen offer."""

from typing import Any

from ncutui.analysis.views import (
    call,
    finding,
    function,
    inline,
    instruction,
    kernel,
    line,
    loop,
    memory,
    metric,
    occupancy,
    opcode,
    origin,
    ptx,
    roofline,
    rule,
    timeline,
    unit,
)
from ncutui.analysis.views.view import View
from ncutui.model.errors import UsageError

_DECLARED: tuple[View[Any], ...] = (
    kernel.VIEW,
    finding.VIEW,
    origin.VIEW,
    function.VIEW,
    line.VIEW,
    instruction.VIEW,
    ptx.VIEW,
    inline.VIEW,
    call.VIEW,
    loop.VIEW,
    opcode.VIEW,
    metric.VIEW,
    rule.VIEW,
    unit.VIEW,
    memory.VIEW,
    roofline.VIEW,
    occupancy.VIEW,
    timeline.VIEW,
)
VIEWS = {view.name: view for view in _DECLARED}
DIFF_VIEWS = {name: view for name, view in VIEWS.items() if view.comparison}


def view_named(name: str, compared: bool = False) -> View[Any]:
    views = DIFF_VIEWS if compared else VIEWS
    if name not in views:
        raise UsageError(f"there is no view '{name}'; choose from {', '.join(views)}")
    return views[name]

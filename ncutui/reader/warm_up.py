"""Getting a worker ready before its first request.

ncu_report needs about half a second for the first instruction that it disassembles in a process.
That can pass on another core, while ncutui imports its libraries and draws its first frame.
"""

import threading
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice

from ncutui.model.errors import NcutuiError, ReportError
from ncutui.model.origins import OriginRules
from ncutui.model.selector import Selector, matcher
from ncutui.reader.binary.cubin import WIDE_INSTRUCTION
from ncutui.reader.format.record import Record
from ncutui.reader.nvidia.pool import WorkerPool
from ncutui.reader.nvidia.worker import Excerpt
from ncutui.reader.report_modules import ReportModules
from ncutui.reader.result_summary import identify

# Reading further takes about as long as the worker would gain.
_MOST_RESULTS = 8


def _first_with_own_code(
    report: ReportModules, rules: OriginRules, selector: Selector
) -> Record | None:
    is_chosen = matcher(selector)
    for entry in islice(report.container.entries(), _MOST_RESULTS):
        record = report.records(entry.id)
        identity = identify(record, partial(report.of, record))
        if is_chosen(identity) and identity.has_user_code(rules) and record.function_starts:
            return record
    return None


def _disassemble_one(pool: WorkerPool, excerpt: Excerpt, address: int) -> None:
    # Whoever needs this code will meet the same error, and can report it.
    with suppress(ReportError):
        pool.warm_up(excerpt, "end_of_sass", address, address + 1, WIDE_INSTRUCTION)


def warm_up(
    pool: WorkerPool, report: ReportModules, rules: OriginRules, selector: Selector
) -> None:
    """Start a worker in the background, so that it is ready when SASS is asked for.

    Only the user's code gets findings from its SASS, so a report of libraries starts no worker.
    """
    with suppress(NcutuiError):
        record = _first_with_own_code(report, rules, selector)
        modules = report.of(record) if record else []
        if record and any(module.has_code for module in modules):
            excerpt = report.code_excerpt(record, modules, with_ptx=False)
            # Made here, the content does not have to take turns with the imports that follow.
            content = excerpt.content()
            arguments = pool, replace(excerpt, content=lambda: content), record.function_starts[0]
            threading.Thread(target=_disassemble_one, args=arguments, daemon=True).start()

"""The settings of the Python interpreter that ncutui runs under."""

import gc
import sys

# A collection takes about 50 ms for 100,000 objects. Most commands end before their first. The
# explorer collects sooner, so that no key waits for long and closed dialogs do not pile up.
_OBJECTS_IN_A_COMMAND, _OBJECTS_IN_THE_EXPLORER = 600_000, 100_000
# A busy thread hands the interpreter on this soon, so that keys and workers do not wait for it.
_SWITCH_SECONDS = 0.0005


def tune_interpreter(for_explorer: bool) -> None:
    # Start-up makes many objects and little garbage, so frequent collections are wasted. The few
    # that remain soon reach old objects too.
    gc.set_threshold(_OBJECTS_IN_THE_EXPLORER if for_explorer else _OBJECTS_IN_A_COMMAND, 1, 1)
    sys.setswitchinterval(_SWITCH_SECONDS)

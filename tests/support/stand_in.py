"""Installing the stand-in for ncu, and reading how it was called."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.support.reports import ROOT

LOGS = ROOT / "tests" / "capture" / "logs"

# The real ncu on the path, and those that $NCUTUI_NCUS lists between colons.
NCUS = list(filter(None, [shutil.which("ncu"), *os.getenv("NCUTUI_NCUS", "").split(":")]))
SYSTEM_PATH = os.environ["PATH"]
on_each_ncu = pytest.mark.parametrize("real", NCUS)

_ALWAYS = """--help --apply-rules --cache-control --check-exit-code --export --import-source
    --kernel-id --kernel-name --kernel-name-base --kill --launch-count --launch-skip
    --launch-skip-before-match --log-file --metrics --nvtx --nvtx-include --profile-from-start
    --replay-mode --section --set --target-processes"""
_NEWER = """--call-stack-type --config-file --config-file-path --filter-mode --graph-profiling
    --import-sass --native-include --python-include --rename-kernels --source-folders
    --pm-sampling-interval --warp-sampling-interval"""
_VERSIONS = {
    "2021.1": (f"{_ALWAYS} --sampling-interval", ["base", "none", "reset"]),
    "2025.3": (f"{_ALWAYS} {_NEWER}", ["base", "none", "reset"]),
    "2026.1": (f"{_ALWAYS} {_NEWER} --communicator", ["base", "boost", "none", "reset"]),
}

BLUR, SHARPEN, TINY = "_Z4blurPfi", "_ZN2fx7sharpenILi3EEEvPf", "tiny"
# Three steps. `blur` has 600 us of the 1,000, `sharpen` 397 and `tiny` 3.
STEPS = [
    *([BLUR, 64, 200_000], [SHARPEN, 8, 197_000], [TINY, 1, 1000]),
    *([BLUR, 64, 200_000], [SHARPEN, 8, 100_000], [TINY, 1, 1000]) * 2,
]


# With this and `-k`, the user chooses the launches, so that there is no survey.
IN_ONE_RUN = "--ncu-arg=--filter-mode=global"


class StandIn:
    """`stand_in_ncu.py` describes the script."""

    def __init__(self, folder, version="2025.3", **script):
        self.path, self._calls = Path(folder, "ncu").absolute(), Path(folder, "calls.json")
        self.path.parent.mkdir(parents=True, exist_ok=True)
        names, clocks = _VERSIONS[version]
        flags = {name: [] for name in names.split()} | {"--clock-control": clocks}
        script = {"flags": flags, "launches": STEPS} | script
        Path(folder, "script.json").write_text(json.dumps(script, default=str))
        self._calls.write_text("[]")
        self.path.write_text(
            f"#!{sys.executable}\nimport sys, pathlib\n"
            f"sys.path.insert(0, {str(Path(__file__).parent)!r})\nimport stand_in_ncu\n"
            "sys.exit(stand_in_ncu.main(pathlib.Path(__file__).parent))\n"
        )
        self.path.chmod(0o755)

    @property
    def calls(self):
        """The options of each run of the program."""
        return json.loads(self._calls.read_text())

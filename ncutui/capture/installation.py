"""Finding ncu, and learning which flags this version of it takes."""

import glob
import os
import re
import shutil
import subprocess
from dataclasses import dataclass

from ncutui.model.errors import CaptureError

_TOOLKIT_VARIABLES = ("CUDA_HOME", "CUDA_PATH", "CUDA_ROOT")
# Where the CUDA toolkit, the stand-alone installer, distributions and the HPC SDK put it.
INSTALL_PATTERNS = (
    "/usr/local/cuda/bin/ncu",
    "/opt/cuda/bin/ncu",
    "/opt/nvidia/nsight-compute/*/ncu",
    "/usr/local/cuda-*/bin/ncu",
    "/usr/local/NVIDIA-Nsight-Compute*/ncu",
    "~/NVIDIA-Nsight-Compute*/ncu",
    "/usr/lib/nsight-compute/ncu",
    "/opt/nvidia/hpc_sdk/*/*/compilers/bin/ncu",
)
_SECONDS_FOR_HELP = 60
_FLAG = re.compile(r"^ {1,4}(?:-\w \[ )?(--[\w-]+)", re.MULTILINE)
# Every version from 2021.1 on has these, and no other program called ncu has.
_ESSENTIAL = frozenset({"--kernel-name", "--kernel-id", "--import-source", "--log-file"})


@dataclass(frozen=True)
class Ncu:
    path: str
    flags: frozenset[str]
    locks_at_boost: bool = False  # ncu can lock the clocks at boost from version 2025.4 on

    @property
    def sampling_flag(self) -> str:
        older = "--sampling-interval"
        return older if older in self.flags else "--warp-sampling-interval"


# What `--dry-run` writes commands for on a machine without ncu, such as a cluster's login node.
ANY_VERSION = Ncu("ncu", _ESSENTIAL)


def _newest_first(paths: list[str]) -> list[str]:
    return sorted(paths, key=lambda path: [int(n) for n in re.findall(r"\d+", path)], reverse=True)


def _candidates() -> list[str]:
    toolkits = [f"{os.environ[name]}/bin" for name in _TOOLKIT_VARIABLES if os.getenv(name)]
    found = [shutil.which("ncu", path=folder) for folder in (*os.get_exec_path(), *toolkits)]
    for pattern in INSTALL_PATTERNS:
        found += _newest_first(glob.glob(os.path.expanduser(pattern)))  # noqa: PTH207
    return list(dict.fromkeys(filter(None, found)))


def _learn(path: str) -> Ncu:
    try:
        text = subprocess.run(
            [path, "--help"],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            timeout=_SECONDS_FOR_HELP,
        ).stdout
    except OSError as error:
        raise CaptureError(f"cannot run {path}: {error.strerror}") from None
    except subprocess.TimeoutExpired:
        raise CaptureError(f"`{path} --help` gave no answer") from None
    _, *parts = _FLAG.split(text)
    descriptions = dict(zip(parts[::2], parts[1::2], strict=True))
    if not descriptions.keys() >= _ESSENTIAL:
        raise CaptureError(f"{path} is not the ncu of Nsight Compute 2021.1 or later")
    clocks = descriptions.get("--clock-control", "")
    return Ncu(path, frozenset(descriptions), bool(re.search(r"^\s*boost\b", clocks, re.MULTILINE)))


def find_ncu(named: str | None) -> Ncu:
    """Finds NVIDIA's ncu, passing over any other program of that name."""
    if named:
        return _learn(f"{named}/ncu" if os.path.isdir(named) else named)
    problems = []
    for path in _candidates():
        try:
            return _learn(path)
        except CaptureError as error:
            problems.append(str(error))
    found = problems[0] if problems else "ncu is not on the path or in the usual install folders"
    raise CaptureError(
        f"{found}. Nsight Compute comes with the CUDA toolkit: install it, load its module, or "
        "name it with `--ncu PATH`."
    )

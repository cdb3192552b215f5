"""Building the library that traces a program, and the environment in which CUDA loads it."""

import ctypes
import glob
import hashlib
import os
import platform
import re
import shlex
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from ncutui.capture.installation import Ncu

SOURCES = [Path(__file__).with_name(name) for name in ("activity.c", "ranges.c", "tracer.h")]

_COMPILERS = ("cc", "gcc", "clang")
_FLAGS = ("-std=gnu11", "-O2", "-shared", "-fPIC", "-pthread", "-Wl,-z,nodelete")
_SECONDS_TO_BUILD = 60
_INJECTION = "CUDA_INJECTION64_PATH"
# Nsight Compute brings a CUPTI for each CUDA version. These are relative to the folder of `ncu`,
# which in a toolkit is only a script that starts the real one.
_CUPTI_FOLDERS = (
    "host/target-linux-*",
    "../../host/target-linux-*",
    "../nsight-compute*/host/target-linux-*",
    "../extras/CUPTI/lib64",
    "../lib*",
    "../lib/*-linux-gnu",
    "/opt/nvidia/nsight-compute/*/host/target-linux-*",
)
_CUPTI = re.compile(r"libcupti\.so\.(\d\d)(?:\.(\d+))?")


class UntraceableError(Exception):
    """The reason why a program cannot be traced here, as a clause."""


def driver_version() -> int:
    """Gives the major version of the newest CUDA that the driver runs. That starts no GPU."""
    version = ctypes.c_int()
    try:
        ctypes.CDLL("libcuda.so.1").cuDriverGetVersion(ctypes.byref(version))
    except OSError:
        raise UntraceableError("NVIDIA's driver was not found") from None
    return version.value // 1000


def _cupti(ncu: Ncu) -> Path:
    """Finds the newest CUPTI that the driver supports."""
    newest, beside = driver_version(), Path(glob.escape(str(Path(ncu.path).resolve().parent)))
    found = [
        ((int(version[1]), int(version[2] or 0)), path)
        for folder in _CUPTI_FOLDERS
        for path in map(Path, glob.glob(str(beside / folder / "libcupti.so.*")))  # noqa: PTH207
        if (version := _CUPTI.fullmatch(path.name)) and int(version[1]) <= newest
    ]
    if not found:
        raise UntraceableError(f"no CUPTI library for CUDA {newest} was found beside {ncu.path}")
    return max(found, key=lambda each: each[0])[1].resolve()


def _private_cache() -> Path | None:
    """Gives a folder that no other user can write to, and from which a library can be loaded."""
    folder = Path(os.getenv("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "ncutui")
    with suppress(OSError):
        if folder.is_absolute():
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            status = folder.stat()
            is_private = status.st_uid == os.getuid() and not status.st_mode & 0o022
            can_run = not os.statvfs(folder).f_flag & os.ST_NOEXEC
            return folder if is_private and can_run and os.access(folder, os.W_OK) else None
    return None


def _compile(library: Path) -> None:
    named = shlex.split(os.getenv("CC", ""))
    compiler = named or list(filter(shutil.which, _COMPILERS))[:1]
    if not compiler:
        raise UntraceableError("there is no C compiler (cc, gcc or clang) to build the tracer")
    try:
        # Another ncutui may build it at the same time, and must find it whole or not at all.
        with tempfile.TemporaryDirectory(dir=library.parent) as folder:
            built = Path(folder, library.name)
            subprocess.run(
                [*compiler, *_FLAGS, *SOURCES[:-1], "-o", built, "-ldl"],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                errors="replace",
                timeout=_SECONDS_TO_BUILD,
                check=True,
            )
            built.rename(library)
    except (OSError, subprocess.SubprocessError) as error:
        said = [
            line for line in (getattr(error, "stderr", "") or "").splitlines() if "rror" in line
        ]
        cause = next(iter(said), getattr(error, "strerror", None) or "it failed")
        raise UntraceableError(f"{compiler[0]} cannot build the tracer ({cause})") from None


def library(scratch: Path) -> Path:
    """Gives the built library. Machines that share a home folder each get one that suits them."""
    system = f"{platform.machine()} {platform.libc_ver()}".encode()
    digest = hashlib.sha256(b"".join([system, *map(Path.read_bytes, SOURCES)])).hexdigest()
    name = f"tracer-{digest[:16]}.so"
    if not (path := (_private_cache() or scratch) / name).exists():
        _compile(path)
    return path


def settings(ncu: Ncu, records: Path) -> dict[str, str]:
    """Gives the variables under which a program and its children write their `records`."""
    if os.getenv(_INJECTION):
        raise UntraceableError(f"{_INJECTION} already names another tool")
    cupti, built = _cupti(ncu), str(library(records))
    return {
        _INJECTION: built,
        "NVTX_INJECTION64_PATH": built,
        "NCUTUI_CUPTI": str(cupti),
        "NCUTUI_RECORDS": str(records),
    }

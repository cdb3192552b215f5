"""What the user asked `ncutui record` for. Every command that is run comes from here."""

import os
import re
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from ncutui.model.errors import UsageError

DEFAULT_KERNELS = 5

# A flag of ncu's in its long spelling, and its value if it takes one.
Option = tuple[str, str | None]

_LONG_FLAGS = {
    "-c": "--launch-count",
    "-f": "--force-overwrite",
    "-i": "--import",
    "-k": "--kernel-name",
    "-o": "--export",
    "-p": "--port",
    "-s": "--launch-skip",
}
_REFUSED = {
    "--export": "name the run with `-o`",
    "--force-overwrite": "a run never overwrites an earlier one",
    "--import": "open a report with `ncutui REPORT`",
    "--kernel-id": "choose kernels with `-k`, and a launch with `--ncu-arg=--launch-skip=N`",
    "--kernel-name": "choose kernels with `-k`",
    "--kernel-name-base": "choose kernels with `-k`",
    "--kill": "use `--stop-early`",
    "--log-file": "ncutui reads the log for progress and errors",
    "--quiet": "ncutui reads the log for progress and errors",
}
_LAUNCHERS = re.compile(r"(i?python|julia|(ba|z|da)?sh)[\d.]*|mpirun|mpiexec|srun|torchrun|env|uv")
_SCRIPTS = (".py", ".jl", ".sh")


def parse_options(arguments: Iterable[str]) -> tuple[Option, ...]:
    """A value follows its flag after `=`, after a space, or as the next argument."""
    options: list[Option] = []
    for argument in arguments:
        if flag := re.fullmatch(r"(--[\w-]+|-[a-z])(?:[= ]?(.+))?", argument, re.DOTALL):
            options.append((_LONG_FLAGS.get(flag[1], flag[1]), flag[2]))
        elif options and options[-1][1] is None:
            options[-1] = (options[-1][0], argument)
        else:
            raise UsageError(f"--ncu-arg '{argument}' is neither a flag nor a flag's value")
    for name, _ in options:
        if name in _REFUSED:
            raise UsageError(f"--ncu-arg cannot pass {name}: {_REFUSED[name]}")
    return tuple(options)


def default_name(program: Sequence[str]) -> Path:
    """The program's name, or that of what an interpreter or a launcher is told to run."""
    chosen = program[0]
    if _LAUNCHERS.fullmatch(Path(chosen).name):
        modules = [word for flag, word in pairwise(program) if flag == "-m"]
        files = [
            word
            for word in program[1:]
            if word.endswith(_SCRIPTS) or ("/" in word and shutil.which(word))
        ]
        chosen = next(iter(files), None) or next(iter(modules), chosen).replace(".", "_")
    return Path(re.sub(r"[^\w.+]+", "_", Path(chosen).stem).strip("._")[:100] or "run")


def run_name(given: str | None, program: Sequence[str]) -> Path:
    if not given:
        return default_name(program)
    if given.endswith("/") or Path(given).name in ("", ".."):
        return Path(os.path.expanduser(given), default_name(program))
    return Path(os.path.expanduser(re.sub(r"(?<=[^/])\.ncu-repz?$", "", given)))


@dataclass(frozen=True)
class Request:
    program: tuple[str, ...]
    name: Path
    kernel: str | None = None  # a regular expression; with one, there is no survey
    top: int | None = None
    build: str | None = None
    options: tuple[Option, ...] = ()
    stop_early: bool = False
    nvtx: str | None = None  # the survey's launches in this range decide what is captured

    def passes(self, *flags: str) -> bool:
        """Whether the user gives ncu one of these flags."""
        return any(flag in flags for flag, _ in self.options)

    @property
    def runs_python(self) -> bool:
        return any(re.fullmatch(r"python[\d.]*|.*\.py", Path(word).name) for word in self.program)

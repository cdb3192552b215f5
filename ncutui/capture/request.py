"""What the user asked `ncutui record` for. Every command that is run comes from here."""

import os
import re
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from ncutui.model.errors import UsageError
from ncutui.model.ncu_command import NcuCommand, Option, long_flag

DEFAULT_KERNELS = 5

_REFUSED = {
    "--export": "name the run with `-o`",
    "--force-overwrite": "a run never overwrites an earlier one",
    "--import": "open a report with `ncutui REPORT`",
    "--kernel-id": "choose kernels with `-k`, and a launch with `--ncu-arg=--launch-skip=N`",
    "--kernel-name": "choose kernels with `-k`",
    "--kernel-name-base": "choose kernels with `-k`",
    "--kernel-regex": "choose kernels with `-k`",
    "--kernel-regex-base": "choose kernels with `-k`",
    "--kill": "use `--stop-early`",
    "--log-file": "ncutui reads the log for progress and errors",
    "--mode": "ncutui launches the program and profiles it",
    "--open-in-ui": "NVIDIA's GUI can open the report afterwards",
    "--quiet": "ncutui reads the log for progress and errors",
}
_PROFILE_NOTHING = ("--help", "--version", "--list-", "--query-")
_LAUNCHERS = re.compile(r"(i?python|julia|(ba|z|da)?sh)[\d.]*|mpirun|mpiexec|srun|torchrun|env|uv")
_SCRIPTS = (".py", ".jl", ".sh")


def parse_options(arguments: Iterable[str]) -> tuple[Option, ...]:
    """Parses the `--ncu-arg`s. A value follows its flag after `=` or a space, or comes next."""
    options: list[Option] = []
    for argument in arguments:
        if flag := re.fullmatch(r"(--[\w-]+|-[a-z])(?:[= ]?(.+))?", argument, re.DOTALL):
            options.append((long_flag(flag[1]) or flag[1], flag[2]))
        elif options and options[-1][1] is None:
            options[-1] = (options[-1][0], argument)
        else:
            raise UsageError(f"--ncu-arg '{argument}' is neither a flag nor a flag's value")
    for name, _ in options:
        if name in _REFUSED:
            raise UsageError(f"--ncu-arg cannot pass {name}: {_REFUSED[name]}")
        if name.startswith(_PROFILE_NOTHING):
            raise UsageError(f"--ncu-arg cannot pass {name}: with it, ncu runs no program")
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
        name = default_name(program)
    elif given.endswith("/") or Path(given).name in ("", ".."):
        name = Path(os.path.expanduser(given), default_name(program))
    else:
        name = Path(os.path.expanduser(re.sub(r"(?<=[^/])\.ncu-repz?$", "", given)))
    # The reports of a run called `app.survey` would pass for the surveys of `app`.
    return name.parent / re.sub(r"\.survey$", "_survey", name.name)


@dataclass(frozen=True)
class Request:
    program: tuple[str, ...]
    name: Path
    kernel: str | None = None  # a regular expression
    top: int | None = None
    build: str | None = None
    options: tuple[Option, ...] = ()
    stop_early: bool = False
    nvtx: str | None = None  # the survey's launches in this range decide what is captured

    @property
    def given(self) -> NcuCommand:
        """The flags that the user gives ncu."""
        return NcuCommand(self.options)

    @property
    def replays_ranges(self) -> bool:
        return "range" in (self.given.value("--replay-mode") or "").lower()

    @property
    def communicator(self) -> str | None:
        """How ncu keeps the ranks in step, if the user has it replay their collectives together."""
        kind = (self.given.value("--communicator") or "none").lower()
        return None if kind == "none" else kind

    @property
    def is_surveyed(self) -> bool:
        """Whether a first run chooses the launches.

        ncu cannot choose among ranges by name, and with `-k` the user may choose a launch too.
        """
        is_chosen = self.given.has("--launch-skip", "--launch-count", "--filter-mode")
        return not (self.replays_ranges or (self.kernel and (is_chosen or self.communicator)))

    @property
    def runs_python(self) -> bool:
        return any(re.fullmatch(r"python[\d.]*|.*\.py", Path(word).name) for word in self.program)

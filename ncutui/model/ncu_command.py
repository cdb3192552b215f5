"""The command line of the ncu that wrote a report, parsed once."""

import re
from dataclasses import dataclass
from functools import lru_cache

# A flag of ncu's in its long spelling, and its value if it takes one.
Option = tuple[str, str | None]

# The flags that any version of ncu documents.
_WITH_VALUE = """
    app-replay-buffer app-replay-match app-replay-mode apply-rules cache-control call-stack-type
    check-exit-code chips clock-control communicator communicator-shmem-num-peers
    communicator-tcp-hostname communicator-tcp-num-peers communicator-tcp-port config-file
    config-file-path devices export filter-mode graph-profiling hostname import import-sass
    import-source injection-path-32 injection-path-64 kernel-base kernel-id kernel-name
    kernel-name-base kernel-regex kernel-regex-base kill launch-count launch-skip
    launch-skip-before-match lockstep-nvtx-exclude lockstep-nvtx-include log-file
    max-connections metric-distribution-groups metrics mode mps mps-num-clients mps-timeout
    native-exclude native-include nvtx-exclude nvtx-include nvtx-push-pop-scope page
    pipeline-boost-state pm-sampling-buffer-size pm-sampling-interval pm-sampling-max-passes
    port preload-library print-details print-kernel-base print-metric-instances
    print-metric-name print-nvtx-rename print-source print-summary print-units
    profile-from-start python-exclude python-include query-metrics-collection query-metrics-mode
    range-filter range-replay-options rename-kernels rename-kernels-export rename-kernels-path
    replay-mode resolve-source-file rule sampling-buffer-size sampling-interval
    sampling-max-passes section section-folder section-folder-recursive set source-folders
    summary target-processes target-processes-filter units warp-samples-per-interval
    warp-sampling-buffer-size warp-sampling-interval warp-sampling-max-passes
"""
_SWITCHES = """
    call-stack csv details-all disable-extra-suffixes disable-pm-warp-sampling
    disable-profiler-start-stop force-overwrite forward-signals fp help list-chips list-metrics
    list-rules list-sections list-sets lockstep-kernel-launch null-stdin nvtx open-in-ui
    print-fp print-metric-attribution print-rule-details query-metrics quiet
    section-folder-restore support-32bit verbose version
"""
_TAKES_VALUE = {
    **{f"--{name}": True for name in _WITH_VALUE.split()},
    **{f"--{name}": False for name in _SWITCHES.split()},
}
_SHORT_FLAGS = {
    "c": "--launch-count",
    "f": "--force-overwrite",
    "h": "--help",
    "i": "--import",
    "k": "--kernel-name",
    "o": "--export",
    "p": "--port",
    "s": "--launch-skip",
    "v": "--version",
}
_PATTERN_FLAGS = ("--kernel-id", "--kernel-name", "--kernel-regex")


def long_flag(flag: str) -> str | None:
    """Spells out a flag. As ncu does, it takes the start of one if no other starts that way."""
    if not flag.startswith("--"):
        return _SHORT_FLAGS.get(flag[1:])
    fitting = [flag] if flag in _TAKES_VALUE else [n for n in _TAKES_VALUE if n.startswith(flag)]
    return fitting[0] if len(fitting) == 1 else None


def as_ncu_argument(flag: str) -> str:
    """Says how to pass a flag through `record`, since hints name it as ncu does. Others get ""."""
    if flag not in _TAKES_VALUE:
        return ""
    return f"{flag} is a flag of ncu. Pass it as `--ncu-arg={flag}{'=VALUE' * _TAKES_VALUE[flag]}`."


@dataclass(frozen=True)
class NcuCommand:
    """ncu's flags, and the program that it ran. Both are empty if the report does not say."""

    options: tuple[Option, ...] = ()
    program: tuple[str, ...] = ()  # with its arguments, which can hold secrets

    def __bool__(self) -> bool:
        return bool(self.options or self.program)

    def value(self, flag: str) -> str | None:
        return dict(self.options).get(flag)

    def has(self, *flags: str) -> bool:
        return any(flag in flags for flag, _ in self.options)

    @property
    def is_of_record(self) -> bool:
        """Whether `ncutui record` chose what to measure, which it does by a pattern of metrics."""
        return (self.value("--metrics") or "").startswith("regex:^(")

    @property
    def shareable(self) -> str:
        """The command as it may be passed on: ncu's flags and the program's name, and no more."""
        flags = [word for option in self.options for word in option if word is not None]
        name = [re.split(r"[/\\]", word)[-1] for word in self.program[:1]]
        return " ".join(["ncu", *flags, *name]) if self else ""


def _words(command_line: str) -> list[str]:
    """Splits a recorded command. On Windows it has quotes, and elsewhere only spaces."""
    if re.match(r'"|\S+\.(exe|bat)\b', command_line):
        return [word.replace('"', "") for word in re.findall(r'(?:"[^"]*"|[^ ])+', command_line)]
    return [word for word in command_line.split(" ") if word]


def _rest_of_value(flag: str, value: str, words: list[str]) -> int:
    """Counts the words that continue a value, since ncu records one with spaces unquoted."""
    for count, following in enumerate(words):
        whole = " ".join([value, *words[:count]])
        if flag in _PATTERN_FLAGS:
            is_whole = all(whole.count(start) <= whole.count(end) for start, end in ("()", "<>"))
        else:
            is_whole = "nvtx" in flag and whole.endswith(("/", "]"))
        is_flag = following.startswith("-") and long_flag(following.split("=")[0]) is not None
        if is_whole and (is_flag or flag in _PATTERN_FLAGS):
            return count
        if is_flag or "=" in following or "/" in following[:-1]:
            break
    return 0


@lru_cache(maxsize=64)
def parse_command(command_line: str) -> NcuCommand:
    """Parses a report's command line.

    It ends at a flag that is not known, since the next word may be that flag's value or the
    program, and taking the program's arguments for ncu's would pass them on.
    """
    words = _words(command_line)[1:]
    options: list[Option] = []
    while words and words[0].startswith("-") and (word := words.pop(0)) != "--":
        spelt, value = (word[:2], word[2:]) if word[1:2] != "-" else word.partition("=")[::2]
        flag = long_flag(spelt)
        if flag is None and value and word.startswith("--"):
            options.append((spelt, value))
        elif flag is None:
            return NcuCommand(tuple(options))
        elif not _TAKES_VALUE[flag]:
            options.append((flag, None))
            # Short flags can share one dash, as in `-fo report`.
            words[:0] = [f"-{value}"] if value and spelt[1] != "-" else []
        else:
            value = value or (words.pop(0) if words else "")
            count = _rest_of_value(flag, value, words)
            options.append((flag, " ".join([value, *words[:count]])))
            del words[:count]
    return NcuCommand(tuple(options), tuple(words))

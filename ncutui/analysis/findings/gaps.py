"""What a result lacks, and the flag that supplies it. `check` and empty panes share these words."""

import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from ncutui.analysis.findings.line_recipes import line_recipe
from ncutui.analysis.launches.provenance import NoLine, provenance_of
from ncutui.analysis.launches.times import has_failed
from ncutui.analysis.profile.inline_chains import has_chains
from ncutui.analysis.profile.profile_analysis import (
    has_lines,
    has_own_lines,
    is_generated,
    own_files,
    stands_on_its_caller,
)
from ncutui.model import metrics, ncu_versions
from ncutui.model.cutlass import tile_shape
from ncutui.model.ncu_versions import Hint, NcuVersion, Sentences, worded
from ncutui.model.origins import INTERNAL, UNATTRIBUTED
from ncutui.model.report import Kind, Optix, Profile, Result
from ncutui.model.text import file_name
from ncutui.model.units import is_number

# With this many, chance moves the share of a line with a tenth of the samples by about a point.
FEW_SAMPLES = 1000
# A smaller share of stray samples is in its own row, and moves no other row enough to matter.
_STRAY_SHARE = 0.05


@dataclass(frozen=True)
class Gap:
    title: str
    cure: Sentences
    # Whether it explains why the source pane has little to show.
    hides_source: bool = False
    lacks_lines: bool = False  # if so, it does not matter to a view without lines
    needs_rebuild: bool = False  # whether another compiler flag would close it
    version: NcuVersion = field(default=None, compare=False)

    @property
    def advice(self) -> str:
        return worded(self.cure, self.version)

    def __str__(self) -> str:
        return f"{self.title}. {self.advice}"

    def for_ncu_of(self, profile: Profile) -> "Gap":
        """Return this gap, with its advice for the version of ncu that wrote the report."""
        return replace(self, version=profile.results[0].report.ncu_version)


def _no_lines(cure: str) -> Gap:
    return Gap("No line information", cure, hides_source=True, lacks_lines=True, needs_rebuild=True)


FAILED = Gap(
    "Profiling failed",
    (
        "The metrics are NaN: the launch crashed or could not be replayed. Look for errors in "
        "ncu's output, or run the program under compute-sanitizer.",
        Hint("Or try `--replay-mode application`.", ncu_versions.APPLICATION_REPLAY),
    ),
    hides_source=True,
)
DAMAGED = Gap(
    "The capture is damaged",
    "Different launches have exactly the same duration and loads, so ncu did not measure each. "
    "Capture again, one kernel at a time with `-k` or with a newer ncu.",
)
ONLY_TIMES = Gap(
    "A survey has only times",
    "Capture a kernel with `ncutui record -k NAME` to see its lines and what to change.",
    hides_source=True,
)
NO_SAMPLES = Gap(
    "No samples",
    (
        "Stall sampling was off.",
        Hint("Capture with `{ncu} --set full`, or add `--section SourceCounters`."),
    ),
    hides_source=True,
)
TOO_FEW_SAMPLES = Gap(
    "Too few samples",
    (
        f"With under {FEW_SAMPLES:,}, the ranking of lines is largely chance.",
        Hint("Give the kernel more work, or capture with `{sampling}-interval 0`."),
    ),
)
DROPPED_SAMPLES = Gap(
    "Samples were dropped",
    (
        "They came faster than the GPU could store them.",
        Hint("Sample less often, with a higher `{sampling}-interval`."),
    ),
)
BUFFER_OVERFLOWED = Gap(
    "The sampling buffer overflowed",
    (
        "Samples of the kernel's end are missing.",
        Hint(
            "Raise `{sampling}-buffer-size`, or sample less often with a higher "
            "`{sampling}-interval`."
        ),
    ),
)
NO_DURATION = Gap("No duration", "Capture with `--section SpeedOfLight`, or `--set full`.")
_IMPORT_SASS = Hint("Capture with `--import-sass on`.", ncu_versions.IMPORT_SASS)
NO_CODE = Gap(
    "Code not imported",
    ("Without it there is no SASS and no line.", _IMPORT_SASS),
    hides_source=True,
)
LIBRARY_KERNEL = Gap(
    "Library kernel: SASS only", "It ships without lines.", hides_source=True, lacks_lines=True
)
GENERATED_KERNEL = Gap(
    "Generated kernel: SASS only",
    "Its compiler wrote no lines, and they would not be yours.",
    hides_source=True,
    lacks_lines=True,
)
NO_CALL_STACK = Gap(
    "No call stack",
    "To see which of your lines launches a library's kernel, use `ncutui record`, or capture "
    "with a recent ncu and `--call-stack-type python` or `native`.",
)
NO_HOST_LINES = Gap(
    "The call stack has no lines",
    "Build the host code with `-g` to see which of your lines launches a library's kernel.",
)
NO_CUTLASS_LINES = _no_lines(
    "If you compile this CUTLASS kernel yourself, build it with `-lineinfo`."
)
NO_OPTIX_LINES = _no_lines(
    "Compile the programs with `-lineinfo`, and set OptixModuleCompileOptions.debugLevel to "
    "OPTIX_COMPILE_DEBUG_LEVEL_MINIMAL or OPTIX_COMPILE_DEBUG_LEVEL_MODERATE."
)
DEBUG_BUILD = Gap(
    "Debug build",
    "`-G` turns optimisation off, so these stalls are not those of the code that you ship. "
    "Build with `-O3 -lineinfo` and without `-G`.",
    needs_rebuild=True,
)
NOTHING_OF_YOURS = Gap(
    "OptiX build: none of your code",
    "This is NVIDIA's internal work to build or update an acceleration structure. It runs none of "
    "your programs: those are in the optixLaunch result.",
    hides_source=True,
)
HIDDEN_PROGRAMS = Gap(
    "No OptiX program is exposed",
    (
        "All samples are NVIDIA internal. Compile the programs with `-lineinfo` and "
        "OPTIX_COMPILE_DEBUG_LEVEL_MINIMAL, and use a current driver.",
        _IMPORT_SASS,
    ),
    needs_rebuild=True,
    hides_source=True,
)
STRAY_SAMPLES = Gap(
    "Samples match no code",
    (
        "Their addresses lie outside every known function, as when they come from another run of "
        "the program or from the driver.",
        Hint("Capture with `--replay-mode kernel`.", ncu_versions.KERNEL_REPLAY),
    ),
    hides_source=True,
)
# Run-time compilers write the source to a temporary folder, or name it without any file.
_TEMPORARY = re.compile(
    r"(^|[/\\])(tmp\w{6,}|temp)[/\\]|\.cubin\.cu$|^<.*>$|^default_program$", re.I
)
_TYPED_IN = re.compile(r"^<.*>$|[/\\]ipykernel_\d+[/\\]")
_SOURCE_ADVICE = (
    "Use `--source-dir DIR` or `--source-map OLD=NEW`.",
    Hint("Or capture with `--import-source on`.", ncu_versions.IMPORT_SOURCE),
)
_STAND_ALONE = Hint(
    "To make the report stand alone, capture with `--import-source on`.", ncu_versions.IMPORT_SOURCE
)


def missing_source(profile: Profile, file: str) -> Gap:
    if why := profile.source(file).warning:
        return Gap(f"The text of {file_name(file)} is left out", (why, *_SOURCE_ADVICE)).for_ncu_of(
            profile
        )
    title = f"Source not imported, and {file_name(file)} was not found"
    if not _TEMPORARY.search(file):
        return Gap(title, _SOURCE_ADVICE).for_ncu_of(profile)
    return Gap(
        title,
        "It was a temporary file. `ncutui record` keeps CuPy's, and so does "
        "CUPY_CACHE_SAVE_CUDA_SOURCE=1. Or save the "
        f"kernel's text to a FILE, and pass `--source-map {shlex.quote(file + '=')}FILE`.",
    )


def missing_caller(profile: Profile, file: str) -> Gap:
    """Say why the text of a file in the host's call stack cannot be shown."""
    if why := profile.source(file).warning:
        return Gap(f"The text of {file_name(file)} is left out", (why, _SOURCE_ADVICE[0]))
    if _TYPED_IN.search(file):
        return Gap(
            f"{file_name(file)} is no file on this machine",
            "It was a notebook's cell or a prompt. To see its text, save it to a FILE, and pass "
            f"`--source-map {shlex.quote(file + '=')}FILE`.",
        )
    return Gap(
        f"{file_name(file)} was not found on this machine",
        ("The report holds only its line numbers.", _SOURCE_ADVICE[0]),
    )


def caller_gap(result: Result, profile: Profile | None) -> Gap | None:
    """Find what a capture lacks to lead from a kernel without the user's lines to its caller."""
    if result.has_user_code or result.optix or result.kind is not Kind.KERNEL:
        return None
    if result.report.is_survey or result.users_line or (profile and has_own_lines(profile)):
        return None
    if result.callers:
        return NO_HOST_LINES
    return NO_CALL_STACK if provenance_of(result).no_line is NoLine.NO_STACK else None


def _why_no_lines(results: Sequence[Result]) -> Gap:
    if any(result.optix for result in results):
        return NO_OPTIX_LINES
    if all(result.generator for result in results):
        return GENERATED_KERNEL
    if not any(result.has_user_code for result in results):
        return NO_CUTLASS_LINES if tile_shape(results[0].name) else LIBRARY_KERNEL
    return _no_lines(line_recipe(results[0]))


def unreadable_sass(problem: str) -> Gap:
    return Gap("SASS is missing, and so is all that is inferred from it", f"Cause: {problem}.")


def unreadable_part(problem: str) -> Gap:
    return Gap("Part of the report is unreadable", f"Cause: {problem}.", hides_source=True)


def _result_gaps(result: Result) -> Iterator[Gap]:
    if has_failed(result):
        yield FAILED
    elif result.samples is None:
        yield NO_SAMPLES
    elif result.samples < FEW_SAMPLES and result.optix is not Optix.BUILD:
        yield TOO_FEW_SAMPLES
    if result.duration_ns is None:
        yield NO_DURATION
    if result.optix is Optix.BUILD:
        yield NOTHING_OF_YOURS


def gaps(profile: Profile) -> list[Gap]:
    """What a capture lacks. Of merged results, only what all of them lack."""
    if all(it.samples is None and it.report.is_survey for it in profile.results):
        return [ONLY_TIMES]
    first, *others = (list(_result_gaps(result)) for result in profile.results)
    found = [gap for gap in first if all(gap in other for other in others)]
    found += map(unreadable_part, profile.problems)
    origins = set(profile.frame["origin"].unique())
    if NOTHING_OF_YOURS not in found and FAILED not in found:
        if not profile.has_code:
            found.append(NO_CODE)
        elif origins == {INTERNAL}:
            found.append(HIDDEN_PROGRAMS)
        elif profile.routines and not has_lines(profile) and not profile.problems:
            found.append(_why_no_lines(profile.results))
    stray = profile.frame.filter(origin=UNATTRIBUTED)["samples"].sum()
    if profile.has_code and stray > _STRAY_SHARE * float(profile.frame["samples"].sum()):
        found.append(STRAY_SAMPLES)
    if profile.debug_build:
        found.append(DEBUG_BUILD)
    for name, gap in (
        (metrics.DROPPED_BYTES, DROPPED_SAMPLES),
        (metrics.BUFFER_OVERFLOW, BUFFER_OVERFLOWED),
    ):
        if is_number(count := profile.headlines.get(name)) and count:
            found.append(gap)
    return [gap.for_ncu_of(profile) for gap in found]


def telling_gaps(found: Iterable[Gap], needs_lines: bool) -> list[Gap]:
    """The gaps that explain why a view has less than one would expect."""
    return [gap for gap in found if gap.hides_source and (needs_lines or not gap.lacks_lines)]


def compiler_gaps(profile: Profile) -> list[Gap]:
    """The gaps that another compiler flag would close."""
    return [gap for gap in gaps(profile) if gap.needs_rebuild]


def chain_gaps(profile: Profile) -> Iterator[Gap]:
    """A function with lines of several files has had code inlined, and so should have chains."""
    files = profile.frame.group_by("function").agg(pl.col("file").drop_nulls().n_unique())["file"]
    if (files > 1).any() and not has_chains(profile.frame) and not is_generated(profile):
        is_optix = any(result.optix for result in profile.results)
        cure = "OptiX records none." if is_optix else "Triton 3.9 and CUDA 11.2 record them."
        yield Gap(
            "No inline chains",
            "An inlined helper's cost stays on the helper's own lines, and cannot be charged to "
            f"its caller. {cure}",
        )


def source_gaps(profile: Profile) -> Iterator[Gap]:
    """Read the user's own files, and say which are missing or doubtful."""
    if stands_on_its_caller(profile.results, profile):
        files = {each.users_line.file for each in profile.results if each.users_line}
        lost = (file for file in sorted(files) if profile.source(file).lines is None)
        yield from (missing_caller(profile, file) for file in lost)
    for file in own_files(profile):
        text = profile.source(file)
        if text.lines is None:
            yield missing_source(profile, file)
        elif text.found_at:
            yield Gap(
                f"Source not imported; {file_name(file)} was found on this machine",
                (_STAND_ALONE,),
            ).for_ncu_of(profile)

"""What the source pane says of a line that launches kernels."""

from collections.abc import Iterator

import polars as pl

from ncutui.analysis.launches.provenance import frame_in_words, uses_pytorch
from ncutui.analysis.profile.aggregation import Row
from ncutui.analysis.profile.profile_analysis import ProfileAnalysis, remembered
from ncutui.analysis.views import calling_lines
from ncutui.model import units
from ncutui.model.fitting import Names
from ncutui.model.names import short_name
from ncutui.model.report import Result
from ncutui.model.stacks import PYTHON, StackFrame, model_frame
from ncutui.model.text import counted, listed, place
from ncutui.ui.keys import Keymap
from ncutui.ui.source import calling
from ncutui.ui.source.calling import CHOSEN_ROLE, OTHERS_ROLE, launch_count
from ncutui.ui.source.location import JumpTarget
from ncutui.ui.source.phrases import Phrase, packed
from ncutui.ui.widgets.spans import Spans

_NAMED_FRAMES, _LISTED_KERNELS = 2, 20
_NAME_WIDTHS = (72, 34, 20)
# With less of the time, what no line launches is not worth a remark.
_TOLD_PCT = 1


def _share(analysis: ProfileAnalysis, nanoseconds: float | None) -> str:
    return units.share(nanoseconds, calling_lines.charges(analysis).whole_ns)


def _cost(analysis: ProfileAnalysis, launches: float, nanoseconds: float) -> str:
    """Writes "3.45 ms in 5 launches", with "a step" if the survey has steps."""
    count = launch_count(launches) or "no"
    words = f"{count} launch" + "es" * (count not in ("1", "<1"))
    words += " a step" * calling_lines.charges(analysis).is_per_step
    return f"{units.duration(nanoseconds)} in {words}" if nanoseconds else words


def _size(row: Row, analysis: ProfileAnalysis) -> list[Phrase]:
    if row["inclusive_ns"] is None:
        return [[[(place(row["file"], row["line"]), "strong")]], [[("no captured launch", "dim")]]]
    frame = StackFrame("", row["caller"], row["file"], row["line"])
    phrases: list[Phrase] = [[[(frame_in_words(frame), "strong")], [(frame.place, "strong")]]]
    if row["launches"]:
        cost, share = _cost(analysis, row["launches"], row["duration_ns"]), row["duration_pct"]
        of_all = f": {units.percent(share)} of the time" if share else ""
        phrases.append([[(cost + of_all, "")], [(cost, "")]])
    if row["inclusive_ns"] > row["duration_ns"] + 1:
        pct = units.percent(row["inclusive_pct"])
        words = "with" if row["launches"] else "of the time, in" if pct else "in"
        inclusive = pct or units.duration(row["inclusive_ns"])
        phrases.append([[(f"{inclusive} {words} what it calls", "")]])
    return phrases


def _kernels(row: Row, analysis: ProfileAnalysis) -> list[Row]:
    """Lists a line's kernels with the most time, and the chosen one before them."""
    kernels = calling_lines.kernels_at(analysis, row["file"], row["line"])
    return kernels.sort("chosen", descending=True, maintain_order=True).to_dicts()


def _kernel_phrases(row: Row, analysis: ProfileAnalysis) -> Iterator[Phrase]:
    kernels = _kernels(row, analysis)[:_LISTED_KERNELS]
    names = Names(short_name(each["kernel"]) for each in kernels)
    for kernel in kernels:
        role, name = CHOSEN_ROLE if kernel["chosen"] else OTHERS_ROLE, short_name(kernel["kernel"])
        share = f" {_share(analysis, kernel['duration_ns'])}".rstrip()
        yield [[(names.fitted(name, width), role), (share, "")] for width in _NAME_WIDTHS]


def _frames(frames: list[StackFrame]) -> str:
    names = [frame_in_words(each) for each in frames[:_NAMED_FRAMES]]
    more = len(frames) - len(names)
    return listed([*names, f"{more:,} more"] if more else names)


def _links(row: Row, analysis: ProfileAnalysis, keymap: Keymap) -> Iterator[Phrase]:
    launch = calling.launch_at(analysis, row)
    caller = launch and launch.users_line
    if launch and caller and (caller.file, caller.line) == (row["file"], row["line"]):
        through = model_frame(launch.report.stack(launch), caller)
        yield from [[[(f"Through {frame_in_words(through)}.", "dim")]]] if through else ()
    key = (f" ({keymap.label('enter')})", "accent")
    for verb, step in (("Calls", -1), ("Called from", 1)):
        if frames := calling.neighbouring_frames(analysis, row, step):
            yield [
                [(f"{verb} {_frames(frames)}", "dim"), key],
                [(f"{verb} {frames[0].place}", "dim")],
            ]


def beneath(
    row: Row, analysis: ProfileAnalysis, keymap: Keymap, width: int, lines: int
) -> list[Spans]:
    """The line's time, its kernels, and the frames on both sides of it, as far as they fit."""
    size = packed(_size(row, analysis), width)
    links = packed(_links(row, analysis, keymap), width)
    kernels = packed(_kernel_phrases(row, analysis), width, max(1, lines - len(size + links)))
    return [*size, *kernels, *links]


def _kernel_line(kernel: Row, analysis: ProfileAnalysis) -> str:
    cost = _cost(analysis, kernel["launches"], kernel["duration_ns"])
    return f"{_share(analysis, kernel['duration_ns']):>6}  {cost}  {short_name(kernel['kernel'])}"


def _stack(launch: Result) -> Iterator[Spans]:
    """The frames of the language that launched it, with those of the user marked."""
    yield [(f"The call stack of launch {launch.id}, from the innermost frame", "strong")]
    own = {(each.file, each.line) for each in launch.callers}
    has_native = any(each.language != PYTHON for each in launch.callers)
    for frame in launch.report.stack(launch):
        if frame.function and (has_native or frame.language == PYTHON):
            is_own = (frame.file, frame.line) in own
            mark = ("yours  ", "accent") if is_own else (" " * len("yours  "), "")
            yield [mark, (frame_in_words(frame), "" if is_own else "dim")]


def in_full(row: Row, analysis: ProfileAnalysis) -> Iterator[Spans]:
    yield [span for phrase in _size(row, analysis) for span in (*phrase[0], ("  ", ""))]
    kernels = _kernels(row, analysis)
    yield from ([(_kernel_line(each, analysis), "")] for each in kernels[:_LISTED_KERNELS])
    if more := len(kernels[_LISTED_KERNELS:]):
        yield [(f"and {counted(more, 'other kernel')}", "dim")]
    if launch := calling.launch_at(analysis, row):
        yield from ([], *_stack(launch))


def choices(row: Row, analysis: ProfileAnalysis) -> dict[str, JumpTarget | Row]:
    """Where Enter can lead: to a line's kernels, and to the frames on both sides of it."""
    found: dict[str, JumpTarget | Row] = {}
    if row["launches"] is not None and row["top_kernel"]:
        found |= {_kernel_line(each, analysis): each for each in _kernels(row, analysis)}
    for verb, step in (("Calls", -1), ("Called from", 1)):
        for frame in calling.neighbouring_frames(analysis, row, step):
            found[f"{verb} {frame_in_words(frame)}"] = calling.target(frame.file, frame.line)
    return found


def total(rows: pl.DataFrame, analysis: ProfileAnalysis) -> Spans:
    time, launches = rows["duration_ns"].sum(), rows["launches"].sum()
    share = f", {pct}" if time and (pct := _share(analysis, float(time))) else ""
    return [(f": {_cost(analysis, float(launches), float(time))}{share}", "")]


@remembered
def basis(analysis: ProfileAnalysis) -> str:
    """Says what the times are, and how much of the whole is beside no line."""
    charged = calling_lines.charges(analysis)
    rest = 100 - (calling_lines.ranked_lines(analysis)["duration_pct"].sum() or 0)
    is_told = rest >= _TOLD_PCT and charged.whole_ns
    if not charged.is_surveyed:
        first = analysis.profile.results[0]
        such = ", like a backward pass's," * uses_pytorch(first, first.report.stack(first))
        return f"Launches without a line{such} take {rest:.0f}% of the time." * bool(is_told)
    start = f"Times are for {'one step' if charged.is_per_step else 'the whole'} of the survey"
    return f"{start}; {rest:.0f}% of it has no captured line." if is_told else f"{start}."
